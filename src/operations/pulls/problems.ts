// Everything that is wrong with a pull request, in one answer. Each part is another operation's, read as the same caller.

import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { Refusal } from "../../common/refusal.ts";
import { findJob } from "../../engine/records/jobs.ts";
import { can } from "../../forge/access.ts";
import type { Check } from "../../forge/checks.ts";
import { checksOfPull } from "../../forge/own-checks.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { Annotation } from "../../protocol/messages.ts";
import { isFinished } from "../../protocol/states.ts";
import { readFailureExcerpt } from "../../results/failure-excerpt.ts";
import { showCoverage } from "../coverage/reading.ts";
import { CoverageSummary, type FileLines } from "../coverage/shapes.ts";
import { listPullFixes, showPullFindings } from "../findings/pulls.ts";
import { FindingCounts, FindingSummary, SuggestedFix } from "../findings/shapes.ts";
import { type Callable, type RepositoryContext, repositoryOperation } from "../operation.ts";
import { showTestResults } from "../test-results/insight.ts";
import { ExecutionSummary } from "../test-results/shapes.ts";
import { listAnnotations, listChecks } from "./checks.ts";
import { showPull } from "./pulls.ts";
import { listReviews } from "./reviews.ts";
import { ThreadSummary } from "./thread-shapes.ts";

const MOST_LISTED = 50;
const MOST_EXCERPTS = 10;

const FailedCheck = v.object({
  name: v.string(),
  state: v.string(),
  description: v.nullable(v.string()),
  job: v.nullable(v.number()),
  step: v.nullable(v.string()),
  log: v.pipe(v.nullable(v.string()), v.description("The lines that say why its step failed.")),
});
type FailedCheck = v.InferOutput<typeof FailedCheck>;

const BriefFinding = v.pick(FindingSummary, [
  "number",
  "severity",
  "tool",
  "message",
  "path",
  "line",
  "end_line",
  "flows",
]);

const Problems = v.object({
  sha: v.string(),
  obstacles: v.pipe(v.array(v.string()), v.description("What keeps it from merging.")),
  conflicts: v.array(v.string()),
  failed_checks: v.array(FailedCheck),
  unfinished_checks: v.array(v.string()),
  failed_tests: v.array(ExecutionSummary),
  annotations: v.array(v.object({ ...Annotation.entries, contexts: v.array(v.string()) })),
  finding_counts: v.nullable(FindingCounts),
  findings: v.array(v.object({ ...BriefFinding.entries, rule: v.string() })),
  rules: v.pipe(v.array(FindingSummary.entries.rule), v.description("Those of the findings, each once.")),
  fixes: v.array(SuggestedFix),
  coverage: v.pipe(v.nullable(CoverageSummary), v.description("With the changed lines that no test runs.")),
  unresolved_threads: v.array(ThreadSummary),
  unknown: v.pipe(v.array(v.string()), v.description("What has not reported, cannot be read, or is cut short.")),
});

export const showPullProblems = repositoryOperation({
  route: "GET /api/repos/pulls/problems",
  summary: "Read everything that is wrong with a pull request's head, and what is not known about it",
  ability: "pull:read",
  input: v.object({ number: Positive }),
  output: Problems,
  read: async (context, { number }) => {
    const { app, actor, repository } = context;
    const unknown: string[] = [];
    const address = { owner: repository.owner, repo: repository.name };
    const read = <Output>(what: string, operation: Callable<Output>, input: object): Promise<Output | undefined> => {
      return operation.forward(app, actor, { ...address, ...input }).catch((error) => {
        if (!(error instanceof Refusal)) throw error;
        unknown.push(`The ${what} cannot be read. ${error.message}`);
        return undefined;
      });
    };
    const first = <Item>(what: string, items: Item[] = [], total = items.length): Item[] => {
      if (total > MOST_LISTED) unknown.push(`Only the first ${MOST_LISTED} ${what} are listed.`);
      return items.slice(0, MOST_LISTED);
    };

    const { pull } = await showPull.call(app, actor, { ...address, number });
    const { head_sha: sha } = pull;
    const [checked, tests, annotated, found, fixes, coverage, reviews] = await Promise.all([
      read("checks", listChecks, { sha, pull: number }),
      read("tests", showTestResults, { pull: number }),
      read("annotations", listAnnotations, { sha, pull: number }),
      read("findings", showPullFindings, { number, limit: MOST_LISTED }),
      read("fixes", listPullFixes, { number }),
      read("coverage", showCoverage, { pull: number }),
      read("threads", listReviews, { number }),
    ]);
    if (checked?.checks.length === 0) unknown.push("No check has reported on this commit.");
    if (tests?.runs.length === 0) unknown.push("No test results have been reported for this commit.");
    if (found?.counts === null) unknown.push("No scanner has reported on this commit.");
    if (coverage?.project === null) unknown.push("No coverage has been reported for this commit.");
    if (fixes?.omitted) unknown.push("Some changes that a tool wants cannot be offered as fixes. Run the tool itself.");
    unknown.push(...(found?.warnings ?? []));

    const checks = checked ? checksOfPull(app.db, findPull(app.db, repository, number), sha) : [];
    const failed = checks.filter(({ state, caveat }) => (state === "failed" && !caveat) || state === "cancelled");
    const findings = first("new findings", found?.findings, found?.counts?.new);
    return {
      sha,
      obstacles: pull.obstacles,
      conflicts: pull.conflicts,
      failed_checks: await explainFailures(context, first("failed checks", failed)),
      unfinished_checks: checks.filter(({ state }) => !isFinished(state)).map(({ name }) => name),
      failed_tests: first("failed tests", tests?.failures, tests?.more_failures ? Infinity : undefined),
      annotations: first(
        "annotations",
        annotated?.annotations.filter(({ level }) => level !== "notice"),
      ),
      finding_counts: found?.counts ?? null,
      findings: findings.map(({ number, severity, tool, rule, message, path, line, end_line, flows }) => {
        return { number, severity, tool, rule: rule.id, message, path, line, end_line, flows };
      }),
      rules: [...new Map(findings.map(({ rule }) => [rule.id, rule])).values()],
      fixes: first("fixes", fixes?.fixes),
      coverage: coverage?.project
        ? { ...coverage, files: first("files with uncovered lines", coverage.files.filter(hasGaps)) }
        : null,
      unresolved_threads: first(
        "threads",
        reviews?.threads.filter(({ resolved_by }) => !resolved_by),
      ),
      unknown,
    };
  },
});

function hasGaps({ lines }: FileLines): boolean {
  return lines.uncovered.length + lines.partial.length > 0;
}

async function explainFailures({ app, actor, repository }: RepositoryContext, checks: Check[]): Promise<FailedCheck[]> {
  const readsLogs = can(app.db, actor, repository, "workflow:logs");
  const explain = async ({ name, state, description, jobId }: Check, index: number): Promise<FailedCheck> => {
    const job = readsLogs && jobId !== null && index < MOST_EXCERPTS && findJob(app.db, repository.id, jobId);
    const excerpt = job ? await readFailureExcerpt(app, job) : undefined;
    const log = excerpt?.lines.map(({ text }) => Bun.stripANSI(text).trimEnd()).join("\n") || null;
    return { name, state, description, job: jobId, step: excerpt?.step?.name ?? null, log };
  };
  return Promise.all(checks.map(explain));
}

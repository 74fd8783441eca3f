// What scanners and formatters say about a pull request, at the lines of its head.
import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { findPull, type Pull } from "../../forge/pulls/pulls.ts";
import { caveatsOf, comparePull, countsOf } from "../../results/findings/comparison.ts";
import { type InstanceKey, instancesAt } from "../../results/findings/instances.ts";
import { lastLineOf } from "../../results/fixes/edits.ts";
import { offersFor } from "../../results/fixes/offers.ts";
import { followToBranch } from "../../results/reports/merge-lines.ts";
import { slicePage } from "../../store/query.ts";
import { PAGE_FIELDS, PAGE_INFO } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { maySeeList } from "./access.ts";
import {
  AnalysisSummary,
  FindingCounts,
  FindingSummary,
  SuggestedFix,
  summariseAnalysis,
  summariseFindings,
} from "./shapes.ts";

const MOST_FIXED_LISTED = 30;

/** A line that only the base has is lost, and its file is kept. */
async function onBranch(context: RepositoryContext, pull: Pull, findings: FindingSummary[]): Promise<FindingSummary[]> {
  const moved = new Map<FindingSummary, FindingSummary>();
  for (const [testedSha, group] of Map.groupBy(findings, ({ sha }) => sha)) {
    const paths = group.flatMap((finding) => [finding, ...finding.flows.flat()]).map(({ path }) => path);
    const follow = await followToBranch(context.app, context.repository, { testedSha, sha: pull.headSha }, paths);
    const place = (path: string, line: number | null): { path: string; line: number | null } => {
      return (line && follow.range({ path, line }, 0)) || { path: follow.file(path) ?? path, line: null };
    };
    for (const finding of group) {
      const start = place(finding.path, finding.line);
      const end_line = start.line && (place(finding.path, finding.end_line).line ?? start.line);
      const flows = finding.flows.map((steps) => steps.map((step) => ({ ...step, ...place(step.path, step.line) })));
      moved.set(finding, { ...finding, ...start, end_line, flows, sha: pull.headSha });
    }
  }
  return findings.map((finding) => moved.get(finding) ?? finding);
}

export const showPullFindings = repositoryOperation({
  route: "GET /api/repos/pulls/findings",
  summary:
    "List the findings that a pull request introduces, worst first, and count those it fixes and those it inherits",
  ability: "check:read",
  input: v.object({ number: Positive, ...PAGE_FIELDS }),
  output: v.object({
    sha: v.string(),
    analyses: v.array(AnalysisSummary),
    counts: v.pipe(v.nullable(FindingCounts), v.description("Null if no scanner has reported on the head.")),
    findings: v.array(FindingSummary),
    fixed: v.pipe(
      v.array(FindingSummary),
      v.description(`The first ${MOST_FIXED_LISTED}, for those with finding:read.`),
    ),
    warnings: v.array(v.string()),
    ...PAGE_INFO,
  }),
  read: async (context, input) => {
    const { app, repository } = context;
    const pull = findPull(app.db, repository, input.number);
    const comparison = await comparePull(app, repository, pull);
    const analyses = comparison.pairings.map(({ analysis }) => summariseAnalysis(analysis));
    const summarise = (keys: InstanceKey[]): FindingSummary[] => {
      return keys.length > 0 ? summariseFindings(app.db, instancesAt(app.db, keys)) : [];
    };
    const { rows, ...page } = slicePage(comparison.introduced, input);
    // An empty report "fixes" everything, and anybody can send one from a fork.
    const fixed =
      comparison.fixed.length > 0 && maySeeList(context) ? comparison.fixed.slice(0, MOST_FIXED_LISTED) : [];
    return {
      sha: pull.headSha,
      analyses,
      counts: analyses.length > 0 ? countsOf(comparison) : null,
      findings: await onBranch(context, pull, summarise(rows)),
      fixed: summarise(fixed),
      warnings: caveatsOf(comparison),
      ...page,
    };
  },
});

export const listPullFixes = repositoryOperation({
  route: "GET /api/repos/pulls/fixes",
  summary: "List the changes that formatters and scanners suggest for a pull request",
  ability: "check:read",
  input: v.object({ number: Positive }),
  output: v.object({
    sha: v.string(),
    sources: v.pipe(v.array(v.string()), v.description("Who has reported on the head, even with nothing to fix.")),
    fixes: v.array(SuggestedFix),
    omitted: v.pipe(
      v.number(),
      v.description("Changes that cannot be offered, such as those to the base's own lines."),
    ),
  }),
  read: async ({ app, repository }, { number }) => {
    const pull = findPull(app.db, repository, number);
    const { sources, offers, omitted } = await offersFor(app, repository, pull);
    const fixes = offers.map(({ id, source, description, edits, isCompatible: compatible }) => {
      return {
        id,
        source,
        description,
        edits: edits.map((edit) => ({ ...edit, end_line: lastLineOf(edit) })),
        compatible,
      };
    });
    return { sha: pull.headSha, sources, fixes, omitted };
  },
});

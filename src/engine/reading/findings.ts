// Everything that jobs and outside systems have found in one commit, with its lines as that commit numbers them.

import { listChecks } from "../../forge/checks.ts";
import { checksOfPull } from "../../forge/own-checks.ts";
import { headLabel, type Pull } from "../../forge/pulls/pulls.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { lineFollower } from "../../git/follow-lines.ts";
import { MOST_ANNOTATIONS } from "../../protocol/messages.ts";
import {
  type Finding,
  identityOf,
  listAnnotations,
  type Placed,
  postedAnnotations,
} from "../../results/annotations.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { standingFailures } from "../../test-results/executions.ts";
import { listTestRuns, MOST_RUNS_OF_A_COMMIT, type TestRun } from "../../test-results/runs.ts";
import { findTest } from "../../test-results/tests.ts";
import { jobById } from "../records/jobs.ts";
import { inputOf, runById } from "../records/runs.ts";

/** A pull request's run is about its head, and checks out a merge commit, in which the base has moved the lines. */
export type TrialMerge = { merge: string; head: string };

/** A job's come through its check, so those of a re-run replace them. With `pull`, only what counts for that. */
export async function findingsOn(app: App, repository: Repository, sha: string, pull?: Pull): Promise<Finding[]> {
  const checks = pull ? checksOfPull(app.db, pull, sha) : listChecks(app.db, repository.id, sha);
  const ofJobs = checks.flatMap(({ jobId, name }) => {
    const annotations = jobId === null ? [] : listAnnotations(app.db, jobId);
    if (jobId === null || annotations.length === 0) return [];
    const findings = annotations.map((each): Finding => ({ ...each, side: "RIGHT", format: "text", contexts: [name] }));
    return { merge: trialMergeOf(app.db, jobId)?.merge, findings };
  });

  const all = postedAnnotations(app.db, repository.id, sha);
  const byCommit = Map.groupBy([...ofJobs, ...failedTests(app.db, repository, sha, pull)], ({ merge }) => merge);
  for (const [merge, sources] of byCommit) {
    const found = sources.flatMap(({ findings }) => findings);
    all.push(...(merge ? await renumber(app, repository, { merge, head: sha }, found) : found));
  }
  return withoutRepeats(all);
}

/** `merge` is the commit in which the lines were counted, if that is not the one that they are about. */
type Found = { merge?: string; findings: Finding[] };

function failedTests(db: Db, { id }: Repository, sha: string, pull?: Pull): Found[] {
  const ofCommit = listTestRuns(db, id, { sha }, MOST_RUNS_OF_A_COMMIT);
  const runs = ofCommit.filter((run) => !pull || isTestRunOf(pull, run));
  return standingFailures(db, runs, MOST_ANNOTATIONS).flatMap(({ testId, testedSha, path, line, message }) => {
    if (!path || !line) return [];
    const { suite, name, state } = findTest(db, id, testId);
    const finding: Finding = {
      path,
      line,
      side: "RIGHT",
      format: "text",
      contexts: [suite],
      level: state === "enabled" ? "error" : "notice",
      title: state === "enabled" ? name : `${name} (${state})`,
      message: message || "The test failed.",
    };
    return { merge: testedSha === sha ? undefined : testedSha, findings: [finding] };
  });
}

/** Whether a report on the pull request's commit came from its own run, from its branch's, or from outside. */
export function isTestRunOf(pull: Pull, run: TestRun): boolean {
  return run.pull === null ? run.jobId === null || run.branch === headLabel(pull) : run.pull === pull.number;
}

export function trialMergeOf(db: Db, jobId: number): TrialMerge | undefined {
  const job = jobById(db, jobId);
  const run = job && runById(db, job.runId);
  if (!run || run.event === "pull_request_target") return undefined;
  const merge = inputOf(db, run).checkoutSha;
  return merge ? { merge, head: run.sha } : undefined;
}

/** What is about a line that only the base has keeps its file, and loses its line. */
export async function renumber<Item extends Placed>(
  app: App,
  repository: Repository,
  { merge, head }: TrialMerge,
  items: Item[],
): Promise<Item[]> {
  const paths = items.flatMap(({ path }) => path ?? []);
  const follow = await lineFollower(gitDirectory(app, repository), merge, head, paths);
  return items.map((item) => {
    const { path, side, line, end_line } = item;
    if (!path || !line || side === "LEFT") return item;
    const moved = follow({ path, line });
    const end = moved && end_line ? end_line + moved.line - line : undefined;
    return { ...item, line: undefined, ...moved, end_line: end };
  });
}

/** The legs of a matrix, and the runs of a push and its pull request, tend to find the same things. */
function withoutRepeats(findings: Finding[]): Finding[] {
  return [...Map.groupBy(findings, identityOf).values()].map((repeats) => {
    return { ...(repeats[0] as Finding), contexts: [...new Set(repeats.flatMap(({ contexts }) => contexts))] };
  });
}

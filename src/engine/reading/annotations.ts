// Everything that jobs and outside systems have found in one commit, with its lines as that commit numbers them.

import { listChecks } from "../../forge/checks.ts";
import { checksOfPull } from "../../forge/own-checks.ts";
import { headLabel, type Pull } from "../../forge/pulls/pulls.ts";
import type { Repository } from "../../forge/repositories.ts";
import { MOST_ANNOTATIONS } from "../../protocol/messages.ts";
import {
  annotationsOfJobs,
  type CommitAnnotation,
  identityOf,
  type Placed,
  postedAnnotations,
} from "../../results/annotations.ts";
import { followToBranch } from "../../results/reports/merge-lines.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { standingFailures } from "../../test-results/executions.ts";
import { listTestRuns, MOST_RUNS_OF_A_COMMIT, type TestRun } from "../../test-results/runs.ts";
import { type Test, testsById } from "../../test-results/tests.ts";

/** A pull request's run is about its head, and checks out a merge commit, in which the base has moved the lines. */
export type TrialMerge = { merge: string; head: string };

/** A job's come through its check, so those of a re-run replace them. With `pull`, only what counts for that. */
export async function annotationsOn(
  app: App,
  repository: Repository,
  sha: string,
  pull?: Pull,
): Promise<CommitAnnotation[]> {
  const checks = pull ? checksOfPull(app.db, pull, sha) : listChecks(app.db, repository.id, sha);
  const annotated = annotationsOfJobs(
    app.db,
    checks.flatMap(({ jobId }) => jobId ?? []),
  );
  const trials = trialMergesOf(app.db, [...annotated.keys()]);
  const ofJobs = checks.flatMap(({ jobId, name }) => {
    const annotations = annotated.get(jobId ?? 0);
    if (!annotations) return [];
    const placed = annotations.map(
      (each): CommitAnnotation => ({ ...each, side: "RIGHT", format: "text", contexts: [name] }),
    );
    return { merge: trials.get(jobId ?? 0)?.merge, annotations: placed };
  });

  const all = postedAnnotations(app.db, repository.id, sha);
  const byCommit = Map.groupBy([...ofJobs, ...failedTests(app.db, repository, sha, pull)], ({ merge }) => merge);
  for (const [merge, sources] of byCommit) {
    const found = sources.flatMap(({ annotations }) => annotations);
    all.push(...(merge ? await renumber(app, repository, { merge, head: sha }, found) : found));
  }
  return withoutRepeats(all);
}

/** `merge` is the commit in which the lines were counted, if that is not the one that they are about. */
type Found = { merge?: string; annotations: CommitAnnotation[] };

function failedTests(db: Db, { id }: Repository, sha: string, pull?: Pull): Found[] {
  const ofCommit = listTestRuns(db, id, { sha }, MOST_RUNS_OF_A_COMMIT);
  const runs = ofCommit.filter((run) => !pull || isTestRunOf(pull, run));
  const failures = standingFailures(db, runs, MOST_ANNOTATIONS);
  const tests = testsById(
    db,
    failures.map(({ testId }) => testId),
  );
  return failures.flatMap(({ testId, testedSha, path, line, message }) => {
    if (!path || !line) return [];
    const { suite, name, state } = tests.get(testId) as Test;
    const annotation: CommitAnnotation = {
      path,
      line,
      side: "RIGHT",
      format: "text",
      contexts: [suite],
      level: state === "enabled" ? "error" : "notice",
      title: state === "enabled" ? name : `${name} (${state})`,
      message: message || "The test failed.",
    };
    return { merge: testedSha === sha ? undefined : testedSha, annotations: [annotation] };
  });
}

/** Whether a report on the pull request's commit came from its own run, from its branch's, or from outside. */
export function isTestRunOf(pull: Pull, run: TestRun): boolean {
  return run.pull === null ? run.jobId === null || run.branch === headLabel(pull) : run.pull === pull.number;
}

// Materialised, so that a run's input is parsed once and not for each of its jobs.
const SELECT_TRIAL_MERGES = `
  WITH wanted AS (SELECT id, runId FROM jobs WHERE id IN (SELECT value FROM json_each($jobIds))),
  trials AS MATERIALIZED (
    SELECT runId, input ->> '$.checkoutSha' AS merge, sha AS head FROM runs JOIN run_inputs ON runId = runs.id
    WHERE runs.id IN (SELECT runId FROM wanted) AND event <> 'pull_request_target'
  )
  SELECT id, merge, head FROM wanted JOIN trials USING (runId) WHERE merge IS NOT NULL`;

/** By job. One that checked out its run's own commit is left out. */
export function trialMergesOf(db: Db, jobIds: number[]): Map<number, TrialMerge> {
  const rows = db.all<TrialMerge & { id: number }>(SELECT_TRIAL_MERGES, { jobIds: JSON.stringify(jobIds) });
  return new Map(rows.map(({ id, ...trial }) => [id, trial]));
}

/** What is about a line that only the base has keeps its file, and loses its line. */
export async function renumber<Item extends Placed>(
  app: App,
  repository: Repository,
  { merge, head }: TrialMerge,
  items: Item[],
): Promise<Item[]> {
  const paths = items.flatMap(({ path }) => path ?? []);
  const follow = await followToBranch(app, repository, { testedSha: merge, sha: head }, paths);
  return items.map((item) => {
    const { path, side, line, end_line } = item;
    if (!path || !line || side === "LEFT") return item;
    const moved = follow.range({ path, line }, 0);
    const end = moved && end_line ? end_line + moved.line - line : undefined;
    return { ...item, line: undefined, ...moved, end_line: end };
  });
}

/** The legs of a matrix, and the runs of a push and its pull request, tend to find the same things. */
function withoutRepeats(annotations: CommitAnnotation[]): CommitAnnotation[] {
  return [...Map.groupBy(annotations, identityOf).values()].map((repeats) => {
    return { ...(repeats[0] as CommitAnnotation), contexts: [...new Set(repeats.flatMap(({ contexts }) => contexts))] };
  });
}

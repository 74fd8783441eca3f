// Each job shows on its commit as a check.

import { firstLine } from "../../common/words.ts";
import {
  type Check,
  type CheckSource,
  type CheckState,
  type CheckSubject,
  NO_DETAILS,
  recordCheck,
  withdrawJobCheck,
} from "../../forge/checks.ts";
import { subjectOfPull } from "../../forge/own-checks.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { jobScope } from "../advance/contexts.ts";
import type { Facts } from "../advance/facts.ts";
import { Graph } from "../advance/graph.ts";
import { type Job, pathOf } from "../records/jobs.ts";
import { inputOf, type Run, type RunInput } from "../records/runs.ts";
import { isTried } from "../records/tried.ts";
import { namesOfSkippedJob } from "./skipped-names.ts";

export function publishChecks(app: App, facts: Facts, changed: Iterable<Job>): void {
  const { run, input, jobs, github } = facts;
  // Anybody can cause such a run, and nobody has agreed to it.
  if (run.awaitsApproval) return;
  if (isTried(run)) return;
  if (run.attempt > 1 && isOutdated(app.db, run, input)) return;
  const path = input.sources[0]?.path ?? run.workflowName;
  const page = `/${github.repository}/run/${run.number}`;
  const subject = { ...NO_DETAILS, ...checkSourceOf(run, input) };
  if (input.fault) {
    const description = firstLine(input.fault);
    recordCheck(app, { ...subject, slot: path, name: path, state: "failed", description, url: page });
  }

  let graph: Graph | undefined;
  const caveatOf = (job: Job): Check["caveat"] => {
    if (job.state === "failed") return job.plan?.isTolerated && job.failure !== "visited" ? "tolerated" : null;
    if (job.state !== "skipped") return null;
    graph ??= new Graph(facts);
    const { hasFailure, blocker } = graph.upstream(job);
    return hasFailure || blocker?.outcome === "cancelled" ? "prevented" : null;
  };

  const namesOf = (job: Job): string[] => {
    if (job.state !== "skipped" || job.plan) return [job.name];
    graph ??= new Graph(facts);
    const skipped = { ...job, path, call: graph.callOf(job) };
    return namesOfSkippedJob(app.db, skipped, graph.definition(job), jobScope(graph, job));
  };

  for (const job of changed) {
    const details = { description: job.reason, caveat: caveatOf(job), url: `${page}?job=${job.id}`, jobId: job.id };
    for (const [index, name] of namesOf(job).entries()) {
      const slot = pathOf({ ...job, leg: job.leg + index });
      recordCheck(app, { ...subject, slot, name, state: checkState(job), ...details });
    }
    // Recorded first all the same, to take the slot from whatever an earlier run left in it.
    // Until a call that is run again has started, its members are only those that passed before.
    const hasStarted = job.kind === "call" && job.startedAt !== null;
    const isStoodInFor = hasStarted && !job.reason && jobs.members(pathOf(job)).length > 0;
    if (isStoodInFor) withdrawJobCheck(app.db, job.id);
  }
}

/** A re-run tests the merge commit that its run began with, and a later run may have judged a newer one. */
function isOutdated(db: Db, run: Run, { baseRef, checkoutSha }: RunInput): boolean {
  if (run.pullNumber === null) return false;
  const { id, repositoryId, sha, workflowId, event, pullNumber } = run;
  const later = db.all<Run>(
    `SELECT * FROM runs WHERE repositoryId = $repositoryId AND sha = $sha AND id > $id
       AND workflowId = $workflowId AND event = $event AND pullNumber = $pullNumber AND NOT awaitsApproval`,
    { id, repositoryId, sha, workflowId, event, pullNumber },
  );
  return later
    .map((each) => inputOf(db, each))
    .some((each) => each.baseRef === baseRef && each.checkoutSha !== checkoutSha);
}

export function checkSubjectOf({ pullNumber, ref }: Run, { baseRef = "" }: RunInput): CheckSubject {
  return pullNumber === null ? { pullNumber: 0, ref } : subjectOfPull({ number: pullNumber, baseBranch: baseRef });
}

export function checkSourceOf(run: Run, input: RunInput): CheckSource {
  const origin = checkOrigin(input.sources[0]?.path ?? run.workflowName, run.event);
  return { repositoryId: run.repositoryId, sha: run.sha, ...checkSubjectOf(run, input), origin };
}

export function checkOrigin(workflowPath: string, event: string): string {
  return `${workflowPath} (${event})`;
}

export function checkState({ state }: Pick<Job, "state">): CheckState {
  if (state === "blocked" || state === "paused") return "queued";
  return state === "cancelling" ? "running" : state;
}

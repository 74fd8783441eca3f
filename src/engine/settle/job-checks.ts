// Each job shows on its commit as a check.
import { firstLine } from "../../common/words.ts";
import { type Check, type CheckState, NO_DETAILS, recordCheck, withdrawJobCheck } from "../../forge/checks.ts";
import type { App } from "../../store/app.ts";
import type { Facts } from "../advance/facts.ts";
import { Graph } from "../advance/graph.ts";
import { type Job, pathOf } from "../records/jobs.ts";

export function publishChecks(app: App, facts: Facts, changed: Iterable<Job>): void {
  const { run, input, jobs, github } = facts;
  const path = input.sources[0]?.path ?? run.workflowName;
  const page = `/${github.repository}/run/${run.number}`;
  const subject = { ...NO_DETAILS, repositoryId: run.repositoryId, sha: run.sha, origin: checkOrigin(path, run.event) };
  if (input.fault) {
    const description = firstLine(input.fault);
    recordCheck(app, { ...subject, slot: path, name: path, state: "failed", description, url: page });
  }

  let graph: Graph | undefined;
  const caveatOf = (job: Job): Check["caveat"] => {
    if (job.state === "failed") return job.plan?.isTolerated ? "tolerated" : null;
    if (job.state !== "skipped") return null;
    graph ??= new Graph(facts);
    const { hasFailure, blocker } = graph.upstream(job);
    return hasFailure || blocker?.outcome === "cancelled" ? "prevented" : null;
  };

  for (const job of changed) {
    const details = { description: job.reason, caveat: caveatOf(job), url: `${page}?job=${job.id}`, jobId: job.id };
    recordCheck(app, { ...subject, slot: pathOf(job), name: job.name, state: checkState(job), ...details });
    // Recorded first all the same, to take the slot from whatever an earlier run left in it.
    const isStoodInFor = job.kind === "call" && !job.reason && jobs.members(pathOf(job)).length > 0;
    if (isStoodInFor) withdrawJobCheck(app.db, job.id);
  }
}

export function checkOrigin(workflowPath: string, event: string): string {
  return `${workflowPath} (${event})`;
}

function checkState({ state }: Job): CheckState {
  if (state === "blocked" || state === "paused") return "queued";
  return state === "cancelling" ? "running" : state;
}

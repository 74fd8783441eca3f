// Each job shows on its commit as a check.
import { firstLine } from "../common/words.ts";
import { type CheckState, recordCheck, withdrawJobCheck } from "../forge/checks.ts";
import type { App } from "../store/app.ts";
import type { Facts } from "./advance/facts.ts";
import { type Job, pathOf } from "./jobs.ts";

export function publishChecks(app: App, { run, input, jobs, github }: Facts, changed: Iterable<Job>): void {
  const path = input.sources[0]?.path ?? run.workflowName;
  const page = `/${github.repository}/run/${run.number}`;
  const subject = { repositoryId: run.repositoryId, sha: run.sha, origin: checkOrigin(path, run.event) };
  if (input.fault) {
    const description = firstLine(input.fault);
    recordCheck(app, { ...subject, name: path, state: "failed", description, url: page, jobId: null });
  }

  for (const job of changed) {
    withdrawJobCheck(app.db, job.id);
    if (job.kind === "call" && !job.reason && jobs.some(({ caller }) => caller === pathOf(job))) continue;
    const details = { description: job.reason, url: `${page}?job=${job.id}`, jobId: job.id };
    recordCheck(app, { ...subject, name: job.name, state: checkState(job), ...details });
  }
}

export function checkOrigin(workflowPath: string, event: string): string {
  return `${workflowPath} (${event})`;
}

function checkState({ state }: Job): CheckState {
  if (state === "blocked" || state === "paused") return "queued";
  return state === "cancelling" ? "running" : state;
}

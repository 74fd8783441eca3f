// A local run has nobody to open its gates from a page, or to send it an event.
import { messageOf } from "../../common/refusal.ts";
import { cancelJobs } from "../../engine/control/cancellation.ts";
import { decideGate } from "../../engine/control/gates.ts";
import type { Job } from "../../engine/records/jobs.ts";
import { runById } from "../../engine/records/runs.ts";
import type { App } from "../../store/app.ts";

/** Opens the gates that the command line approved, and ends every other wait that could only last for ever. */
export function answerPausedJobs(app: App, jobs: Job[], approved: string[]): void {
  for (const job of jobs.filter(({ state, deadline }) => state === "paused" && deadline === null)) {
    const run = runById(app.db, job.runId);
    if (!run) continue;
    let reason =
      job.kind === "block"
        ? `Nobody opened this gate. Pass --approve ${job.key}.`
        : "Nothing sends events to a local run.";
    try {
      if (approved.includes(job.key) || approved.includes(job.name)) {
        decideGate(app, run, [job], { by: run.actor, inputs: {}, isApproved: true });
        continue;
      }
    } catch (error) {
      reason = messageOf(error);
    }
    cancelJobs(app, run, [job], reason);
  }
}

// A local run has nobody to open its gates from a page, or to send it an event.
import { messageOf } from "../../common/refusal.ts";
import { cancelJobs } from "../../engine/control/cancellation.ts";
import { decideGate } from "../../engine/control/gates.ts";
import type { Job } from "../../engine/records/jobs.ts";
import { type Run, runById } from "../../engine/records/runs.ts";
import type { App } from "../../store/app.ts";

/** What `--approve` and `--answer` said. */
export type Consent = { gates: string[]; answers: Record<string, string> };

/** Opens the gates that the command line approved, and ends every other wait that could only last for ever. */
export function answerPausedJobs(app: App, jobs: Job[], consent: Consent): void {
  for (const job of jobs.filter(({ state, deadline }) => state === "paused" && deadline === null)) {
    const run = runById(app.db, job.runId);
    const obstacle = run && tryToOpen(app, run, job, consent);
    if (obstacle) cancelJobs(app, run, [job], obstacle);
  }
}

/** Returns why it stays shut, if it does. */
function tryToOpen(app: App, run: Run, job: Job, { gates, answers }: Consent): string | undefined {
  const fields = job.plan?.block?.fields;
  if (!fields) return "Nothing sends events to a local run.";
  if (!gates.includes(job.key) && !gates.includes(job.name)) {
    return `Nobody opened this gate. Pass --approve ${job.key}.`;
  }
  const own = Object.entries(answers).filter(([name]) => fields.some(({ key }) => key === name));
  try {
    decideGate(app, run, [job], { by: run.actor, inputs: Object.fromEntries(own), isApproved: true });
    return undefined;
  } catch (error) {
    return `${messageOf(error)} Give a field with --answer KEY=VALUE.`;
  }
}

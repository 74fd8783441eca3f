// The two re-runs that are for debugging: from the failed step, and holding the job at its failure.

import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { copyCoverage } from "../../coverage/reports.ts";
import { copyFindingsAndFixes } from "../../results/findings/copy.ts";
import { inheritVisits } from "../../results/shell-visits.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { originOfJob } from "../attempts/report-origin.ts";
import { type Job, type Plan, pathOf, repeatedPlan } from "../records/jobs.ts";
import { keepLonger, keptMachineOf, whyNotKept } from "../records/kept-machines.ts";
import { inputOf, type Run } from "../records/runs.ts";

export type RerunOptions = { fromFailedStep?: boolean; hold?: boolean };

/** Nothing if a new attempt can start at the job's failed step. */
export function whyNotCarryOn(db: Db, job: Job): string | undefined {
  const machine = keptMachineOf(db, job.id);
  const reason = whyNotKept(machine) ?? machine?.obstacle;
  if (reason) return reason;
  // They go with the attempt that added them, and the step that did so would not run again.
  const { sources } = inputOf(db, { id: job.runId });
  const hasAdded = sources.some(({ upload }) => upload && !upload.isWithdrawn && pathOf(upload.by) === pathOf(job));
  return hasAdded ? "It added jobs to the run, which only running it from the start would add again." : undefined;
}

/** The plan of the job's next attempt. One that was only cancelled starts from its beginning. */
export function planOfRerun(app: App, { number }: Run, job: Job, { fromFailedStep, hold }: RerunOptions): Plan | null {
  const plan = repeatedPlan(job);
  if (!plan?.steps) return plan;
  let { steps } = plan;
  if (hold) steps = { ...steps, isHeld: true, demand: { ...steps.demand, needsShells: true } };
  if (fromFailedStep && job.state === "failed") {
    const obstacle = whyNotCarryOn(app.db, job);
    const whole = `Re-run the whole job instead: reviewos ci rerun ${number} --job ${job.id}`;
    if (obstacle) refuse("conflict", `${quote(job.name)} cannot carry on from its failed step. ${obstacle} ${whole}`);
    keepLonger(app, job.id);
    steps = { ...steps, carriesOnFrom: job.id, demand: { ...steps.demand, runner: job.runnerName ?? "" } };
  }
  return { ...plan, steps };
}

/** An attempt that carries on does not run the earlier steps again, so it stands behind what they reported, and who was there. */
export function takeOverFromEarlier(app: App, job: Job): void {
  const earlier = job.plan?.steps?.carriesOnFrom;
  if (!earlier) return;
  inheritVisits(app.db, job.id, earlier);
  const origin = originOfJob(app.db, job);
  copyCoverage(app, earlier, origin);
  copyFindingsAndFixes(app, earlier, origin);
}

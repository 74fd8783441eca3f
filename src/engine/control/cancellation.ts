import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { isFinished } from "../../protocol/states.ts";
import type { App } from "../../store/app.ts";
import { forceStop, stop } from "../advance/transitions.ts";
import type { Job } from "../records/jobs.ts";
import type { Run } from "../records/runs.ts";
import { settle } from "../settle/settle.ts";

/** Forcing it also stops the jobs and steps that run on cancellation. Merely asking again changes nothing. */
export function cancelRun(app: App, run: Run, reason: string, force = false): void {
  if (isFinished(run.state)) refuse("conflict", `Run ${run.number} has already ended as ${run.state}.`);
  settle(app, run.id, ({ run: { cancellation: earlier } }) => {
    if (earlier === "forced" || (earlier && !force)) return [];
    return [{ type: "cancel run", cancellation: force ? "forced" : "graceful", reason }];
  });
}

export function cancelJobs(app: App, run: Run, chosen: Job[], reason: string, force = false): void {
  if (chosen.every(({ state }) => isFinished(state))) {
    refuse("conflict", `The job ${quote(chosen[0]?.name ?? "")} has already ended.`);
  }
  settle(app, run.id, ({ jobs }, now) => {
    const current = chosen.flatMap(({ id }) => jobs.withId(id) ?? []);
    return current.flatMap((job) => (force ? forceStop : stop)(job, reason, now));
  });
}

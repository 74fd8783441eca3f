import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { isFinished } from "../../protocol/states.ts";
import type { App } from "../../store/app.ts";
import { stop } from "../advance/transitions.ts";
import type { Job } from "../records/jobs.ts";
import type { Run } from "../records/runs.ts";
import { settle } from "../settle/settle.ts";

/** Asking a second time, or forcing it, also stops the jobs that run on cancellation. */
export function cancelRun(app: App, run: Run, reason: string, force = false): void {
  if (isFinished(run.state)) refuse("conflict", `Run ${run.number} has already ended as ${run.state}.`);
  const cancellation = force || run.cancellation ? "forced" : "graceful";
  settle(app, run.id, () => [{ type: "cancel run", cancellation, reason }]);
}

export function cancelJobs(app: App, run: Run, chosen: Job[], reason: string): void {
  if (chosen.every(({ state }) => isFinished(state))) {
    refuse("conflict", `The job ${quote(chosen[0]?.name ?? "")} has already ended.`);
  }
  settle(app, run.id, ({ jobs }, now) => {
    const current = chosen.flatMap(({ id }) => jobs.withId(id) ?? []);
    return current.flatMap((job) => stop(job, reason, now));
  });
}

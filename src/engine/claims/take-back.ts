import { isFinished } from "../../protocol/states.ts";
import type { App } from "../../store/app.ts";
import { loseRunner } from "../advance/timers.ts";
import { settle } from "../settle/settle.ts";

/** Queues jobs again because their machine is going away. It counts as a lost runner, so it cannot go on for ever. */
export function takeBack(app: App, held: { id: number; runId: number }[]): void {
  for (const { id, runId } of held) {
    settle(app, runId, ({ jobs }) => {
      const job = jobs.withId(id);
      return job && !isFinished(job.state) ? [loseRunner(job, "Its runner was stopped")] : [];
    });
  }
}

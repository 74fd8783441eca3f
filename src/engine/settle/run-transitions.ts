import type { RunState } from "../../protocol/states.ts";
import { type App, announce } from "../../store/app.ts";
import type { Run } from "../records/runs.ts";
import { isTried } from "../records/tried.ts";

declare module "../../store/outbox.ts" {
  interface Events {
    "run.transitioned": { runId: number; attempt: number; from: RunState | null; to: RunState };
    /** A tried run's has another name, so that only what asks for it hears of it. */
    "try.transitioned": Events["run.transitioned"];
  }
}

/** Tells subscribers and open pages that the run has reached its state. `from` is null at the start of an attempt. */
export function announceTransition(app: App, run: Run, from: RunState | null): void {
  const { id, repositoryId, attempt, state } = run;
  app.outbox.emit(repositoryId, isTried(run) ? "try.transitioned" : "run.transitioned", {
    runId: id,
    attempt,
    from,
    to: state,
  });
  announce(app, `repository:${repositoryId}`);
}

import type { RunState } from "../../protocol/states.ts";
import { type App, announce } from "../../store/app.ts";
import type { Run } from "../records/runs.ts";

declare module "../../store/outbox.ts" {
  interface Events {
    "run.transitioned": { runId: number; attempt: number; from: RunState | null; to: RunState };
  }
}

/** Tells subscribers and open pages that the run has reached its state. `from` is null at the start of an attempt. */
export function announceTransition(app: App, { id, repositoryId, attempt, state }: Run, from: RunState | null): void {
  app.outbox.emit(repositoryId, "run.transitioned", { runId: id, attempt, from, to: state });
  announce(app, `repository:${repositoryId}`);
}

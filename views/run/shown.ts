import type { OutputOf } from "../../src/operations/operation.ts";
import type { LogEvents, showJob, showRun } from "../../src/operations/runs.ts";

/** A page holds this much of a log, so that a long one opens as fast as a short one. */
export const LOG_WINDOW_LINES = 3000;

export type ShownRun = OutputOf<typeof showRun>["run"];
export type ShownJob = OutputOf<typeof showJob> & { log: LogEvents };
export type ShownLine = LogEvents["events"][number];

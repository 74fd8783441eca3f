import type { OutputOf } from "../../src/operations/operation.ts";
import type { queryLogLines } from "../../src/operations/runs/log-queries.ts";
import type { JobFailure, searchRunLogs } from "../../src/operations/runs/logs.ts";
import type { showJob, showRun, showRunGraph } from "../../src/operations/runs/runs.ts";
import type { showRunSummary } from "../../src/operations/runs/summary.ts";
import { useAddress } from "../components/blocks.tsx";

/** A page holds this much of a log, so that a long one opens as fast as a short one. The script fetches the rest. */
export const LOG_WINDOW_LINES = 3000;

export type ShownRun = OutputOf<typeof showRun>["run"];
export type ShownGraph = OutputOf<typeof showRunGraph>;
export type ShownLog = OutputOf<typeof queryLogLines>;
export type LogSource = ShownLog["source"];
export type ShownLine = ShownLog["lines"][number];
export type ShownSearch = OutputOf<typeof searchRunLogs> & { q: string };
export type ShownSummary = OutputOf<typeof showRunSummary>;

/** `failure` is the lines that say why the job failed. */
export type ShownJob = OutputOf<typeof showJob> & { log: ShownLog; failure: JobFailure["lines"] };

/** What an address says of the part of a run that is shown, with nothing chosen. */
export const NO_PART = { view: undefined, job: undefined, from: undefined, line: undefined, q: undefined };

/** The address of a job of the run that is shown. */
export function useJobAddress(): (job: number) => string {
  const addressWith = useAddress();
  return (job) => addressWith({ ...NO_PART, job });
}

/** It names the attempt and the job, so a re-run changes nothing of what it shows. */
export function lineAddress({ runPath, attempt, job }: LogSource, line: number): string {
  return `${runPath}?attempt=${attempt}&job=${job}&line=${line}#L${line}`;
}

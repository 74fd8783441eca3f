import type { OutputOf } from "../../src/operations/operation.ts";
import type { JobFailure, LogEvents, searchRunLogs } from "../../src/operations/runs/logs.ts";
import type { showJob, showRun, showRunGraph } from "../../src/operations/runs/runs.ts";
import { useAddress } from "../components/blocks.tsx";
import { useViewer } from "../viewer.ts";

/** A page holds this much of a log, so that a long one opens as fast as a short one. */
export const LOG_WINDOW_LINES = 3000;

export type ShownRun = OutputOf<typeof showRun>["run"];
export type ShownGraph = OutputOf<typeof showRunGraph>;
export type ShownLine = LogEvents["events"][number];
export type ShownSearch = OutputOf<typeof searchRunLogs> & { q: string };

/** `failure` is the lines that say why the job failed. */
export type ShownJob = OutputOf<typeof showJob> & { log: LogEvents; failure: JobFailure["lines"] };

/** The address of a job of the run that is shown, or of one line of its log with some before it. */
export function useJobAddress(): (job: number, line?: number) => string {
  const addressWith = useAddress();
  return (job, line) => {
    if (line === undefined) return addressWith({ job, from: undefined, q: undefined });
    return `${addressWith({ job, from: Math.max(line - 100, 0), q: undefined })}#L${line}`;
  };
}

/** The address of an image among the artifacts of the attempt that is shown. */
export function useImageAddress(): (name: string) => string {
  const [path, query] = useViewer().address.split("?");
  const shown = [...new URLSearchParams(query)].filter(([field]) => field === "attempt" || field === "job");
  return (name) => `${path}/image?${new URLSearchParams([["name", name], ...shown])}`;
}

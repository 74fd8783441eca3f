import type { JobEngine } from "../containers/job-engine.ts";
import type { BareJob } from "./bare-job.ts";

/** What is fixed for one attempt at a job. What its steps change is in `JobState`. */
export type Job = BareJob & {
  /** Absent if the runner has no engine that this job may use. */
  readonly containers?: JobEngine;
};

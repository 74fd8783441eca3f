import type { JsonObject } from "../../src/common/json.ts";
import { Matchers } from "../steps/matchers.ts";
import type { StepLog } from "./step-log.ts";

export type JobFailure = { reason: string; exitStatus?: number };

/** What a job's set-up and steps change. A background step works on a copy, which is merged when it is waited for. */
export type JobState = {
  /** The workflow's and the job's `env`, and what steps have added through GITHUB_ENV. */
  env: Record<string, string>;
  /** What steps have added through GITHUB_PATH, latest first. */
  path: string[];
  /** The step that failed the job, once one has. */
  failure?: JobFailure;
  matchers: Matchers;
  /** Its entries in the `job` context. */
  context: { container?: JsonObject; services: JsonObject };
  /** What waits for a step to check out the job's own commit. */
  onCheckout: ((state: JobState, log: StepLog) => Promise<void>)[];
};

export function initialState(): JobState {
  return { env: {}, path: [], matchers: new Matchers(), context: { services: {} }, onCheckout: [] };
}

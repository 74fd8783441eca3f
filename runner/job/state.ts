import type { JsonObject } from "../../src/common/json.ts";
import type { StepPlace } from "../machine/machine.ts";
import { Matchers } from "../steps/matchers.ts";
import type { StepLog } from "./step-log.ts";

export type JobFailure = { reason: string; exitStatus?: number; place?: StepPlace };

/** A checkout step that has run. `node` is what its post step will know it by. */
export type PastCheckout = { node: object; uses: string; inputs: Record<string, string> };

/** What a job's set-up and steps change. A background step works on a copy, which is merged when it is waited for. */
export type JobState = {
  /** The workflow's and the job's `env`, and what steps have added through GITHUB_ENV. */
  env: Record<string, string>;
  /** The workflow's and the job's alone. */
  writtenEnv: Record<string, string>;
  /** What steps have added through GITHUB_PATH, latest first. */
  path: string[];
  /** The step that failed the job, once one has. */
  failure?: JobFailure;
  /** That of the latest process, for as long as the job was going well. */
  latestPlace?: StepPlace;
  checkouts: PastCheckout[];
  matchers: Matchers;
  /** Its entries in the `job` context. */
  context: { container?: JsonObject; services: JsonObject };
  /** What waits for a step to check out the job's own commit. */
  onCheckout: ((state: JobState, log: StepLog) => Promise<void>)[];
};

export function initialState(): JobState {
  return {
    env: {},
    writtenEnv: {},
    path: [],
    checkouts: [],
    matchers: new Matchers(),
    context: { services: {} },
    onCheckout: [],
  };
}

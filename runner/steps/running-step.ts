// What a step is while its job runs: its node, the frame that it runs in, and the stage that is under way.
import type { JsonObject } from "../../src/common/json.ts";
import type { WorkStep } from "../../src/workflow/schema/steps.ts";
import type { LoadedAction, Provenance } from "../actions/load.ts";
import type { Job } from "../job/job.ts";
import type { JobState } from "../job/state.ts";
import type { StepLog } from "../job/step-log.ts";
import type { Machine, StepPlace } from "../machine/machine.ts";

export type StepResult = { outputs: Record<string, string>; outcome: string; conclusion: string };

/** Where a list of steps runs: the job itself, or one use of a composite action. */
export type Frame = {
  job: Job;
  state: JobState;
  /** The `steps` context. */
  steps: Record<string, StepResult>;
  /** Steps that have begun, in the order they did, whose post stages are owed. */
  started: Set<StepNode>;
  /** The calling steps' `env`, which lies over the job's. */
  env: Record<string, string>;
  /** `defaults.run`, which composite actions do not inherit. */
  defaults: Record<string, string>;
  /** Steps whose `if` allows it still run after this. */
  cancelled: AbortSignal;
  /** No step runs after this. */
  stopped: AbortSignal;
  /** The name of the step that was running when the frame was cancelled. */
  interruptedAt?: string;
  composite?: {
    inputs: Record<string, string>;
    /** Its entries in the `github` context, such as `action_path`. */
    github: JsonObject;
    /** Set by the first of its own steps to fail. */
    failure?: Error;
    /** In its main stage, `success()` and `failure()` describe the action. In the others, the job. */
    isMain: boolean;
  };
};

export type Stage = "pre" | "main" | "post";

/** One use of a step, with what it keeps from one stage to the next. */
export type StepNode = {
  step: WorkStep;
  /** `github.action`: its id, or a name made up for it. */
  label: string;
  provenance: Provenance;
  /** A workspace action is absent until its turn, because an earlier step may be what writes it. */
  action?: LoadedAction;
  /** A composite action's own steps. */
  children: StepNode[];
  /** What it saved through GITHUB_STATE. */
  state: Record<string, string>;
  /** What a composite action's steps have done so far. */
  inner: Pick<Frame, "steps" | "started">;
};

/** One stage of one step, while it runs. */
export type RunningStep = {
  frame: Frame;
  node: StepNode;
  stage: Stage;
  log: StepLog;
  /** Its own `env`. */
  env: Record<string, string>;
  /** Its own entries in the `github` context. */
  github: JsonObject;
  outputs: Record<string, string>;
  /** Where and with what its process ran, once it has. */
  launched?: StepPlace;
  /** The step is to end. Inside a composite action, steps whose `if` allows it still run. */
  cancelled: AbortSignal;
  /** The step is to end, and nothing more inside it may start. */
  stopped: AbortSignal;
};

export type Invocation = {
  argv: string[];
  directory: string;
  /** An action's inputs and state. */
  env?: Record<string, string>;
  /** Variables that replace even the GITHUB_ ones. */
  overrides?: Record<string, string>;
  /** Where it runs, if not where the job does. */
  machine?: Pick<Machine, "run">;
};

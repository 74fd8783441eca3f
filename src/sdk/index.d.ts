// A workflow as it is written in YAML: the same keys, with the same meanings.

/** Text that holds `${{ }}`, where the key otherwise takes something other than text. */
export type Expression = `${string}\${{${string}}}${string}`;

type Scalar = string | number | boolean;
type Values = Record<string, Scalar>;
type OneOrMore<Item> = Item | readonly Item[];
/** Such as `30s`, `20m`, `1h30m` or `2d`. */
type Duration = string;

export type Event =
  | "push"
  | "create"
  | "delete"
  | "pull_request"
  | "pull_request_target"
  | "pull_request_review"
  | "pull_request_review_comment"
  | "merge_group"
  | "issues"
  | "issue_comment"
  | "release"
  | "repository_dispatch"
  | "workflow_run";

export type Filters = {
  [Key in "types" | "workflows" | `${"branches" | "tags" | "paths"}${"" | "-ignore"}`]?: OneOrMore<string>;
};

type Input = { description?: string; required?: boolean; default?: Scalar };
type InputType = "string" | "boolean" | "number";

export type Triggers = { [Name in Event]?: Filters | null } & {
  schedule?: readonly { cron: string; timezone?: string }[];
  workflow_dispatch?: {
    inputs?: Record<string, Input & { type?: InputType | "choice" | "environment"; options?: readonly string[] }>;
  } | null;
  workflow_call?: {
    inputs?: Record<string, Input & { type: InputType }>;
    secrets?: Record<string, Omit<Input, "default"> | null>;
    outputs?: Record<string, { description?: string; value: string }>;
  } | null;
};

type Permission = "actions" | "checks" | "contents" | "id-token" | "issues" | "pull-requests" | "statuses";
type Permissions = "read-all" | "write-all" | { [Name in Permission | (string & {})]?: "read" | "write" | "none" };
type Concurrency =
  string | { group: string; "cancel-in-progress"?: boolean | Expression; queue?: "single" | "max" | Expression };
type Defaults = { run?: { shell?: string; "working-directory"?: string } };

type StepKeys = { id?: string; name?: string; "continue-on-error"?: boolean | Expression };
type WorkKeys = StepKeys & {
  if?: string | boolean;
  env?: Values | Expression;
  "timeout-minutes"?: number | Expression;
  background?: boolean;
};
export type RunStep = WorkKeys & { run: string; shell?: string; "working-directory"?: string; uses?: never };
export type UsesStep = WorkKeys & { uses: string; with?: Values | Expression; run?: never };
export type Step =
  | RunStep
  | UsesStep
  | (StepKeys & ({ wait: OneOrMore<string> } | { "wait-all": true | null } | { cancel: string }))
  | { parallel: readonly (RunStep | UsesStep)[] };

type Container = {
  image: string;
  options?: string;
  env?: Values | Expression;
  ports?: readonly (string | number)[] | Expression;
  volumes?: readonly string[] | Expression;
  credentials?: { username?: string; password?: string } | Expression;
};

type GateField = {
  key: string;
  label?: string;
  type?: "string" | "boolean" | "select";
  required?: boolean;
  default?: Scalar;
  options?: readonly string[];
};

type Trigger = {
  workflow: string;
  repository?: string;
  ref?: string;
  commit?: string;
  inputs?: Values;
  env?: Values;
  metadata?: Values;
  await?: boolean;
};

type Retry = {
  attempts?: number;
  "exit-status"?: OneOrMore<number>;
  timeout?: boolean;
  "lost-runner"?: boolean;
  delay?: Duration;
  backoff?: "constant" | "linear" | "exponential";
  manual?: boolean | string;
};

type SoftFail = boolean | OneOrMore<number>;

/** Each of these makes a job that the server settles by itself, with no runner and no steps. */
type Control =
  | { wait: true | { "continue-on-failure"?: boolean } }
  | { block: string | { prompt?: string; fields?: readonly GateField[] } }
  | { await: Duration | { duration: Duration } | { until: string } }
  | { await: { event: string; timeout?: Duration; "on-timeout"?: "fail" | "continue" } }
  | { trigger: string | Trigger };

export type Extensions = {
  "if-changed"?: OneOrMore<string>;
  branches?: OneOrMore<string>;
  skip?: boolean | string;
  adjustments?: readonly { with: Record<string, unknown>; skip?: boolean | string; "soft-fail"?: SoftFail }[];
  "allow-dependency-failure"?: boolean;
  retry?: number | Retry;
  "soft-fail"?: SoftFail;
  "cancel-on-build-failing"?: boolean;
  priority?: number;
  agents?: Values | OneOrMore<string>;
  parallelism?: number;
  "concurrency-group"?: string;
  concurrency?: number;
  "concurrency-method"?: "ordered" | "eager";
  secrets?: readonly string[];
  checkout?:
    | boolean
    | { depth?: number; sparse?: OneOrMore<string>; submodules?: boolean | "recursive"; lfs?: boolean };
  "artifact-paths"?: OneOrMore<string>;
  group?: string;
  plugins?: readonly (string | Record<string, Record<string, unknown> | null>)[];
  notify?: OneOrMore<string | { user: string; if?: "always" | "failure" | "success" }>;
};

type Strategy = {
  matrix?: Record<string, readonly unknown[] | Expression> | Expression;
  "fail-fast"?: boolean | Expression;
  "max-parallel"?: number | Expression;
};

type JobKeys = {
  name?: string;
  needs?: OneOrMore<string>;
  if?: string | boolean;
  strategy?: Strategy | Expression;
  concurrency?: Concurrency;
};

export type StepsJob = JobKeys & {
  "runs-on": OneOrMore<string> | { group?: string; labels?: OneOrMore<string> };
  steps: readonly Step[];
  permissions?: Permissions;
  env?: Values | Expression;
  defaults?: Defaults;
  outputs?: Record<string, string>;
  environment?: string | { name: string; url?: string; deployment?: boolean | Expression };
  container?: string | Container;
  services?: Record<string, string | (Container & { entrypoint?: string; command?: string })> | Expression;
  "continue-on-error"?: boolean | Expression;
  "timeout-minutes"?: number | Expression;
  "cancel-timeout-minutes"?: number | Expression;
  reviewos?: Extensions;
};

export type CallJob = JobKeys & {
  uses: string;
  with?: Values;
  secrets?: Record<string, string> | "inherit";
  permissions?: Permissions;
  reviewos?: Extensions;
  steps?: never;
};

export type ControlJob = JobKeys & { reviewos: Control & Extensions; steps?: never };

export type Job = StepsJob | CallJob | ControlJob;

export type Workflow = {
  name?: string;
  description?: string;
  "run-name"?: string;
  on: OneOrMore<Event | "workflow_dispatch" | "workflow_call"> | Triggers;
  env?: Values | Expression;
  defaults?: Defaults;
  permissions?: Permissions;
  concurrency?: Concurrency;
  reviewos?: { intermediate?: "run" | "skip" | "cancel" };
  jobs?: Record<string, Job>;
};

export type WorkflowBuilder = {
  /** Adds a job, and returns its id for another's `needs`. */
  job(id: string, definition: Job): string;
  /** The ids of all the jobs so far. */
  ids(): string[];
};

/** Export the result as the file's default, and `reviewos workflow build` writes it as YAML. */
export function defineWorkflow(workflow: Workflow, addJobs?: (workflow: WorkflowBuilder) => void): Workflow;

/** `expression("github.sha")` is `${{ github.sha }}`, which is awkward to write inside a template literal. */
export function expression(text: string): Expression;

// A workflow as it is written in YAML: the same keys, with the same meanings.
// `npm run docs` writes this file from src/workflow/schema.

/** Text that holds `${{ }}`, where the key otherwise takes something other than text. */
export type Expression = `${string}\${{${string}}}${string}`;

type Scalar = string | number | boolean;

export type Filters = {
  types?: string | readonly string[];
  workflows?: string | readonly string[];
  branches?: string | readonly string[];
  "branches-ignore"?: string | readonly string[];
  tags?: string | readonly string[];
  "tags-ignore"?: string | readonly string[];
  paths?: string | readonly string[];
  "paths-ignore"?: string | readonly string[];
};

export type Triggers = {
  check_run?: Filters | null;
  check_suite?: Filters | null;
  create?: Filters | null;
  delete?: Filters | null;
  deployment?: Filters | null;
  deployment_status?: Filters | null;
  fork?: Filters | null;
  issue_comment?: Filters | null;
  issues?: Filters | null;
  label?: Filters | null;
  merge_group?: Filters | null;
  milestone?: Filters | null;
  pull_request?: Filters | null;
  pull_request_review?: Filters | null;
  pull_request_review_comment?: Filters | null;
  pull_request_target?: Filters | null;
  push?: Filters | null;
  release?: Filters | null;
  repository_dispatch?: Filters | null;
  schedule?: readonly { cron: string; timezone?: string }[];
  status?: Filters | null;
  workflow_call?: {
    inputs?: Record<
      string,
      { description?: string; required?: boolean; default?: Scalar; type: "string" | "boolean" | "number" }
    >;
    secrets?: Record<string, { description?: string; required?: boolean } | null>;
    outputs?: Record<string, { description?: string; value: string }>;
  } | null;
  workflow_dispatch?: {
    inputs?: Record<
      string,
      {
        description?: string;
        required?: boolean;
        default?: Scalar;
        type?: "string" | "boolean" | "number" | "choice" | "environment";
        options?: readonly string[];
      }
    >;
  } | null;
  workflow_run?: Filters | null;
};

export type Event =
  | "check_run"
  | "check_suite"
  | "create"
  | "delete"
  | "deployment"
  | "deployment_status"
  | "fork"
  | "issue_comment"
  | "issues"
  | "label"
  | "merge_group"
  | "milestone"
  | "pull_request"
  | "pull_request_review"
  | "pull_request_review_comment"
  | "pull_request_target"
  | "push"
  | "release"
  | "repository_dispatch"
  | "status"
  | "workflow_run";

export type Defaults = { run?: { shell?: string; "working-directory"?: string } };

export type Permissions =
  | {
      actions?: "read" | "write" | "none";
      "artifact-metadata"?: "read" | "write" | "none";
      attestations?: "read" | "write" | "none";
      checks?: "read" | "write" | "none";
      "code-quality"?: "read" | "write" | "none";
      contents?: "read" | "write" | "none";
      "copilot-requests"?: "read" | "write" | "none";
      deployments?: "read" | "write" | "none";
      discussions?: "read" | "write" | "none";
      drives?: "read" | "write" | "none";
      "id-token"?: "read" | "write" | "none";
      issues?: "read" | "write" | "none";
      models?: "read" | "write" | "none";
      packages?: "read" | "write" | "none";
      pages?: "read" | "write" | "none";
      "pull-requests"?: "read" | "write" | "none";
      "repository-projects"?: "read" | "write" | "none";
      "security-events"?: "read" | "write" | "none";
      statuses?: "read" | "write" | "none";
      "vulnerability-alerts"?: "read" | "write" | "none";
      [name: string]: "read" | "write" | "none" | undefined;
    }
  | "read-all"
  | "write-all";

export type Concurrency =
  { group: string; "cancel-in-progress"?: boolean | Expression; queue?: "single" | "max" | Expression } | string;

export type GateField = {
  key: string;
  label?: string;
  type?: "string" | "boolean" | "select";
  required?: boolean;
  default?: Scalar;
  options?: readonly string[];
};

/** Such as `30s`, `20m`, `1h30m` or `2d`. */
export type Duration = string;

export type Trigger = {
  workflow: string;
  repository?: string;
  ref?: string;
  commit?: string;
  inputs?: Record<string, Scalar>;
  env?: Record<string, Scalar>;
  metadata?: Record<string, Scalar>;
  await?: boolean;
};

export type SoftFail = boolean | number | readonly number[];

export type Retry = {
  attempts?: number;
  "exit-status"?: number | readonly number[];
  timeout?: boolean;
  "lost-runner"?: boolean;
  delay?: Duration;
  backoff?: "constant" | "linear" | "exponential";
  manual?: boolean | string;
};

export type Extensions = {
  "if-changed"?: string | readonly string[];
  branches?: string | readonly string[];
  skip?: boolean | string;
  adjustments?: readonly { with: Record<string, unknown>; skip?: boolean | string; "soft-fail"?: SoftFail }[];
  "allow-dependency-failure"?: boolean;
  retry?: Retry | number;
  "soft-fail"?: SoftFail;
  "cancel-on-build-failing"?: boolean;
  priority?: number;
  agents?: Record<string, Scalar> | string | readonly string[];
  parallelism?: number;
  "concurrency-group"?: string;
  concurrency?: number;
  "concurrency-method"?: "ordered" | "eager";
  secrets?: readonly string[];
  reuse?: boolean | { paths: string | readonly string[] };
  checkout?:
    | boolean
    | { depth?: number; sparse?: string | readonly string[]; submodules?: boolean | "recursive"; lfs?: boolean };
  "artifact-paths"?: string | readonly string[];
  group?: string;
  notify?:
    | { user: string; if?: "always" | "failure" | "success" }
    | string
    | readonly ({ user: string; if?: "always" | "failure" | "success" } | string)[];
  plugins?: readonly (Record<string, Record<string, unknown> | null> | string)[];
};

/** Each of these makes a job that the server settles by itself, with no runner and no steps. */
export type Control =
  | { wait: { "continue-on-failure"?: boolean } | true }
  | { block: { prompt?: string; fields?: readonly GateField[] } | string }
  | {
      await:
        | { duration: Duration }
        | { until: string }
        | { event: string; timeout?: Duration; "on-timeout"?: "fail" | "continue" }
        | Duration;
    }
  | { trigger: Trigger | string };

export type Strategy = {
  matrix?: Record<string, readonly unknown[] | Expression> | Expression;
  "fail-fast"?: boolean | Expression;
  "max-parallel"?: number | Expression;
};

export type RunStep = {
  id?: string;
  name?: string;
  "continue-on-error"?: boolean | Expression;
  if?: string | boolean;
  env?: Record<string, Scalar> | Expression;
  "timeout-minutes"?: number | Expression;
  background?: boolean;
  run: string;
  shell?: string;
  "working-directory"?: string;
  uses?: never;
};

export type UsesStep = {
  id?: string;
  name?: string;
  "continue-on-error"?: boolean | Expression;
  if?: string | boolean;
  env?: Record<string, Scalar> | Expression;
  "timeout-minutes"?: number | Expression;
  background?: boolean;
  uses: string;
  with?: Record<string, Scalar> | Expression;
  run?: never;
};

export type Step =
  | RunStep
  | UsesStep
  | { id?: string; name?: string; "continue-on-error"?: boolean | Expression; wait: string | readonly string[] }
  | { id?: string; name?: string; "continue-on-error"?: boolean | Expression; "wait-all": true | null }
  | { id?: string; name?: string; "continue-on-error"?: boolean | Expression; cancel: string }
  | { parallel: readonly (RunStep | UsesStep)[] };

export type Container = {
  image: string;
  options?: string;
  env?: Record<string, Scalar> | Expression;
  ports?: readonly (string | number)[] | Expression;
  volumes?: readonly string[] | Expression;
  credentials?: { username?: string; password?: string } | Expression;
};

export type Service = {
  image: string;
  options?: string;
  env?: Record<string, Scalar> | Expression;
  ports?: readonly (string | number)[] | Expression;
  volumes?: readonly string[] | Expression;
  credentials?: { username?: string; password?: string } | Expression;
  entrypoint?: string;
  command?: string;
};

export type StepsJob = {
  name?: string;
  needs?: string | readonly string[];
  if?: string | boolean;
  reviewos?: Extensions;
  strategy?: Strategy | Expression;
  permissions?: Permissions;
  concurrency?: Concurrency;
  "runs-on": { group?: string; labels?: string | readonly string[] } | string | readonly string[];
  steps: readonly Step[];
  env?: Record<string, Scalar> | Expression;
  defaults?: Defaults;
  outputs?: Record<string, string>;
  environment?: { name: string; url?: string; deployment?: boolean | Expression } | string;
  container?: Container | string;
  services?: Record<string, Service | string> | Expression;
  snapshot?: { "image-name": string; if?: string | boolean; version?: string } | string;
  "continue-on-error"?: boolean | Expression;
  "timeout-minutes"?: number | Expression;
  "cancel-timeout-minutes"?: number | Expression;
};

export type CallJob = {
  name?: string;
  needs?: string | readonly string[];
  if?: string | boolean;
  reviewos?: Extensions;
  strategy?: Strategy | Expression;
  permissions?: Permissions;
  concurrency?: Concurrency;
  uses: string;
  with?: Record<string, Scalar>;
  secrets?: Record<string, string> | "inherit";
  steps?: never;
};

export type ControlJob = {
  name?: string;
  needs?: string | readonly string[];
  if?: string | boolean;
  reviewos: Control & Extensions;
  strategy?: Strategy | Expression;
  concurrency?: Concurrency;
  steps?: never;
};

export type Job = StepsJob | CallJob | ControlJob;

export type Workflow = {
  name?: string;
  description?: string;
  "run-name"?: string;
  on:
    | Triggers
    | Event
    | "workflow_dispatch"
    | "workflow_call"
    | readonly (Event | "workflow_dispatch" | "workflow_call")[];
  env?: Record<string, Scalar> | Expression;
  defaults?: Defaults;
  permissions?: Permissions;
  concurrency?: Concurrency;
  reviewos?: { intermediate?: "run" | "skip" | "cancel" };
  jobs?: Record<string, Job>;
};

export type Values = Record<string, Scalar>;
export type OneOrMore<Item> = Item | readonly Item[];
export type Input = { description?: string; required?: boolean; default?: Scalar };
export type InputType = "string" | "boolean" | "number";
export type Permission =
  | "actions"
  | "checks"
  | "contents"
  | "deployments"
  | "id-token"
  | "issues"
  | "pull-requests"
  | "security-events"
  | "statuses";
export type StepKeys = Pick<RunStep, "id" | "name" | "continue-on-error">;
export type WorkKeys = Omit<UsesStep, "uses" | "with" | "run">;
export type JobKeys = Omit<ControlJob, "reviewos" | "steps">;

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

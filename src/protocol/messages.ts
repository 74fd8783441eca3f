// What a runner and the server say to each other. `docs/runner-protocol.md` describes the conversation.

import * as v from "valibot";
import type { JsonObject } from "../common/json.ts";
import type { Defaults, StepsJob } from "../workflow/schema/jobs.ts";
import type { AssignedPlugin } from "./plugins.ts";
import { KeptMachine, KnownShells } from "./shells.ts";
import { STEP_STATES } from "./states.ts";

export const VERSION_HEADER = "reviewos-protocol";
export const PROTOCOL_VERSION = 1;

export const LARGEST_MESSAGE_BYTES = 16 * 1024 * 1024;
export const LARGEST_SUMMARY_BYTES = 1024 * 1024;
export const LARGEST_OUTPUTS_BYTES = 1024 * 1024;
export const MOST_ANNOTATIONS = 200;
export const MOST_STEPS = 5000;

const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const Label = v.pipe(v.string(), v.nonEmpty(), v.maxLength(200));
const Sentence = v.pipe(v.string(), v.maxLength(8192));
const StepNumber = v.pipe(Count, v.maxValue(MOST_STEPS));

const ISOLATIONS = ["host", "sandbox", "container"] as const;
/** What an operator can ask for. A runner reports what `auto` has come to. */
export const ISOLATION_CHOICES = ["auto", ...ISOLATIONS] as const;

export const RunnerProfile = v.object({
  labels: v.pipe(v.array(Label), v.maxLength(100)),
  tags: v.optional(v.record(Label, Label), {}),
  capacity: v.optional(v.pipe(Count, v.minValue(1)), 1),
  isolation: v.optional(v.picklist(ISOLATIONS), "host"),
  /** Its jobs could read the server's data, and nobody has chosen that. */
  administrators_only: v.optional(v.boolean()),
  /** See abilities.ts. An autoscaler cannot know them, and its runners are then taken to have them all. */
  abilities: v.optional(v.pipe(v.array(Label), v.maxLength(100))),
  /** Whether its jobs find each program of programs.ts. Of one that is not named, nothing is known. */
  programs: v.optional(v.pipe(v.record(Label, v.boolean()), v.maxEntries(500))),
});
export type RunnerProfile = v.InferOutput<typeof RunnerProfile>;

const QueueName = v.optional(Label);

/** With a registration token. The credential follows from `nonce`, so sending this twice makes one runner. */
export const Enrolment = v.object({
  ...RunnerProfile.entries,
  name: Label,
  queue: QueueName,
  nonce: v.pipe(Label, v.minLength(16)),
});
export type Enrolment = v.InferOutput<typeof Enrolment>;

export const REGISTRATION_TOKEN_PREFIX = "rvg";

export type Registration = {
  name: string;
  /** The runner's own credential, if it came with a registration token. */
  token?: string;
  /** For a runner with no isolation: a file of the server's, by which it can tell whether its jobs could read the rest. */
  private_file?: string;
};

/** A runner says that it takes no more jobs, and later that it has gone. `hand_back` is jobs to queue again. */
export const Leave = v.object({
  stage: v.picklist(["draining", "gone"]),
  hand_back: v.optional(v.pipe(v.array(Count), v.maxLength(10_000)), []),
});
export type Leave = v.InferInput<typeof Leave>;

export const MOST_JOBS_PER_POLL = 1000;

/** From an autoscaler: what its runners would be like, and the jobs for which it cannot start one. */
export const ScalerPoll = v.object({
  queue: QueueName,
  profile: RunnerProfile,
  problems: v.optional(
    v.pipe(v.array(v.object({ job: Count, message: Sentence })), v.maxLength(MOST_JOBS_PER_POLL)),
    [],
  ),
  /** The request is held while the answer would be the one with this version. */
  version: v.optional(Label),
  wait_seconds: v.optional(v.pipe(Count, v.maxValue(60)), 0),
});
export type ScalerPoll = v.InferOutput<typeof ScalerPoll>;

/** `waiting` is most urgent first. `running` is what the queue's runners hold. */
export type ScalerReply = { pool: string; queue: string; waiting: number[]; running: number[]; version: string };

export const Reservation = v.object({ queue: QueueName, job: Count, name: Label });

export const Claim = v.object({
  wait_seconds: v.optional(v.pipe(Count, v.maxValue(60)), 25),
  /** Kept until a job arrives, so that one whose reply was lost is handed over again. */
  nonce: v.optional(Label),
});
export type Claim = v.InferOutput<typeof Claim>;

/** Each allows more than the one before. */
export const CONTAINER_ACTIONS = ["none", "images", "dockerfiles"] as const;
export type ContainerActions = (typeof CONTAINER_ACTIONS)[number];

export const STAND_IN_CHOICES = ["without_token", "always", "never"] as const;
export type StandInChoice = (typeof STAND_IN_CHOICES)[number];

/** Everything a runner needs for one attempt at one job. */
export type Assignment = {
  id: number;
  name: string;
  /** Authorises this attempt's heartbeats, logs and report. It never enters a step. */
  credential: string;
  lease_seconds: number;
  timeout_minutes: number;
  cancel_timeout_minutes: number;
  trusted: boolean;
  /** The contexts that the server knows: `github`, `vars`, `secrets`, `inputs`, `needs`, `strategy` and `matrix`. */
  contexts: { github: JsonObject; secrets: Record<string, string> } & JsonObject;
  /** The files that the event changed, or null when that is not known. */
  changed: string[] | null;
  /** Values to hide, beyond the secrets. */
  masks: string[];
  /** The file that defines the job, which `uses: $/path` is relative to. */
  source: { repository: string; sha: string; path: string; ref: string };
  workflow: { env?: Record<string, string> | string; defaults?: Defaults };
  /** Values that lie over the workflow's `env`, from the job that triggered the run. */
  env: Record<string, string>;
  /** Which of a `parallelism` job's copies this is. */
  copy?: { index: number; count: number };
  job: StepsJob;
  /** Its `runs-on`, in lower case. */
  labels: string[];
  /** Its pool's, and then its own. */
  plugins: AssignedPlugin[];
  /** What the action policy lets container actions do. */
  container_actions: ContainerActions;
  /** Whether the server can fetch actions. If not, the runner stands in for actions/checkout. */
  has_actions_host: boolean;
  /** When the runner stands in for codecov/codecov-action. Absent, it never does. */
  codecov_stand_in?: StandInChoice;
  /** Names for the sets of downloaded tools that the job may use, most preferred first, and the one that it may add to. */
  tool_scopes?: { reads: string[]; writes?: string };
  /** Where and with what `core.getIDToken` asks, if the job may. */
  identity?: { url: string; token: string };
  /** Whether the server would have the machine kept, if the job fails. */
  keeps_machine?: boolean;
  /** If a step fails, the job waits there for this long, for a shell. */
  hold_minutes?: number;
  /** The earlier attempt on whose kept machine this one starts, at the step that failed. */
  carries_on_from?: number;
  /** Whether the runner's pool insists that it checks the signature. */
  requires_signature: boolean;
  signature?: { key_id: string; value: string };
};

/** `stop` tells the runner to finish what it holds and exit. */
export type ClaimReply = { job: Assignment | null; stop?: boolean };

/**
 * What the runner already knows, so that the server holds the request until there is news. One that leaves `forced` out
 * does not act on `force`, so to that runner it is no news.
 */
export const Heartbeat = v.object({
  cancelling: v.optional(v.boolean(), false),
  forced: v.optional(v.boolean()),
  shells: v.optional(KnownShells),
});
export type Heartbeat = v.InferOutput<typeof Heartbeat>;
export type HeartbeatReply = { cancel: boolean; force?: true; shells?: string[] };

export const LOG_KINDS = [
  "output",
  "command",
  "group",
  "endgroup",
  "debug",
  "notice",
  "warning",
  "error",
  "image",
] as const;
export type LogKind = (typeof LOG_KINDS)[number];

/** Consecutive lines of one kind from one step. A line ends with a newline, which may come in a later block. */
export const LogBlock = v.object({ step: StepNumber, at: Count, kind: v.picklist(LOG_KINDS), text: v.string() });
export type LogBlock = v.InferOutput<typeof LogBlock>;

/** The whole of a step's record, which replaces the one before. */
export const StepUpdate = v.object({
  number: StepNumber,
  name: Sentence,
  state: v.picklist(STEP_STATES),
  reason: v.optional(Sentence),
  summary: v.optional(v.pipe(v.string(), v.maxLength(LARGEST_SUMMARY_BYTES))),
  started_at: v.optional(Count),
  finished_at: v.optional(Count),
  /** The earlier attempt in which it really ran. */
  carried_from: v.optional(Count),
});
export type StepUpdate = v.InferOutput<typeof StepUpdate>;

export const Annotation = v.object({
  level: v.picklist(["notice", "warning", "error"]),
  message: Sentence,
  title: v.optional(Sentence),
  path: v.optional(Sentence),
  line: v.optional(Count),
  end_line: v.optional(Count),
  column: v.optional(Count),
  end_column: v.optional(Count),
});
export type Annotation = v.InferOutput<typeof Annotation>;

/** Chunks are numbered from 0 and sent in order. Sending one again changes nothing. */
export const LogChunk = v.object({
  chunk: Count,
  blocks: v.array(LogBlock),
  steps: v.optional(v.array(StepUpdate), []),
  annotations: v.optional(v.array(v.object({ number: Count, ...Annotation.entries })), []),
});
export type LogChunk = v.InferOutput<typeof LogChunk>;

export const Report = v.object({
  outcome: v.picklist(["succeeded", "failed", "cancelled"]),
  reason: v.optional(Sentence),
  /** Of the step that failed the job. */
  exit_status: v.optional(v.pipe(v.number(), v.safeInteger())),
  timed_out: v.optional(v.boolean(), false),
  environment_url: v.optional(Sentence),
  outputs: v.optional(v.array(v.tuple([v.string(), v.string()])), []),
  kept: v.optional(KeptMachine),
});
export type Report = v.InferOutput<typeof Report>;

/** An action's repository. Without a host it is on the instance, or on the server's actions host. */
export const ActionRequest = v.object({
  host: v.optional(v.pipe(v.string(), v.regex(/^\w[\w.-]*(:\d+)?$/))),
  repository: v.pipe(v.string(), v.regex(/^\w[\w.-]*\/(?!\.+$)[\w.-]+$/)),
  ref: Label,
  /** The action's folder in the repository. */
  path: v.optional(v.pipe(v.string(), v.maxLength(1000))),
  /** For a `uses:` inside an action of the instance, that action's `local_owner`. */
  written_by: v.optional(Label),
});
export type ActionRequest = v.InferOutput<typeof ActionRequest>;

/** `local_owner` is there for an action of the instance. `warning` says why it may not be the commit that was meant. */
export type ActionReply = { sha: string; local_owner?: string; warning?: string };

export const JobsUpload = v.object({ id: Label, text: v.string() });
export type JobsUploadReply = { jobs: string[]; warnings: string };

/** A `set` with `expected` happens only if that is the value now. Null expects the key to be absent. */
export const MetadataRequest = v.variant("action", [
  v.object({ action: v.literal("get"), key: Label }),
  v.object({ action: v.literal("set"), key: Label, value: v.string(), expected: v.nullish(v.string()) }),
]);
export type MetadataReply = { value: string | null };

export const IdentityRequest = v.object({ audience: v.optional(v.pipe(v.string(), v.maxLength(1000))) });
export type IdentityReply = { value: string };

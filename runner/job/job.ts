import { join } from "node:path";
import type { JsonObject } from "../../src/common/json.ts";
import type { Assignment } from "../../src/protocol/messages.ts";
import type { Capability } from "../../src/workflow/schema/plugin.ts";
import type { Client } from "../client.ts";
import type { JobEngine } from "../containers/job-engine.ts";
import type { Equipment } from "../equipment.ts";
import type { Machine } from "../machine/machine.ts";
import type { RunnerSettings } from "../settings.ts";
import type { Matchers } from "../steps/matchers.ts";
import type { Folders } from "./folders.ts";
import type { Journal } from "./journal.ts";
import type { StepLog } from "./step-log.ts";

export type FailureHandler = (step: { name: string; directory: string; env: Record<string, string> }) => Promise<void>;

/** One attempt at a job, as its steps see it. */
export type Job = {
  assignment: Assignment;
  settings: RunnerSettings;
  client: Client;
  journal: Journal;
  folders: Folders;
  equipment: Equipment;
  machine: Machine;
  /** Absent if the runner has no engine that this job may use. */
  containers?: JobEngine;
  /** Its entries in the `job` context. */
  place: { container?: JsonObject; services: JsonObject };
  /** What waits for a step to check out the job's own commit. */
  onCheckout: ((job: Job, log: StepLog) => Promise<void>)[];
  /** The job was cancelled or ran out of time. Steps whose `if` allows it still run. */
  cancelled: AbortSignal;
  /** Nothing more may run at all. */
  abandoned: AbortSignal;
  /** The workflow's and the job's `env`, and what steps have added through GITHUB_ENV. */
  env: Record<string, string>;
  /** What steps have added through GITHUB_PATH, latest first. */
  path: string[];
  matchers: Matchers;
  /** What is undone when the job ends, last first. */
  cleanUp: AsyncDisposableStack;
  /** Called when a step's process has failed the job, while everything is still in place. */
  onFailure?: FailureHandler;
  /** Repositories that are on this machine and the job's to read, by full name. They need no mirror. */
  gitDirectories?: Map<string, string>;
  /** The step that failed the job, once one has. */
  failure?: { reason: string; exitStatus?: number };
};

export function jobStatus({ cancelled, failure }: Job): "success" | "failure" | "cancelled" {
  if (cancelled.aborted) return "cancelled";
  return failure ? "failure" : "success";
}

export function isIsolated({ machine }: Job): boolean {
  return machine.kind !== "host";
}

export function isGranted({ assignment }: Job, capability: Capability): boolean {
  return assignment.trusted && assignment.plugins.some(({ requires }) => requires.includes(capability));
}

export function eventPath({ folders }: Job): string {
  return join(folders.temp, "_github_workflow", "event.json");
}

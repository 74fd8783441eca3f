// The contexts and the status that a frame gives to expressions.

import { devNull } from "node:os";
import { dirname } from "node:path";
import { type JsonObject, lookUp } from "../../src/common/json.ts";
import type { Scope, Status } from "../../src/workflow/expressions/evaluate.ts";
import { hashFiles } from "../hash-files.ts";
import { eventPath } from "../job/bare-job.ts";
import type { Job } from "../job/job.ts";
import { initialState } from "../job/state.ts";
import { upcomingCommandFiles } from "./command-files.ts";
import type { Frame } from "./running-step.ts";

const OS_NAMES: Record<string, string> = { linux: "Linux", darwin: "macOS", win32: "Windows" };

export function jobFrame(job: Job): Frame {
  return {
    job,
    state: initialState(),
    steps: {},
    started: new Set(),
    env: {},
    defaults: {},
    cancelled: job.cancelled,
    stopped: job.stopped,
  };
}

export function statusOf({ job, state, composite, cancelled }: Frame): Status {
  const hasFailed = composite?.isMain ? composite.failure !== undefined : state.failure !== undefined;
  const isCancelled = composite?.isMain ? cancelled.aborted : job.cancelled.aborted;
  return { success: !hasFailed && !isCancelled, failure: hasFailed && !isCancelled, cancelled: job.cancelled.aborted };
}

export function isDebugging({ assignment: { contexts } }: Job): boolean {
  const setting =
    lookUp(contexts.secrets, "ACTIONS_STEP_DEBUG") ?? lookUp(contexts.vars as JsonObject, "ACTIONS_STEP_DEBUG");
  return String(setting).toLowerCase() === "true";
}

export function runnerContext(job: Job): Record<string, string> {
  return {
    name: job.settings.name,
    os: OS_NAMES[process.platform] ?? process.platform,
    arch: process.arch.toUpperCase(),
    temp: job.folders.temp,
    tool_cache: job.machine.toolCache,
    workspace: dirname(job.folders.workspace),
    environment: "self-hosted",
    ...(isDebugging(job) ? { debug: "1" } : {}),
  };
}

export function githubOf({ job, composite }: Pick<Frame, "job" | "composite">, own: JsonObject = {}): JsonObject {
  const paths = { workspace: job.folders.workspace, event_path: eventPath(job.folders) };
  // As on GitHub's runner while declaring artifacts is turned off: what is written is dropped, and the list is empty.
  const declared = { artifacts: devNull, artifacts_list: devNull };
  return { ...job.assignment.contexts.github, ...paths, ...declared, ...composite?.github, ...own };
}

/** What a step adds to its frame. */
export type StepExtras = { env?: Record<string, string>; github?: JsonObject };

export function scopeOf(frame: Frame, step: StepExtras = {}): Scope & { status: Status } {
  let contexts: JsonObject | undefined;
  return {
    // Gathered on first use, because most of a step's fields hold no expression.
    get contexts() {
      contexts ??= contextsOf(frame, step);
      return contexts;
    },
    status: statusOf(frame),
    hashFiles: (patterns) => hashFiles(frame.job, patterns),
  };
}

function contextsOf(frame: Frame, step: StepExtras): JsonObject {
  const { job, state, composite, steps } = frame;
  const { contexts, changed, source, id } = job.assignment;
  const inAction = composite && { action_status: actionStatus(frame) };
  const github = githubOf(frame, { ...upcomingCommandFiles(job), ...inAction, ...step.github });
  const all: JsonObject = {
    ...contexts,
    github,
    reviewos: { ...github, changed },
    env: { ...state.env, ...frame.env, ...step.env },
    steps,
    runner: runnerContext(job),
    job: {
      ...state.context,
      status: jobStatus(frame),
      check_run_id: id,
      workflow_ref: `${source.repository}/${source.path}@${source.ref}`,
      workflow_sha: source.sha,
      workflow_repository: source.repository,
      workflow_file_path: source.path,
    },
  };
  if (composite) {
    all.inputs = composite.inputs;
    // An action gets a secret only as an input.
    delete all.secrets;
  }
  return all;
}

function actionStatus(frame: Frame): string {
  const { success, failure } = statusOf(frame);
  if (success) return "success";
  return failure ? "failure" : "cancelled";
}

export function jobStatus({ job, state }: Frame): "success" | "failure" | "cancelled" {
  if (job.cancelled.aborted) return "cancelled";
  return state.failure ? "failure" : "success";
}

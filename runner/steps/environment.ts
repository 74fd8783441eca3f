import { delimiter } from "node:path";
import type { JsonObject } from "../../src/common/json.ts";
import { githubComVariables } from "../actions/github-token.ts";
import { helperFolder } from "../job/helpers.ts";
import type { Job } from "../job/job.ts";
import type { Variables } from "../machine/machine.ts";
import type { CommandFiles } from "./command-files.ts";
import { githubOf, runnerContext } from "./frame.ts";
import { ghVariables } from "./gh.ts";
import type { Invocation, RunningStep } from "./running-step.ts";

/** Entries of the `github` context that have no variable. */
const UNEXPORTED = new Set(["token", "event", "repositoryUrl", "secret_source", "action_status"]);

const ofJobs = new WeakMap<Job, Variables>();

/** What comes from the contexts goes last, so `env` cannot replace it. */
export function processEnvironment(step: RunningStep, files: CommandFiles, invocation: Invocation): Variables {
  const { env: extra, overrides } = invocation;
  const { job, state, composite, env: callers } = step.frame;
  const written = { ...state.env, ...callers, ...step.env, ...extra };
  return {
    ...job.machine.inherited,
    CI: "true",
    ...ghVariables(job, { ...written, ...overrides }),
    ...written,
    ...githubComVariables(job, written),
    ...ofJobs.getOrInsertComputed(job, jobVariables),
    ...twinned({ ...composite?.github, ...step.github, ...files }),
    PATH: searchPath(step),
    ...overrides,
  };
}

/** Those that are the same for every step. */
function jobVariables(job: Job): Variables {
  const { copy, identity, contexts } = job.assignment;
  return {
    ...twinned({ ...githubOf({ job }), actions: "true" }),
    REVIEWOS_API_URL: `${contexts.github.server_url}/api`,
    ...prefixed("RUNNER", runnerContext(job)),
    ...prefixed("REVIEWOS", { parallel_job: copy?.index, parallel_job_count: copy?.count }),
    ...prefixed("ACTIONS_ID_TOKEN", { request_url: identity?.url, request_token: identity?.token }),
  };
}

function twinned(github: JsonObject): Variables {
  return { ...prefixed("GITHUB", github), ...prefixed("REVIEWOS", github) };
}

export function searchPath({ frame, env }: RunningStep): string {
  const { job, state } = frame;
  const own = env.PATH ?? frame.env.PATH ?? state.env.PATH;
  const base = own === undefined ? [helperFolder(job), job.machine.inherited.PATH] : [own];
  return [...state.path, ...base].filter(Boolean).join(delimiter);
}

function prefixed(prefix: string, context: JsonObject): Variables {
  const variables: Variables = {};
  for (const [key, value] of Object.entries(context)) {
    if (value !== undefined && !UNEXPORTED.has(key)) variables[`${prefix}_${key.toUpperCase()}`] = String(value);
  }
  return variables;
}

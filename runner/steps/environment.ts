import { delimiter } from "node:path";
import type { JsonObject } from "../../src/common/json.ts";
import { helperFolder } from "../job/helpers.ts";
import type { CommandFiles } from "./command-files.ts";
import { githubOf, runnerContext } from "./frame.ts";
import { ghVariables } from "./gh.ts";
import type { Invocation, RunningStep } from "./process.ts";

/** Entries of the `github` context that have no variable. */
const UNEXPORTED = new Set(["token", "event", "repositoryUrl", "secret_source", "action_status"]);

type Variables = Record<string, string>;

/** What comes from the contexts goes last, so `env` cannot replace it. */
export function processEnvironment(step: RunningStep, files: CommandFiles, invocation: Invocation): Variables {
  const { env: extra, overrides } = invocation;
  const { job } = step.frame;
  const { copy, identity } = job.assignment;
  const github = { ...githubOf(step.frame, step.github), ...files, actions: "true" };
  const written = { ...job.env, ...step.frame.env, ...step.env, ...extra };
  return {
    ...job.machine.inherited,
    CI: "true",
    ...ghVariables(job, { ...written, ...overrides }),
    ...written,
    ...prefixed("GITHUB", github),
    ...prefixed("REVIEWOS", { ...github, api_url: `${job.assignment.contexts.github.server_url}/api` }),
    ...prefixed("RUNNER", runnerContext(job)),
    ...prefixed("REVIEWOS", { parallel_job: copy?.index, parallel_job_count: copy?.count }),
    ...prefixed("ACTIONS_ID_TOKEN", { request_url: identity?.url, request_token: identity?.token }),
    PATH: searchPath(step),
    ...overrides,
  };
}

function searchPath({ frame, env }: RunningStep): string {
  const { job } = frame;
  const own = env.PATH ?? frame.env.PATH ?? job.env.PATH;
  const base = own === undefined ? [helperFolder(job), job.machine.inherited.PATH] : [own];
  return [...job.path, ...base].filter(Boolean).join(delimiter);
}

function prefixed(prefix: string, context: JsonObject): Variables {
  const variables: Variables = {};
  for (const [key, value] of Object.entries(context)) {
    if (value !== undefined && !UNEXPORTED.has(key)) variables[`${prefix}_${key.toUpperCase()}`] = String(value);
  }
  return variables;
}

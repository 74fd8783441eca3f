// Gives a job the code that runs inside each JavaScript action's process, before the action's own.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Folders } from "../job/folders.ts";
import type { Job } from "../job/job.ts";
import { writeForJob } from "../job/job-files.ts";
import { ghTarget } from "../steps/gh.ts";
import { CREDENTIAL_PATTERN, GITHUB_COM_VARIABLES, githubTokenOf } from "./github-token.ts";
import artifactCheck from "./preload/artifact-check.cjs" with { type: "text" };
import children from "./preload/children.cjs" with { type: "text" };
import credentials from "./preload/credentials.cjs" with { type: "text" };
import index from "./preload/index.cjs" with { type: "text" };
import requests from "./preload/requests.cjs" with { type: "text" };

const FILES = {
  "artifact-check.cjs": artifactCheck,
  "children.cjs": children,
  "credentials.cjs": credentials,
  "index.cjs": index,
  "requests.cjs": requests,
};

const installed = new WeakMap<Folders, string>();

/** The file to load. The job's toolkit must have been asked for. */
export function preloadFor(job: Job): string {
  return installed.getOrInsertComputed(job.folders, () => install(job));
}

function install(job: Job): string {
  const folder = join(job.folders.scratch, "preload");
  const settings = {
    serverUrl: new URL(String(job.assignment.contexts.github.server_url)).href,
    credentialPattern: CREDENTIAL_PATTERN,
    githubVariables: GITHUB_COM_VARIABLES,
    githubToken: githubTokenOf(job),
    gh: ghTarget(job),
  };
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(FILES)) writeForJob(join(folder, name), text);
  writeForJob(join(folder, "settings.json"), JSON.stringify(settings));
  return join(folder, "index.cjs");
}

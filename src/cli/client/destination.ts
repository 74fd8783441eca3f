// Where reports go: inside a job to its own server, with its own credential, and elsewhere to the public API.
import type { Command } from "commander";
import { Client, ServerRefusal, stepRetries } from "../../../runner/client.ts";
import { findHelperAccess } from "../../../runner/job/helpers.ts";
import { refuse } from "../../common/refusal.ts";
import { MINUTE } from "../../common/time.ts";
import { tryGit } from "../../git/spawn.ts";
import { addConnectionOptions, type Connection, RepositoryClient } from "../api-client.ts";
import { wholeNumber } from "../options.ts";

export type Subject = { sha?: string; branch?: string; pull?: number };

// In GitHub Actions, Buildkite, GitLab, CircleCI and Jenkins.
const BRANCH = [
  "GITHUB_HEAD_REF",
  "GITHUB_REF_NAME",
  "BUILDKITE_BRANCH",
  "CI_COMMIT_REF_NAME",
  "CIRCLE_BRANCH",
  "BRANCH_NAME",
];
const RUN = ["GITHUB_RUN_ID", "BUILDKITE_BUILD_ID", "CI_PIPELINE_ID", "CIRCLE_WORKFLOW_WORKSPACE_ID", "BUILD_TAG"];
const ATTEMPT = ["GITHUB_RUN_ATTEMPT", "BUILDKITE_JOB_ID", "CI_JOB_ID", "CIRCLE_BUILD_NUM"];

function firstSet(names: string[]): string | undefined {
  return names.map((name) => process.env[name]).find(Boolean);
}

/** The same throughout one run of any CI. */
export function currentRun(): string | undefined {
  return firstSet(RUN);
}

export function currentAttempt(): string | undefined {
  return firstSet(ATTEMPT);
}

export function addSubjectOptions(command: Command): Command {
  return addConnectionOptions(command)
    .option("--sha <commit>", "the commit (default: the checkout's)")
    .option("--branch <name>", "the branch (default: the checkout's, or what the CI says)")
    .option("--pull <number>", "the pull request", wholeNumber);
}

/** Inside a job, unless another server is named. */
export async function findJobClient(options: Connection): Promise<Client | undefined> {
  const access = options.url ? undefined : await findHelperAccess();
  return access && new Client(access.url, access.credential);
}

export function callFromJob<Reply>(client: Client, route: string, message: object): Promise<Reply> {
  return client.call<Reply>(route, message, stepRetries(AbortSignal.timeout(5 * MINUTE))).catch((error) => {
    if (error instanceof ServerRefusal) refuse("conflict", error.message);
    return refuse("conflict", error.name === "TimeoutError" ? `Cannot reach ${client.url}.` : error.message);
  });
}

/** What the options leave out comes from the checkout, and from the CI's variables. */
export async function findSubject(given: Subject): Promise<Subject> {
  const sha =
    (await askGit("rev-parse", "--verify", "--end-of-options", `${given.sha ?? "HEAD"}^{commit}`)) ?? given.sha;
  const branch = given.branch ?? firstSet(BRANCH) ?? (await askGit("branch", "--show-current"));
  if (!sha) refuse("invalid", "Say which commit was tested: pass --sha, or run this in its checkout.");
  if (!branch && !given.pull) refuse("invalid", "Say which branch was tested: pass --branch.");
  return { sha, branch, pull: given.pull };
}

/** Sends a file to `/api/runner/ROUTE` from a job, and otherwise to `/api/repos/ROUTE` with its subject. */
export async function sendReport<Reply>(
  options: Connection & Subject,
  route: string,
  fields: object,
  file: Blob,
): Promise<Reply> {
  const job = await findJobClient(options);
  if (job) return callFromJob(job, `${route}?${new URLSearchParams({ message: JSON.stringify(fields) })}`, file);
  const client = await RepositoryClient.connect(options);
  return client.upload(`/api/repos/${route}`, { ...fields, ...(await findSubject(options)) }, file);
}

export async function askGit(...args: string[]): Promise<string | undefined> {
  const { status, stdout } = await tryGit(".", args);
  return (status === 0 && stdout.toString().trim()) || undefined;
}

// The runner's own checkout. It leaves behind what actions/checkout does, and uses the runner's mirror where it can.
import { join } from "node:path";
import { git } from "../../src/git/spawn.ts";
import { isIsolated } from "../job/bare-job.ts";
import type { Job } from "../job/job.ts";
import { statJobPath } from "../job/job-files.ts";
import type { Variables } from "../machine/machine.ts";
import type { Setting } from "./config-text.ts";
import type { Credentials } from "./credentials.ts";
import { type JobShell, jobShell, words } from "./job-shell.ts";
import { despiteOutages } from "./outages.ts";
import { type FetchPlan, listingArguments, planFetch } from "./plan.ts";
import { type CheckoutRequest, remoteUrl } from "./request.ts";
import * as scripts from "./scripts.ts";
import { handOverStaged, stageFromDisk, stageFromMirror, writeStagedFiles } from "./staging.ts";

/** `env` is what a process of the step would have. */
export type Checkout = {
  job: Job;
  request: CheckoutRequest;
  credentials: Credentials;
  env: Variables;
  signal: AbortSignal;
};

/** `ref` is in full, and empty for a commit that was asked for by itself. */
export type CheckedOut = { ref: string; commit: string };

type Session = Checkout & { url: string; shell: JobShell };

export async function checkOut(checkout: Checkout): Promise<CheckedOut> {
  const { job, request, credentials, signal } = checkout;
  const session = { ...checkout, url: remoteUrl(job, request), shell: shellFor(checkout, signal) };
  try {
    if (job.machine.kind === "container" && !(await succeeds(session, ["command -v git"]))) {
      return await checkOutWithoutGit(session);
    }
    const hasRepository = statJobPath(job, join(request.folder, ".git"))?.isDirectory();
    const reuse = [scripts.enter(request), ...scripts.reuse(request, session.url, credentials)];
    const isReused = Boolean(hasRepository) && (await succeeds(session, reuse));
    // A partial clone must come from its server, and the runner lends its network to no address that a workflow chose.
    const isDirect = isReused || request.filter || request.ssh || request.otherServer;
    return await (isDirect ? checkOutDirectly(session, isReused) : checkOutStaged(session));
  } finally {
    if (request.ssh && !request.persist) await shellFor(checkout, job.abandoned)([credentials.removeFiles()]);
  }
}

/** What the action's post step does. */
export async function removeCredentials(checkout: Checkout): Promise<void> {
  const { request, credentials, signal } = checkout;
  await shellFor(
    checkout,
    signal,
  )([credentials.removeFiles(), ...enterIfThere(request), ...credentials.removeSettings()]);
}

export async function restoreCredentials(checkout: Checkout): Promise<void> {
  const { request, credentials, signal } = checkout;
  const lines = [...credentials.removeSettings(), ...credentials.writeKey(), ...credentials.persist()];
  await shellFor(checkout, signal)([...enterIfThere(request), ...lines]);
}

function enterIfThere(request: CheckoutRequest): string[] {
  return [`[ -f ${words(join(request.folder, ".git/config"))} ] && command -v git || exit 0`, scripts.enter(request)];
}

function shellFor({ job, request, env }: Checkout, signal: AbortSignal): JobShell {
  const shell = jobShell(job.machine, { ...env, ...(!request.lfs && { GIT_LFS_SKIP_SMUDGE: "1" }) }, signal);
  const always: Setting[] = request.safeDirectory ? [["safe.directory", request.folder]] : [];
  return (lines, settings = []) => shell(lines, [...always, ...settings]);
}

async function succeeds({ shell, signal }: Session, lines: string[]): Promise<boolean> {
  try {
    await shell(lines);
    return true;
  } catch {
    signal.throwIfAborted();
    return false;
  }
}

/** Runs lines that reach a server, and runs them again if they fail. */
function online({ job, shell, signal, credentials }: Session, lines: string[], settings: Setting[]): Promise<string> {
  return despiteOutages(job, signal, ({ config }) => {
    return shell([...credentials.useKey, ...lines], [...Object.entries(config), ...settings]);
  });
}

/** The runner makes the repository, and the job's git writes the files. */
async function checkOutStaged(session: Session): Promise<CheckedOut> {
  const { job, request, credentials, shell } = session;
  const { plan, folder } = await stage(session);
  const staged = await handOverStaged(job, join(folder, ".git"));
  const arrive = [...scripts.enterEmptied(request), ...scripts.moveIn(staged, false)];
  if (request.lfs || request.submodules) {
    await shell(arrive);
    return complete(session, plan, false);
  }
  // The usual case needs no server, and so takes one script.
  const output = await shell([...arrive, ...scripts.writeFiles(request, plan, false), ...finalLines(credentials)]);
  return { ref: plan.ref, commit: lastLine(output) };
}

/** The job's git fetches for itself. */
async function checkOutDirectly(session: Session, isReused: boolean): Promise<CheckedOut> {
  const { request, credentials, shell, url } = session;
  await shell([...(isReused ? [] : scripts.enterEmptied(request)), ...credentials.writeKey()]);
  const listing = listingArguments(request, url);
  const list = (args: string[]): Promise<string> => online(session, [words("git", ...args)], credentials.headers);
  const plan = planFetch(request, listing ? await list(listing) : "");
  if (!isReused) await shell([scripts.enter(request), ...scripts.init(url, plan)]);
  await online(session, [scripts.enter(request), ...scripts.fetch(request, plan)], credentials.headers);
  return complete(session, plan, isReused);
}

/** The credentials reach git through its environment until the very end, so that it never finds them twice. */
async function complete(session: Session, plan: FetchPlan, isReused: boolean): Promise<CheckedOut> {
  const { request, credentials, shell } = session;
  const enter = scripts.enter(request);
  // Over SSH, LFS is handed a credential of its own.
  const headers = request.ssh ? [] : credentials.headers;
  await online(session, [enter, ...scripts.writeFiles(request, plan, isReused)], headers);
  if (request.submodules) {
    await online(session, [enter, ...scripts.updateSubmodules(request, credentials)], credentials.forSubmodules);
  }
  return { ref: plan.ref, commit: lastLine(await shell([enter, ...finalLines(credentials)])) };
}

async function checkOutWithoutGit(session: Session): Promise<CheckedOut> {
  const { job, request, credentials, shell, signal } = session;
  const { submodules, lfs, ssh, otherServer } = request;
  if (submodules || lfs || ssh || otherServer) {
    throw new Error("Submodules, LFS, an SSH key and another server need git in the job's image. Install it first.");
  }
  const { plan, folder } = await stage(session);
  const commit = await writeStagedFiles(folder, request, plan, signal);
  const staged = await handOverStaged(job, folder);
  await shell([...scripts.enterEmptied(request), ...scripts.moveIn(staged, true), ...credentials.persist()]);
  return { ref: plan.ref, commit };
}

async function stage({
  job,
  request,
  credentials,
  url,
  signal,
}: Session): Promise<{ plan: FetchPlan; folder: string }> {
  const source = job.local?.gitDirectories.get(request.repository);
  const headers = Object.fromEntries(credentials.headers);
  const listing = listingArguments(request, source ?? url);
  const list = (args: string[]): Promise<string> => {
    return despiteOutages(job, signal, ({ config }) => git("/", args, { config: { ...headers, ...config }, signal }));
  };
  const plan = planFetch(request, listing ? await list(listing) : "");
  if (!source) return { plan, folder: await stageFromMirror(job, url, plan, { config: headers, signal }) };
  const mayBorrow = Boolean(request.isImplicit) && !isIsolated(job);
  return { plan, folder: await stageFromDisk(job, { url, source, mayBorrow }, plan, signal) };
}

function finalLines(credentials: Credentials): string[] {
  // The empty line ends whatever a hook has left unfinished.
  return [...credentials.persist(), "echo", "git rev-parse HEAD 2> /dev/null"];
}

function lastLine(output: string): string {
  return output.slice(output.lastIndexOf("\n") + 1);
}

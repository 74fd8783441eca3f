// git obeys the settings and links in the folder that it works in, and an isolated job may have written those. So the
// runner makes the repository where the job cannot reach, and the job itself moves it into place.
import { appendFileSync, existsSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type GitOptions, git } from "../../src/git/spawn.ts";
import type { Job } from "../job/job.ts";
import { configText } from "./config-text.ts";
import { fetchThroughMirror, rebuildMirror, type Snapshot } from "./mirror.ts";
import { despiteOutages } from "./outages.ts";
import { checkoutArguments, type FetchPlan, localName, REMOTE_BRANCHES, refspecsOf } from "./plan.ts";
import type { CheckoutRequest } from "./request.ts";

/** One failure may be the network's, and the next try mends that. After two, the mirror is suspected. */
const TRIES_WITH_MIRROR = 2;

type Options = GitOptions & { signal: AbortSignal };

/** Returns a folder with a `.git` that holds what the plan asks for and no more, as a fetch of its own would. */
export function stageFromMirror(job: Job, url: string, plan: FetchPlan, options: Options): Promise<string> {
  return despiteOutages(job, options.signal, async ({ number, config }) => {
    const staging = newRepository(job, url);
    const fetch = { url, plan, options: { ...options, config: { ...options.config, ...config } } };
    const fetchAndUse = number > TRIES_WITH_MIRROR ? rebuildMirror : fetchThroughMirror;
    const copy = async (snapshot: Snapshot): Promise<void> =>
      copyFrom(snapshot, await staging, url, plan, options.signal);
    const [folder] = await Promise.all([staging, fetchAndUse(job, fetch, copy)]);
    return folder;
  });
}

/** Under `exec` the repository is on this machine, and with `mayBorrow` its history is read where it lies. */
export async function stageFromDisk(
  job: Job,
  { url, source, mayBorrow }: { url: string; source: string; mayBorrow: boolean },
  plan: FetchPlan,
  signal: AbortSignal,
): Promise<string> {
  const folder = await newRepository(job, url);
  // Only a fetch that copies commits learns where a shallow history ends.
  if (mayBorrow && !existsSync(join(source, "shallow"))) {
    writeFileSync(join(folder, ".git/objects/info/alternates"), `${join(source, "objects")}\n`);
  }
  const flags = ["--quiet", "--no-tags", "--update-shallow", ...(plan.depth > 0 ? [`--depth=${plan.depth}`] : [])];
  await git(folder, ["fetch", ...flags, "--", source, ...refspecsOf(plan)], { signal });
  if (plan.localRef) await git(folder, ["update-ref", plan.localRef, plan.object], { signal });
  return folder;
}

/** For a container that has no git of its own. Returns the commit. */
export async function writeStagedFiles(
  folder: string,
  { sparse }: CheckoutRequest,
  plan: FetchPlan,
  signal: AbortSignal,
): Promise<string> {
  if (sparse) {
    const args = ["sparse-checkout", "set", sparse.cone ? "--cone" : "--no-cone", "--stdin"];
    await git(folder, args, { input: sparse.patterns.join("\n"), signal });
  }
  await git(folder, ["checkout", "--progress", "--force", ...checkoutArguments(plan)], { signal });
  return (await git(folder, ["rev-parse", "HEAD"])).trim();
}

/** Gives the folder to the job, and returns where the job sees it. */
export async function handOverStaged({ machine, folders }: Job, staged: string): Promise<string> {
  const name = `.checkout-${crypto.randomUUID()}`;
  await machine.handOver(staged);
  // Straight into the home, the one folder on the way to the workspace that the job cannot replace with a link.
  renameSync(staged, join(folders.homeOnDisk, name));
  return join(folders.home, name);
}

async function newRepository({ folders }: Job, url: string): Promise<string> {
  const folder = mkdtempSync(join(folders.hidden, "checkout-"));
  await git(folder, ["init", "--quiet"]);
  const settings = configText([
    ["remote.origin.url", url],
    ["remote.origin.fetch", `+refs/heads/*:${REMOTE_BRANCHES}*`],
    ["gc.auto", "0"],
  ]);
  appendFileSync(join(folder, ".git/config"), settings);
  return folder;
}

/** Packing reads every object and checks its checksum, so a damaged mirror fails here and never reaches a job. */
async function copyFrom(
  snapshot: Snapshot,
  folder: string,
  url: string,
  plan: FetchPlan,
  signal: AbortSignal,
): Promise<void> {
  const refs = new Map(snapshot.refs.entries().map(([ref, object]) => [localName(ref), object]));
  if (plan.localRef) refs.set(plan.localRef, plan.object);
  const tips = [plan.object, ...refs.values()];
  const shallowFile = join(folder, ".git/shallow");
  const isShallow = snapshot.shallow.length > 0;
  if (isShallow) writeFileSync(shallowFile, asLines(snapshot.shallow));

  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(snapshot.objects) };
  const run = (args: string[], lines: string[]): Promise<string> => {
    return git(folder, args, { input: asLines(lines), env, signal });
  };
  const updates = [...refs].map(([ref, object]) => `update ${ref} ${object}`);
  const [roots] = await Promise.all([
    isShallow ? run(["rev-list", "--max-parents=0", "--stdin"], tips) : "",
    // With no window, the deltas that the mirror has are copied and no others are searched for.
    run(["pack-objects", "--revs", "--quiet", "--window=0", "--delta-base-offset", ".git/objects/pack/pack"], tips),
    run(["update-ref", "--stdin"], updates),
  ]);

  // The mirror's list also has the ends of other jobs' histories.
  const ends = [...new Set(roots.split("\n")).intersection(new Set(snapshot.shallow))];
  if (ends.length > 0) writeFileSync(shallowFile, asLines(ends.sort()));
  else rmSync(shallowFile, { force: true });
  writeFileSync(join(folder, ".git/FETCH_HEAD"), `${plan.object}\t\t'${plan.object}' of ${url}\n`);
}

function asLines(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join("");
}

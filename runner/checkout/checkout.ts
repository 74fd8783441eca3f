// The runner's own checkout. A job's repository comes through a mirror, so that only what is new crosses the network.

import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Lanes } from "../../src/common/lanes.ts";
import { quote } from "../../src/common/words.ts";
import { BRANCHES, branchOf, initBare, isRefName, isSha, resolveCommit, TAGS } from "../../src/git/refs.ts";
import { type GitOptions, git } from "../../src/git/spawn.ts";
import { keptFolder } from "../housekeeping.ts";
import { isIsolated, type Job } from "../job/job.ts";
import { gitInside, moveIn, stagingFolder } from "./isolated.ts";
import { despiteOutages } from "./outages.ts";

export type Checkout = {
  repository: string;
  folder: string;
  /** A branch, tag, full ref or commit. Empty for the default branch. */
  ref: string;
  /** The commit to take, where the ref may have moved on since. */
  sha?: string;
  token: string;
  /** 0 is the whole history, with every branch and tag. */
  depth: number;
  tags?: boolean;
  sparse?: { patterns: string[]; cone: boolean };
  submodules?: "top" | "recursive";
  lfs?: boolean;
  clean?: boolean;
  /** Leave the token in the checkout's settings, so that later steps can push. */
  keepToken?: boolean;
  /** Under `exec`, the history may be read where it lies instead of being copied. */
  mayBorrow?: boolean;
};

/** `ref` is in full, and empty for a commit that was asked for by itself. */
type Target = { ref: string; sha: string };

const ALL_TAGS = `+${TAGS}*:${TAGS}*`;
const FETCH = [
  "fetch",
  "--quiet",
  "--force",
  "--update-shallow",
  "--no-tags",
  "--no-auto-gc",
  "--no-recurse-submodules",
];

const mirroring = new Lanes();

export async function checkOut(job: Job, checkout: Checkout, signal: AbortSignal): Promise<Target> {
  const { repository } = checkout;
  const folder = isIsolated(job) ? stagingFolder(job) : checkout.folder;
  const url = `${job.settings.url}/${repository}`;
  const basic = btoa(`x-access-token:${checkout.token}`);
  job.journal.masker.add(basic);
  const config = { [`http.${job.settings.url}/.extraheader`]: `AUTHORIZATION: basic ${basic}` };
  const options = { config, signal };
  const run = (...args: string[]): Promise<string> => git(folder, args, options);

  await mkdir(folder, { recursive: true });
  const isReused = existsSync(join(folder, ".git"));
  const { ref, sha } = await despiteOutages(job, signal, () => resolveTarget(folder, url, checkout, options));
  const local = job.local?.gitDirectories.get(repository);
  const source = local ?? (await despiteOutages(job, signal, () => refreshMirror(job, url, sha, options)));

  if (!isReused) await run("init", "--quiet", "--initial-branch=main");
  if (local && checkout.mayBorrow && !isIsolated(job)) await borrowObjects(folder, local);
  const flags = [...FETCH, ...historyFlags(folder, checkout.depth)];
  await Promise.all([
    run("remote", isReused ? "set-url" : "add", "origin", url),
    run(...flags, "--end-of-options", source, ...refspecsFor(checkout, { ref, sha })),
  ]);

  if (checkout.sparse) {
    const { patterns, cone } = checkout.sparse;
    await git(folder, ["sparse-checkout", "set", cone ? "--cone" : "--no-cone", "--stdin"], {
      input: patterns.join("\n"),
    });
  }
  const branch = branchOf(ref);
  const position = branch ? ["-B", branch, "--track", localName(ref)] : ["--detach", sha];
  await run("checkout", "--quiet", "--force", ...position);
  if (isReused && checkout.clean) await run("clean", "-ffdxq");
  if (checkout.keepToken) for (const [key, value] of Object.entries(config)) await run("config", key, value);
  // What a ref or an input named may have been a tag's own object.
  const commit = checkout.sha ?? (await resolveCommit(folder, "HEAD")) ?? sha;

  if (isIsolated(job)) await moveIn(job, folder, checkout, signal);
  await fetchExtras(checkout, isIsolated(job) ? gitInside(job, checkout.folder, options) : run);
  return { ref, sha: commit };
}

async function borrowObjects(folder: string, lender: string): Promise<void> {
  // Only a fetch that copies commits learns where a shallow history ends.
  if (existsSync(join(lender, "shallow"))) return;
  await Bun.write(join(folder, ".git/objects/info/alternates"), `${join(lender, "objects")}\n`);
}

function historyFlags(folder: string, depth: number): string[] {
  if (depth > 0) return [`--depth=${depth}`];
  return existsSync(join(folder, ".git", "shallow")) ? ["--unshallow"] : [];
}

function refspecsFor({ depth, tags }: Checkout, { ref, sha }: Target): string[] {
  return [
    // The ref is set to the commit that was asked for, and not to where it may have moved since.
    ...(ref.startsWith("refs/") ? [`+${sha}:${localName(ref)}`, `^${ref}`] : [sha]),
    ...(depth === 0 ? [`+${BRANCHES}*:refs/remotes/origin/*`] : []),
    ...(depth === 0 || tags ? [ALL_TAGS] : []),
  ];
}

function localName(ref: string): string {
  return ref.replace(BRANCHES, "refs/remotes/origin/").replace(/^refs\/pull\//, "refs/remotes/pull/");
}

async function resolveTarget(folder: string, url: string, checkout: Checkout, options: GitOptions): Promise<Target> {
  const { ref, sha } = checkout;
  if (sha) return { ref, sha };
  if (isSha(ref)) return { ref: "", sha: ref };
  if (ref && !isRefName(ref)) throw new Error(`${quote(ref)} is not a valid branch, tag or commit.`);

  const listing = await git(folder, ["ls-remote", "--symref", "--end-of-options", url, ref || "HEAD"], options);
  const remote = new Map(listing.split("\n").map((line) => line.split("\t").reverse() as [string, string]));
  if (!ref) return { ref: /^ref: (\S+)/.exec(listing)?.[1] ?? "", sha: remote.get("HEAD") ?? "" };
  const full = [ref, BRANCHES + ref, TAGS + ref].find((name) => remote.has(name));
  if (!full) throw new Error(`${checkout.repository} has no branch or tag ${quote(ref)}.`);
  return { ref: full, sha: remote.get(full) ?? "" };
}

/** Always asks the server, even for a commit that the mirror has: that is what checks the token. */
function refreshMirror(job: Job, url: string, sha: string, options: GitOptions): Promise<string> {
  const mirror = keptFolder(job, "mirrors", `${Bun.SHA256.hash(url.toLowerCase(), "hex").slice(0, 24)}.git`);
  return mirroring.run(mirror, async () => {
    // A runner that was killed may have left the folder without the repository in it.
    if (!existsSync(join(mirror, "objects"))) await initBare(mirror);
    await git(
      mirror,
      [...FETCH, "--prune", "--end-of-options", url, `+${BRANCHES}*:${BRANCHES}*`, ALL_TAGS, sha],
      options,
    );
    return mirror;
  });
}

async function fetchExtras(
  { submodules, lfs, depth }: Checkout,
  run: (...args: string[]) => Promise<string>,
): Promise<void> {
  if (submodules) {
    const flags = [...(submodules === "recursive" ? ["--recursive"] : []), ...(depth > 0 ? [`--depth=${depth}`] : [])];
    await run("submodule", "update", "--quiet", "--init", "--force", ...flags);
  }
  if (lfs) {
    await run("lfs", "install", "--local");
    await run("lfs", "pull");
  }
}

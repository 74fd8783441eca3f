import type { RefCommand } from "./packets.ts";
import { git, tryGit } from "./spawn.ts";

/** What the server keeps about pull requests. Clients can fetch these refs, and cannot push them. */
export const PULLS = "refs/pull/";
/** Holds commits that runs and threads refer to, after the refs that led to them have moved on. Never advertised. */
export const KEPT = "refs/kept/";

/** What the database says about a commit must not outlive the commit. */
export const DURABLE = { "core.fsync": "objects,reference", "core.fsyncMethod": "batch" };

/** Returns false if the ref was not at `before`. */
export function swapRef(directory: string, command: RefCommand): Promise<boolean> {
  return swapRefs(directory, [command]);
}

/** As `swapRef`, for all of them or none. */
export async function swapRefs(directory: string, commands: RefCommand[]): Promise<boolean> {
  const input = commands.map(({ ref, before, after }) => `update ${ref} ${after} ${before}\n`).join("");
  return (await tryGit(directory, ["update-ref", "--stdin"], { input, config: DURABLE })).status === 0;
}

/** Sets each ref, or deletes it for null. Either all of them change or none does. */
export async function updateRefs(directory: string, refs: Iterable<[ref: string, sha: string | null]>): Promise<void> {
  const input = Array.from(refs, ([ref, sha]) => (sha ? `update ${ref} ${sha}\n` : `delete ${ref}\n`)).join("");
  await git(directory, ["update-ref", "--stdin"], { input, config: DURABLE });
}

/** As `updateRefs`, and keeps every commit that is named. */
export function setRefs(directory: string, refs: Record<string, string | null>): Promise<void> {
  const kept = Object.values(refs).flatMap((sha) => (sha ? [[KEPT + sha, sha]] : []));
  return updateRefs(directory, Object.entries({ ...refs, ...Object.fromEntries(kept) }));
}

/** Copies a commit and its history from another repository on this machine. */
export async function copyCommit(directory: string, source: string, sha: string): Promise<void> {
  const quietly = ["--quiet", "--no-tags", "--no-auto-gc", "--no-write-fetch-head"];
  await git(directory, ["fetch", ...quietly, "--end-of-options", source, `+${sha}:${KEPT}${sha}`], { config: DURABLE });
}

/** The refs under the pattern that `after` contains and `before` did not. */
export async function newlyMergedRefs(directory: string, pattern: string, move: RefCommand): Promise<string[]> {
  const tests = [`--merged=${move.after}`, `--no-merged=${move.before}`];
  return (await git(directory, ["for-each-ref", "--format=%(refname)", ...tests, pattern])).split("\n").filter(Boolean);
}

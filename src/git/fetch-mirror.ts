// Fetching from another host into a hidden place, so that the caller decides which refs then move.

import type { GitOptions } from "./spawn.ts";
import { git } from "./spawn.ts";
import { DURABLE, KEPT } from "./update-refs.ts";

const STAGE = `${KEPT}mirror/`;

/** Returns the source's branches and tags under their own names. */
export async function stageRefs(directory: string, url: string, options: GitOptions): Promise<Map<string, string>> {
  const flags = ["--quiet", "--prune", "--no-tags", "--no-auto-gc", "--no-write-fetch-head", "--end-of-options"];
  const refspecs = ["heads", "tags"].map((kind) => `+refs/${kind}/*:${STAGE}${kind}/*`);
  const config = { ...options.config, ...DURABLE };
  await git(directory, ["fetch", ...flags, url, ...refspecs], { ...options, config });
  const listing = await git(directory, ["for-each-ref", "--format=refs/%(refname:lstrip=3) %(objectname)", STAGE]);
  const lines = listing.split("\n").filter(Boolean);
  return new Map(lines.map((line) => line.split(" ") as [string, string]));
}

export async function createRefs(directory: string, refs: Map<string, string>): Promise<void> {
  const input = [...refs].map(([ref, sha]) => `update ${ref} ${sha}\n`).join("");
  await git(directory, ["update-ref", "--stdin"], { input, config: DURABLE });
}

export async function remoteDefaultBranch(
  directory: string,
  url: string,
  options: GitOptions,
): Promise<string | undefined> {
  const listing = await git(directory, ["ls-remote", "--symref", "--end-of-options", url, "HEAD"], options);
  return /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(listing)?.[1];
}

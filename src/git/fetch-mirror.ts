// Fetching from another host into a hidden place, so that the caller decides which refs then move.

import { listStagedRefs } from "./refs.ts";
import { type GitOptions, git } from "./spawn.ts";
import { DURABLE, KEPT } from "./update-refs.ts";

const STAGE = `${KEPT}mirror/`;

/** Returns the source's branches and tags under their own names. */
export async function stageRefs(directory: string, url: string, options: GitOptions): Promise<Map<string, string>> {
  const flags = ["--quiet", "--prune", "--no-tags", "--no-auto-gc", "--no-write-fetch-head", "--end-of-options"];
  const refspecs = ["heads", "tags"].map((kind) => `+refs/${kind}/*:${STAGE}${kind}/*`);
  const config = { ...options.config, ...DURABLE };
  await git(directory, ["fetch", ...flags, url, ...refspecs], { ...options, config });
  return listStagedRefs(directory, STAGE);
}

export async function remoteDefaultBranch(
  directory: string,
  url: string,
  options: GitOptions,
): Promise<string | undefined> {
  const listing = await git(directory, ["ls-remote", "--symref", "--end-of-options", url, "HEAD"], options);
  return /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(listing)?.[1];
}

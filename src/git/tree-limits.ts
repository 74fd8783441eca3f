// A few hundred bytes of trees can name billions of files or empty folders, so what walks a tree is bounded here.
import { LruCache } from "../common/lru-cache.ts";
import { refuse } from "../common/refusal.ts";
import { byteSize, MIB } from "../common/sizes.ts";
import { SECOND } from "../common/time.ts";
import { count } from "../common/words.ts";
import { GitError, gitExcerpt, streamGit } from "./spawn.ts";

const MOST_ENTRIES = 1_000_000;
const MOST_PATH_BYTES = 64 * MIB;
export const LONGEST_WALK = 30 * SECOND;

/** For a command that holds every path of the tree in memory. */
export async function requireListable(directory: string, tree: string): Promise<void> {
  let entries = 0;
  let bytes = 0;
  for await (const part of streamGit(directory, ["ls-tree", "-rtz", "--name-only", "--end-of-options", tree])) {
    bytes += part.length;
    for (let end = part.indexOf(0); end >= 0; end = part.indexOf(0, end + 1)) entries++;
    if (entries > MOST_ENTRIES || bytes > MOST_PATH_BYTES) {
      const limit = `${count(MOST_ENTRIES, "file")} and folders, or ${byteSize(MOST_PATH_BYTES)} of paths`;
      refuse("too_large", `The commit is over the limit of ${limit}. Use a clone.`);
    }
  }
}

/** Git queues every change before it prints one, so a limit on one allocation is a limit on their number. */
export function allocatingAtMost(bytes: number): Record<string, string> {
  return { GIT_ALLOC_LIMIT: String(bytes) };
}

export function isOverAllocation(error: unknown): boolean {
  return error instanceof GitError && error.message.includes("over limit");
}

/** For a `catch`, which then gives undefined. */
export function unlessOverAllocation(error: unknown): undefined {
  if (!isOverAllocation(error)) throw error;
}

/** Undefined if the work had to be stopped. */
export async function unlessTooSlow<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
  limit = LONGEST_WALK,
): Promise<Result | undefined> {
  const signal = AbortSignal.timeout(limit);
  try {
    return await work(signal);
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  }
}

// Room for about 200,000 changes.
const LARGEST_QUEUE_BYTES = 2 * MIB;
const LARGEST_CHANGE_LISTING = 40 * MIB;
const CHANGE = /:(\d+) (\d+) [^\0]+\0([^\0]+)\0/g;
const FOLDER_MODE = "040000";

export function isFolderChange(oldMode?: string, newMode?: string): boolean {
  return oldMode === FOLDER_MODE || newMode === FOLDER_MODE;
}

/** A pull request asks several times, and a no takes git a second. */
const comparable = new LruCache<string, boolean>(1000);

/** The files that differ, unless they are too many to list. A renamed file counts under both names. */
export async function pathsBetween(directory: string, base: string, head: string): Promise<string[] | undefined> {
  if (comparable.find(`${base} ${head}`) === false) return undefined;
  // With -t folders are changes too, so that empty ones count towards the limit.
  const args = ["diff-tree", "-r", "-t", "-z", "--no-renames", "--end-of-options", base, head];
  const env = allocatingAtMost(LARGEST_QUEUE_BYTES);
  const listing = await gitExcerpt(directory, args, LARGEST_CHANGE_LISTING, { env }).catch(unlessOverAllocation);
  comparable.set(`${base} ${head}`, listing?.isCut === false);
  if (!listing || listing.isCut) return undefined;
  const changes = listing.bytes.toString().matchAll(CHANGE);
  const ofFiles = changes.filter(([, oldMode, newMode]) => !isFolderChange(oldMode, newMode));
  return Array.from(ofFiles, ([, , , path = ""]) => path);
}

/** To be asked before a comparison that reads files, whose allocations cannot be limited. */
export async function isComparable(directory: string, base: string, head: string): Promise<boolean> {
  return comparable.find(`${base} ${head}`) ?? (await pathsBetween(directory, base, head)) !== undefined;
}

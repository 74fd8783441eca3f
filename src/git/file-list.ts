// Every file of a commit, which the file finder and code search both start from.
import { LruCache } from "../common/lru-cache.ts";
import { MIB } from "../common/sizes.ts";
import { type GitReader, heavyReads } from "./heavy-reads.ts";
import { streamRecords } from "./spawn.ts";
import { unlessTooSlow } from "./tree-limits.ts";
import { LONGEST_PATH } from "./trees.ts";

export type ListedFile = { path: string; sha: string; size: number };
export type FileList = { files: ListedFile[]; isCut: boolean };

const MOST_ENTRIES = 250_000;
const LARGEST_LISTING = 32 * MIB;
const FILE = /^\d+ blob (\w+) +(\d+)\t(.*)$/s;

const lists = new LruCache<string, FileList & { bytes: number }>(LARGEST_LISTING + MIB, ({ bytes }) => bytes);

/** In git's order. */
export async function listAllFiles({ directory, caller }: GitReader, commit: string): Promise<FileList> {
  const key = `${directory} ${commit}`;
  const readOnce = () => lists.load(key, () => readList(directory, commit));
  return lists.load(key, () => heavyReads.run(caller, readOnce));
}

async function readList(directory: string, commit: string): Promise<FileList & { bytes: number }> {
  const files: ListedFile[] = [];
  let entries = 0;
  let bytes = commit.length;
  const isWhole = await unlessTooSlow(async (signal) => {
    // With -t folders are listed too, so that empty ones count towards the limit.
    const args = ["ls-tree", "-rtz", "--long", "--end-of-options", commit];
    for await (const record of streamRecords(directory, args, { end: "\0", longest: 2 * LONGEST_PATH, signal })) {
      bytes += record.length;
      if (++entries > MOST_ENTRIES || bytes > LARGEST_LISTING) return false;
      const [, sha, size, path] = FILE.exec(record.toString()) ?? [];
      if (sha && path && path.length <= LONGEST_PATH) files.push({ path, sha, size: Number(size) });
    }
    return true;
  });
  return { files, isCut: !isWhole, bytes };
}

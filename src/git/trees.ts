import { LruCache } from "../common/lru-cache.ts";
import { MIB } from "../common/sizes.ts";
import { isSha } from "./refs.ts";
import { git, gitBytes, gitExcerpt, streamGit } from "./spawn.ts";
import { requireListable } from "./tree-limits.ts";

export type TreeEntry = { mode: string; type: "blob" | "tree" | "commit"; sha: string; size: number; path: string };

export const MOST_FOLDER_ENTRIES = 1000;
const LARGEST_FOLDER_LISTING = 1024 * 1024;
export const LONGEST_PATH = 4096;

const LIST_TREE = ["ls-tree", "-z", "--long"];
const FILE_RECORD = /(?<=^|\0)\d+ blob \w+\t([^\0]+)\0/g;
const ENTRY = /^(\d+) (\w+) (\w+) +(\S+)\t(.*)$/s;

/** The entries at the given paths of a commit. A path that ends in a slash lists that folder. */
export async function listTree(directory: string, commit: string, paths: string[]): Promise<TreeEntry[]> {
  return parseEntries(await git(directory, [...LIST_TREE, "--end-of-options", commit, ...paths]));
}

/** The files at or anywhere under the given paths. Undefined if their listing is over 1 MiB. */
export async function listTreeDeep(
  directory: string,
  commit: string,
  paths: string[],
): Promise<TreeEntry[] | undefined> {
  // With -t folders are listed too, so that empty ones count towards the limit.
  const args = [...LIST_TREE, "-r", "-t", "--end-of-options", commit, ...paths];
  const { bytes, isCut } = await gitExcerpt(directory, args, LARGEST_FOLDER_LISTING);
  return isCut ? undefined : parseEntries(bytes.toString()).filter(({ type }) => type !== "tree");
}

/** The paths of a commit's files, as many as fit a listing of this size. */
export async function listFilePaths(directory: string, commit: string, largestListing: number): Promise<string[]> {
  const args = ["ls-tree", "-rtz", "--end-of-options", commit];
  const { bytes } = await gitExcerpt(directory, args, largestListing);
  return Array.from(bytes.toString().matchAll(FILE_RECORD), ([, path = ""]) => path);
}

/** No part of it is empty, "." or "..". */
export function isTreePath(path: string): boolean {
  return path.length <= LONGEST_PATH && !/\0|(^|\/)\.{0,2}(\/|$)/.test(path);
}

/** The file or folder at a path of a commit. The empty path is its top folder. */
export async function findEntry(directory: string, commit: string, path: string): Promise<TreeEntry | undefined> {
  if (path === "") return { mode: "040000", type: "tree", sha: commit, size: 0, path };
  return isTreePath(path) ? (await listTree(directory, commit, [path]))[0] : undefined;
}

export type Folder = { entries: TreeEntry[]; isCut: boolean };

const ENTRY_BYTES = 200;

/** By the id of the tree, so none goes stale. */
const folders = new LruCache<string, Folder>(4 * MIB, ({ entries }) => {
  return entries.reduce((sum, { path }) => sum + ENTRY_BYTES + path.length, ENTRY_BYTES);
});

/** What is directly inside a folder, up to `MOST_FOLDER_ENTRIES`. */
export async function listFolder(directory: string, folder: TreeEntry): Promise<Folder> {
  const key = `${directory} ${folder.sha} ${folder.path}`;
  const listed = folders.find(key) ?? (await readFolder(directory, folder));
  return isSha(folder.sha) ? folders.set(key, listed) : listed;
}

async function readFolder(directory: string, folder: TreeEntry): Promise<Folder> {
  const { bytes, isCut } = await gitExcerpt(directory, [...LIST_TREE, folder.sha], LARGEST_FOLDER_LISTING);
  const all = parseEntries(bytes.toString());
  const entries = all.slice(0, MOST_FOLDER_ENTRIES).map((entry) => {
    return { ...entry, path: folder.path ? `${folder.path}/${entry.path}` : entry.path };
  });
  return { entries, isCut: isCut || all.length > entries.length };
}

export function parseEntries(output: string): TreeEntry[] {
  return output
    .split("\0")
    .slice(0, -1)
    .map((line) => {
      const [, mode = "", type, sha = "", size, path = ""] = ENTRY.exec(line) ?? [];
      return { mode, type: type as TreeEntry["type"], sha, size: Number(size) || 0, path };
    });
}

/** Reads whole files in one call, so check their sizes first. */
export async function readBlobs(directory: string, entries: Pick<TreeEntry, "sha" | "size">[]): Promise<Buffer[]> {
  if (entries.length === 0) return [];
  const input = entries.map(({ sha }) => `${sha}\n`).join("");
  const output = await gitBytes(directory, ["cat-file", "--batch"], { input });
  let position = 0;
  return entries.map(({ size }) => {
    const start = output.indexOf("\n", position) + 1;
    position = start + size + 1;
    return output.subarray(start, start + size);
  });
}

/** The text of the first of these paths that is a file of at most `largest` bytes. */
export async function readFirstText(
  directory: string,
  commit: string,
  paths: string[],
  largest: number,
): Promise<string | undefined> {
  const entries = await listTree(directory, commit, paths);
  const readable = entries.filter(({ type, size }) => type === "blob" && size <= largest);
  const [first] = paths.flatMap((wanted) => readable.filter(({ path }) => path === wanted));
  return first && new TextDecoder().decode((await readBlobs(directory, [first]))[0]);
}

export async function sizeOfBlob(directory: string, sha: string): Promise<number | undefined> {
  const answer = await git(directory, ["cat-file", "--batch-check=%(objecttype) %(objectsize)"], { input: `${sha}\n` });
  return answer.startsWith("blob ") ? Number(answer.slice("blob ".length)) : undefined;
}

export function streamBlob(directory: string, sha: string): ReadableStream<Uint8Array> {
  return streamGit(directory, ["cat-file", "blob", sha]);
}

export const ARCHIVE_FORMATS = ["tar.gz", "zip"] as const;
export type ArchiveFormat = (typeof ARCHIVE_FORMATS)[number];

/** Every file of the commit, inside the folder if one is named. */
export async function streamArchive(
  directory: string,
  commit: string,
  format: ArchiveFormat | "tar",
  folder?: string,
): Promise<ReadableStream<Uint8Array>> {
  await requireListable(directory, commit);
  const prefix = folder ? [`--prefix=${folder}/`] : [];
  return streamGit(directory, ["archive", `--format=${format}`, ...prefix, "--end-of-options", commit]);
}

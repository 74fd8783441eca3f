// What changed between two commits. The files are listed in one call, and patches are loaded a page at a time.
import { LruCache } from "../common/lru-cache.ts";
import { MIB } from "../common/sizes.ts";
import { EMPTY_TREE } from "./commits.ts";
import { type Hunk, parseHunks, wholeFilePatch } from "./hunks.ts";
import { gitExcerpt } from "./spawn.ts";
import { allocatingAtMost, isComparable, isFolderChange, isOverAllocation, unlessTooSlow } from "./tree-limits.ts";

export const MOST_LISTED_FILES = 3000;
export const MOST_PATCH_LINES = 10_000;
export const LARGEST_PATCH_BYTES = 512 * 1024;
export const LARGEST_PAGE_BYTES = 4 * MIB;
const LARGEST_LISTING_BYTES = 16 * MIB;
const LARGEST_USUAL_ALLOCATION = MIB / 2;
const PATCHES_AT_ONCE = 8;
const MOST_READ_TOGETHER = 100;
const LONGEST_ARGUMENT = 1000;
const SUBMODULE_MODE = "160000";

// Git counts a file over this size as binary, and so never loads it to compare its lines.
const DIFF_CONFIG = { "core.bigFileThreshold": "8m" };

export type FileVersion = { mode: string; sha: string };

export type ChangedFile = {
  status: "added" | "removed" | "modified" | "renamed";
  path: string;
  /** Differs from `path` only for a renamed file. */
  oldPath: string;
  before: FileVersion | null;
  after: FileVersion | null;
  additions: number;
  deletions: number;
  isBinary: boolean;
};

export type Changes = {
  /** In git's order, and at most `MOST_LISTED_FILES`. */
  files: ChangedFile[];
  /** More files changed than are listed. */
  isCut: boolean;
};

export type FileDiff = ChangedFile & {
  hunks: Hunk[];
  omitted: "binary" | "large" | "submodule" | null;
  /** How many lines the new version has, if it has been read. */
  length?: number;
};

/** Counting lines reads every changed file, and each page and comment of a review asks again. */
const listings = new LruCache<string, Changes>(MOST_LISTED_FILES * 5, ({ files }) => files.length + 10);

/** Compares two commits, given by their ids, directly. Without a base, everything in `head` is new. */
export async function listChanges(directory: string, base: string | undefined, head: string): Promise<Changes> {
  const from = base ?? EMPTY_TREE;
  const key = `${directory} ${from} ${head}`;
  const known = listings.find(key);
  if (known) return known;

  const options = ["-r", "-t", "-z", "--raw", "--numstat", "--find-renames", "--end-of-options"];
  const args = ["diff-tree", ...options, from, head, "--"];
  const list = (env?: Record<string, string>) => {
    return unlessTooSlow((signal) => {
      return gitExcerpt(directory, args, LARGEST_LISTING_BYTES, { config: DIFF_CONFIG, env, signal });
    });
  };
  // One call does for nearly every diff. It is stopped by a large file or by very many, which have to be told apart.
  const listing = await list(allocatingAtMost(LARGEST_USUAL_ALLOCATION)).catch(async (error) => {
    if (!isOverAllocation(error)) throw error;
    return (await isComparable(directory, from, head)) ? list() : undefined;
  });
  if (!listing) return { files: [], isCut: true };
  const files = parseListing(listing.bytes.toString().split("\0"));
  const isCut = listing.isCut || files.length > MOST_LISTED_FILES;
  return listings.set(key, { files: files.slice(0, MOST_LISTED_FILES), isCut });
}

const STATUSES: Record<string, ChangedFile["status"]> = { A: "added", D: "removed", R: "renamed" };

/** Git prints a raw record for each file and folder, and then the counts of each file in the same order. */
function parseListing(fields: string[]): ChangedFile[] {
  const files: ChangedFile[] = [];
  let position = 0;
  const next = (): string => fields[position++] ?? "";
  const version = (mode = "", sha = ""): FileVersion | null => (mode === "000000" ? null : { mode, sha });

  while (fields[position]?.startsWith(":")) {
    const [oldMode, newMode, oldSha, newSha, code = ""] = next().slice(1).split(" ");
    const status = STATUSES[code.charAt(0)] ?? "modified";
    const oldPath = next();
    const path = status === "renamed" ? next() : oldPath;
    if (isFolderChange(oldMode, newMode)) continue;
    const before = version(oldMode, oldSha);
    const after = version(newMode, newSha);
    files.push({ status, path, oldPath, before, after, additions: 0, deletions: 0, isBinary: false });
  }
  for (const file of files) {
    const [additions, deletions] = next().split("\t");
    if (file.status === "renamed") position += 2;
    file.additions = Number(additions) || 0;
    file.deletions = Number(deletions) || 0;
    file.isBinary = additions === "-";
  }
  return files;
}

export type PatchOptions = { ignoresSpace?: boolean };

export async function loadPatches(
  directory: string,
  commits: { base: string | undefined; head: string },
  files: ChangedFile[],
  options?: PatchOptions,
): Promise<FileDiff[]> {
  const patches = await readPatchesTogether(directory, commits, files.filter(isPlainEdit), options);
  const load = (file: ChangedFile): FileDiff | Promise<FileDiff> => {
    const patch = isPlainEdit(file) && patches.get(`${file.before?.sha}..${file.after?.sha}`);
    return patch ? { ...file, hunks: parseHunks(patch), omitted: null } : loadPatch(directory, file, options);
  };
  const loaded: FileDiff[] = [];
  let room = LARGEST_PAGE_BYTES;
  for (let start = 0; start < files.length; start += PATCHES_AT_ONCE) {
    const batch = files.slice(start, start + PATCHES_AT_ONCE);
    for (const diff of await Promise.all(batch.map(load))) {
      const size = sizeOf(diff);
      loaded.push(size > room ? { ...diff, hunks: [], omitted: "large" } : diff);
      if (size <= room) room -= size;
    }
  }
  return loaded;
}

function isPlainEdit(file: ChangedFile): boolean {
  const isFileInBoth = [file.before, file.after].every((version) => version?.mode.startsWith("100"));
  return isFileInBoth && file.status === "modified" && !file.isBinary && changedLines(file) <= MOST_PATCH_LINES;
}

/** One run of git, which costs more than most patches do. They are keyed by their blobs, and any may be missing. */
async function readPatchesTogether(
  directory: string,
  { base = EMPTY_TREE, head }: { base: string | undefined; head: string },
  files: ChangedFile[],
  options?: PatchOptions,
): Promise<Map<string, string>> {
  const patches = new Map<string, string>();
  const paths = files.slice(0, MOST_READ_TOGETHER).flatMap(({ path }) => (path.length < LONGEST_ARGUMENT ? path : []));
  if (paths.length < 2) return patches;
  const flags = ["-r", "-p", "--full-index", "--no-renames", "--no-ext-diff", ...spaceFlags(options)];
  const args = ["diff-tree", ...flags, "--end-of-options", base, head, "--", ...paths];
  const { bytes, isCut } = await gitExcerpt(directory, args, LARGEST_PAGE_BYTES, { config: DIFF_CONFIG });
  // Only a line feed ends a patch's line, and every line of a file is behind a mark.
  const parts = bytes.toString().split("\ndiff --git ");
  for (const patch of isCut ? parts.slice(0, -1) : parts) {
    const [, blobs] = /\nindex (\w+\.\.\w+)/.exec(patch) ?? [];
    if (blobs && Buffer.byteLength(patch) <= LARGEST_PATCH_BYTES) patches.set(blobs, patch);
  }
  return patches;
}

function spaceFlags(options?: PatchOptions): string[] {
  return options?.ignoresSpace ? ["--ignore-all-space"] : [];
}

function sizeOf({ hunks }: FileDiff): number {
  return hunks.flatMap(({ lines }) => lines).reduce((size, { text }) => size + text.length, 0);
}

/** Compares blobs by id, so that no file name is ever given to git or read back from a patch. */
export async function loadPatch(directory: string, file: ChangedFile, options?: PatchOptions): Promise<FileDiff> {
  const { before, after } = file;
  const without = (omitted: FileDiff["omitted"]): FileDiff => ({ ...file, hunks: [], omitted });
  if (before?.mode === SUBMODULE_MODE || after?.mode === SUBMODULE_MODE) return without("submodule");
  if (before?.sha === after?.sha) return without(null);
  if (file.isBinary) return without("binary");
  if (changedLines(file) > MOST_PATCH_LINES) return without("large");

  const blobs = [before, after].flatMap((version) => version?.sha ?? []);
  const command =
    before && after ? ["diff", "--no-color", "--no-ext-diff", ...spaceFlags(options)] : ["cat-file", "blob"];
  const { bytes, isCut } = await gitExcerpt(directory, [...command, ...blobs], LARGEST_PATCH_BYTES);
  if (isCut) return without("large");
  const patch = before && after ? bytes.toString() : wholeFilePatch(bytes.toString(), after ? "added" : "removed");
  return { ...file, hunks: parseHunks(patch), omitted: null };
}

export function changedLines({ additions, deletions }: ChangedFile): number {
  return additions + deletions;
}

import * as v from "valibot";
import { chunksOf } from "../../common/chunks.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { changedPaths } from "../../git/commits.ts";
import { isTreePath, listTree, type TreeEntry } from "../../git/trees.ts";
import { type FileChange, writeTreeWithAll } from "../../git/write-objects.ts";

export const MOST_FILES = 1000;

// A command line holds only so many.
const PATHS_AT_ONCE = 100;

export const FilePath = v.pipe(v.string(), v.check(isTreePath, "must be a path inside the repository"));

type ChangedFile = { path: string; content: string | null };

export async function changedTree(
  directory: string,
  base: string,
  files: ChangedFile[],
  encoding: "base64" | "utf8",
): Promise<string> {
  const paths = files.map(({ path }) => path);
  const repeated = paths.find((path, index) => paths.indexOf(path) !== index);
  if (repeated) refuse("invalid", `files: ${quote(repeated)} is named twice.`);
  const existing = await filesAt(directory, base, paths);
  const changes = files.map(({ path, content }): FileChange => {
    const mode = existing.get(path)?.mode;
    if (content !== null) return { path, mode: mode ?? "100644", content: Buffer.from(content, encoding) };
    return mode ? { path, mode } : refuse("invalid", `files: there is no file ${quote(path)} to delete.`);
  });

  const tree = await writeTreeWithAll(directory, base, changes);
  const written = await filesAt(directory, tree, paths);
  const leftOut = changes.find(({ path, content }) => content && !written.has(path));
  if (leftOut) refuse("invalid", `files: there cannot be a file at ${quote(leftOut.path)}.`);
  const changed = (await changedPaths(directory, base, tree)) ?? refuse("too_large", "files: they replace too much.");
  const displaced = changed.find((path) => !paths.includes(path));
  return displaced ? refuse("invalid", `files: ${quote(displaced)} is in the way. Delete it as well.`) : tree;
}

async function filesAt(directory: string, tree: string, paths: string[]): Promise<Map<string, TreeEntry>> {
  const entries: TreeEntry[] = [];
  for (const chunk of chunksOf(paths, PATHS_AT_ONCE)) {
    entries.push(...(await listTree(directory, tree, chunk)));
  }
  return new Map(entries.filter(({ type }) => type === "blob").map((entry) => [entry.path, entry]));
}

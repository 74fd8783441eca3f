// A tree with some of its paths changed. Only the folders on those paths are read and written.
import { refuse } from "../common/refusal.ts";
import { count, quote } from "../common/words.ts";
import { EMPTY_TREE } from "./commits.ts";
import { git, gitExcerpt } from "./spawn.ts";
import { DURABLE } from "./update-refs.ts";

export const TYPE_OF_MODE = {
  "100644": "blob",
  "100755": "blob",
  "120000": "blob",
  "040000": "tree",
  "160000": "commit",
} as const;

/** Without `sha`, what is at the path is removed. */
export type TreeEdit = { path: string; mode: keyof typeof TYPE_OF_MODE; sha?: string };

/** Each costs two runs of git. */
const MOST_FOLDERS = 2000;
// As for a push: git reads a folder's list whole. `ls-tree` prints about 25 bytes more for each entry than is stored.
const LARGEST_FOLDER_BYTES = 10_000_000;
const LARGEST_LISTING_BYTES = 2 * LARGEST_FOLDER_BYTES;
const ENTRY_BYTES = 28;

type Step = TreeEdit & { names: string[] };

export function requireFewFolders(paths: string[]): void {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) folders.add(path.slice(0, end));
    if (folders.size > MOST_FOLDERS) {
      refuse(
        "too_large",
        `tree: is over the limit of ${count(MOST_FOLDERS, "folder")}. Send it in parts, with base_tree.`,
      );
    }
  }
}

/** The objects that the edits name have to exist. Of two edits to one path, the later wins. */
export function editTree(directory: string, base: string | undefined, edits: TreeEdit[]): Promise<string> {
  // A name need not be UTF-8, so names are handled as bytes, one to a character.
  const steps = edits.map((edit) => ({ ...edit, names: Buffer.from(edit.path).toString("latin1").split("/") }));
  return editFolder(directory, base, steps, 0);
}

async function editFolder(directory: string, base: string | undefined, steps: Step[], depth: number): Promise<string> {
  const entries = await readFolder(directory, base);
  for (const [name, own] of Map.groupBy(steps, ({ names }) => names[depth] ?? "")) {
    const last = own.findLastIndex(({ names }) => names.length === depth + 1);
    const [replacement, inside] = [own[last], own.slice(last + 1)];
    if (replacement?.sha) entries.set(name, `${replacement.mode} ${TYPE_OF_MODE[replacement.mode]} ${replacement.sha}`);
    else if (replacement && !entries.delete(name) && last === 0) {
      refuse("invalid", `tree: there is no ${quote(replacement.path)} to delete.`);
    }
    if (inside.length === 0) continue;
    const [, type, sha] = entries.get(name)?.split(" ") ?? [];
    const folder = await editFolder(directory, type === "tree" ? sha : undefined, inside, depth + 1);
    if (folder === EMPTY_TREE) entries.delete(name);
    else entries.set(name, `040000 tree ${folder}`);
  }
  return writeFolder(directory, entries);
}

/** By name, each entry's mode, type and id. */
async function readFolder(directory: string, sha: string | undefined): Promise<Map<string, string>> {
  if (!sha) return new Map();
  const { bytes, isCut } = await gitExcerpt(directory, ["ls-tree", "-z", sha], LARGEST_LISTING_BYTES);
  if (isCut) refuseLargeFolder();
  return new Map(
    Array.from(bytes.toString("latin1").matchAll(/([^\t]+)\t([^\0]+)\0/g), ([, entry = "", name = ""]) => [
      name,
      entry,
    ]),
  );
}

async function writeFolder(directory: string, entries: Map<string, string>): Promise<string> {
  if (entries.keys().reduce((bytes, name) => bytes + name.length + ENTRY_BYTES, 0) >= LARGEST_FOLDER_BYTES)
    refuseLargeFolder();
  const input = Buffer.from(Array.from(entries, ([name, entry]) => `${entry}\t${name}\0`).join(""), "latin1");
  return (await git(directory, ["mktree", "-z"], { input, config: DURABLE })).trim();
}

function refuseLargeFolder(): never {
  return refuse("too_large", "tree: one folder's list of files is over the limit of 10 MB.");
}

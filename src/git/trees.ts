import { git, gitBytes } from "./spawn.ts";

export type TreeEntry = { mode: string; type: "blob" | "tree" | "commit"; sha: string; size: number; path: string };

const ENTRY = /^(\d+) (\w+) (\w+) +(\S+)\t(.*)$/s;

/** The entries at the given paths of a commit. A path that ends in a slash lists that folder. */
export async function listTree(directory: string, commit: string, paths: string[]): Promise<TreeEntry[]> {
  const output = await git(directory, ["ls-tree", "-z", "--long", "--end-of-options", commit, ...paths]);
  return output
    .split("\0")
    .filter(Boolean)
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

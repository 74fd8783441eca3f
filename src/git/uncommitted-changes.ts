// What has been done to the tracked files of a checkout since its commit.
import { isUtf8 } from "node:buffer";
import { type Hunk, parseHunks } from "./hunks.ts";
import { userEnv } from "./snapshot.ts";
import { git, gitBytes } from "./spawn.ts";

const DIFF = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-relative"];
const RAW_RECORD = /:(\d+) (\d+) \w+ \w+ \w+\0([^\0]+)\0/g;

/** `isEdit` is false for a file that was added, deleted or given another mode, and for a link or a submodule. */
export type UncommittedFile = { path: string; isEdit: boolean };

/** Under the given paths of the current folder, or in the whole checkout. */
export async function listUncommitted(paths: string[]): Promise<UncommittedFile[]> {
  const args = [...DIFF, "--raw", "-z", "--ignore-submodules=dirty", "HEAD", "--", ...paths];
  const listing = await git(".", args, { env: userEnv() });
  return Array.from(listing.matchAll(RAW_RECORD), ([, before = "", after, path = ""]) => {
    return { path, isEdit: before === after && before.startsWith("100") };
  });
}

/** With one line of context. There are none for a binary file, or if the changed lines are not UTF-8. */
export async function uncommittedHunks(root: string, path: string): Promise<Hunk[]> {
  const args = [...DIFF, "--unified=1", "--inter-hunk-context=0", "HEAD", "--", path];
  const patch = await gitBytes(root, args, { env: userEnv(), config: { "diff.suppressBlankEmpty": "false" } });
  return isUtf8(patch) ? parseHunks(patch.toString()) : [];
}

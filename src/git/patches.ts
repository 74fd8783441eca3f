// A change as text that git can apply, streamed.
import { refuse } from "../common/refusal.ts";
import { EMPTY_TREE, listCommits } from "./commits.ts";
import { streamGit } from "./spawn.ts";
import { isComparable } from "./tree-limits.ts";

const MOST_PATCHES = 250;

async function requireComparable(directory: string, base: string, head: string): Promise<void> {
  if (await isComparable(directory, base, head)) return;
  refuse("too_large", "This is over the limit of about 200,000 changed files. Use a clone.");
}

/** For `git apply`. */
export async function streamDiff(directory: string, base: string, head: string): Promise<ReadableStream<Uint8Array>> {
  await requireComparable(directory, base, head);
  return streamGit(directory, ["diff-tree", "-r", "--patch", "--find-renames", "--end-of-options", base, head]);
}

/** For `git am`: a mail for each commit that `head` has and all of `others` lack, less the merges. */
export async function streamPatches(
  directory: string,
  others: string[],
  head: string,
): Promise<ReadableStream<Uint8Array>> {
  const commits = await listCommits(directory, { from: head, not: others, limit: MOST_PATCHES + 1 });
  if (commits.length > MOST_PATCHES) {
    refuse("too_large", `This is over the limit of ${MOST_PATCHES} commits. Take the diff instead, or use a clone.`);
  }
  for (const { sha, parents } of commits) {
    if (parents.length < 2) await requireComparable(directory, parents[0] ?? EMPTY_TREE, sha);
  }
  const range = [head, ...others.map((sha) => `^${sha}`)];
  return streamGit(directory, ["format-patch", "--stdout", "--no-signature", "--end-of-options", ...range]);
}

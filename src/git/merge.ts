// Merging in a bare repository. Everything here writes objects and moves no ref.
import { type Commit, EMPTY_TREE, mergeBase, type Person } from "./commits.ts";
import { GitError, git, tryGit } from "./spawn.ts";
import { isComparable, unlessTooSlow } from "./tree-limits.ts";
import { DURABLE } from "./update-refs.ts";

/** With conflicts, the tree has markers in it and is of no use. */
export type MergedTree = { tree: string; conflicts: string[] };

/** Stands in the place of a conflict's path, for a merge that was not tried. */
export const TOO_LARGE_TO_MERGE = "(over the limit of about 200,000 changed files, or of 30 seconds)";

const OVER_THE_LIMIT: MergedTree = { tree: EMPTY_TREE, conflicts: [TOO_LARGE_TO_MERGE] };

export async function mergeTrees(directory: string, ours: string, theirs: string): Promise<MergedTree> {
  const base = (await mergeBase(directory, ours, theirs)) ?? EMPTY_TREE;
  for (const side of [theirs, ours]) {
    if (side !== base && !(await isComparable(directory, base, side))) return OVER_THE_LIMIT;
  }
  return (await unlessTooSlow((signal) => writeMerge(directory, ours, theirs, signal))) ?? OVER_THE_LIMIT;
}

async function writeMerge(directory: string, ours: string, theirs: string, signal: AbortSignal): Promise<MergedTree> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", "--allow-unrelated-histories"];
  const { status, stdout, stderr } = await tryGit(directory, [...args, ours, theirs], { config: DURABLE, signal });
  const [tree, ...paths] = stdout.toString().split("\0").filter(Boolean);
  if (!tree || status > 1) throw new GitError(`git merge-tree failed: ${stderr.trim()}`);
  // Some conflicts, such as a folder renamed two ways, are in no one file.
  return { tree, conflicts: status === 1 && paths.length === 0 ? ["(renamed folders)"] : paths };
}

export type NewCommit = Omit<Commit, "sha">;

export async function writeCommit(directory: string, commit: NewCommit): Promise<string> {
  const { tree, parents, message, author, committer } = commit;
  const env = { ...identity("AUTHOR", author), ...identity("COMMITTER", committer) };
  const args = ["commit-tree", ...parents.flatMap((parent) => ["-p", parent]), tree];
  const input = `${message.replaceAll("\0", "").trimEnd()}\n`;
  return (await git(directory, args, { env, input, config: DURABLE })).trim();
}

function identity(role: "AUTHOR" | "COMMITTER", { name, email, date }: Person): Record<string, string> {
  return { [`GIT_${role}_NAME`]: name || "unknown", [`GIT_${role}_EMAIL`]: email, [`GIT_${role}_DATE`]: date };
}

/** The tree that comes of applying one commit's change to another tree, as a cherry-pick does. */
export async function applyCommit(directory: string, commit: Commit, tree: string): Promise<MergedTree> {
  // Before 2.40 merge-tree cannot be told the merge base. A sibling of the commit makes it choose their parent.
  const sibling = await writeCommit(directory, { ...commit, tree, message: "Sibling" });
  return mergeTrees(directory, sibling, commit.sha);
}

/** What `head` has and all of `others` lack, parents before children, less the merges. */
export async function commitsToReplay(directory: string, others: string[], head: string): Promise<string[]> {
  const range = [head, ...others.map((sha) => `^${sha}`)];
  const args = ["rev-list", "--reverse", "--topo-order", "--no-merges", "--end-of-options", ...range];
  return (await git(directory, args)).split("\n").filter(Boolean);
}

export type ChangeSize = { commits: number; changedFiles: number; additions: number; deletions: number };

/** A change that is too large to compare counts no files and no lines. Commits that `others` have do not count. */
export async function measureChange(
  directory: string,
  forkPoint: string,
  head: string,
  others: string[] = [],
): Promise<ChangeSize> {
  const range = [head, ...[forkPoint, ...others].map((sha) => `^${sha}`)];
  const [commits, totals = ""] = await Promise.all([
    git(directory, ["rev-list", "--count", "--end-of-options", ...range]),
    summariseDiff(directory, forkPoint, head),
  ]);
  const total = (word: string): number => Number(new RegExp(`(\\d+) ${word}`).exec(totals)?.[1] ?? 0);
  return {
    commits: Number(commits),
    changedFiles: total("file"),
    additions: total("insertion"),
    deletions: total("deletion"),
  };
}

async function summariseDiff(directory: string, base: string, head: string): Promise<string | undefined> {
  if (!(await isComparable(directory, base, head))) return undefined;
  const args = ["diff-tree", "-r", "-M", "--shortstat", "--end-of-options", base, head];
  return unlessTooSlow((signal) => git(directory, args, { signal }));
}

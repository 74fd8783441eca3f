import { Recent } from "../common/recent.ts";
import { GitError, git, gitExcerpt, gitRecords, tryGit } from "./spawn.ts";

export type Person = { name: string; email: string; date: string };
export type Commit = {
  sha: string;
  tree: string;
  parents: string[];
  author: Person;
  committer: Person;
  message: string;
};

const FIELDS = ["%H", "%T", "%P", "%an", "%ae", "%aI", "%cn", "%ce", "%cI", "%B"];

// A message may be any size, and a push reads a thousand.
const LONGEST_RECORD = 64 * 1024;
const LARGEST_PATH_LISTING = 16 * 1024 * 1024;

export type CommitRange = { from: string; not?: string[]; limit: number; skip?: number; path?: string };

/** Newest first. */
export async function listCommits(directory: string, range: CommitRange): Promise<Commit[]> {
  const { from, not = [], limit, skip = 0, path } = range;
  const args = ["log", "-z", `--format=${FIELDS.join("%n")}`, `--max-count=${limit}`, `--skip=${skip}`];
  // On standard input, because a repository can have more branches than a command line holds.
  const input = `${[from, ...not.map((sha) => `^${sha}`)].join("\n")}\n`;
  const selection = ["--ignore-missing", "--stdin", "--", ...(path ? [path] : [])];
  const records = await gitRecords(directory, [...args, ...selection], LONGEST_RECORD, { input });
  return records.filter(Boolean).map(parseCommit);
}

export async function readCommit(directory: string, sha: string): Promise<Commit | undefined> {
  return (await listCommits(directory, { from: sha, limit: 1 }))[0];
}

function parseCommit(record: string): Commit {
  const [sha = "", tree = "", parents = "", ...rest] = record.split("\n");
  const person = ([name = "", email = "", date = ""]: string[]): Person => ({ name, email, date });
  return {
    sha,
    tree,
    parents: parents.split(" ").filter(Boolean),
    author: person(rest.slice(0, 3)),
    committer: person(rest.slice(3, 6)),
    message: rest.slice(6).join("\n").trimEnd(),
  };
}

export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

/** Finding that out takes git a second or more, and a pull request asks several times. */
const tooLarge = new Recent<string, true>(100);

/** The paths that differ between two commits, unless they are too many to list. A renamed file counts under both names. */
export async function changedPaths(
  directory: string,
  base: string | undefined,
  head: string,
): Promise<string[] | undefined> {
  const args = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--end-of-options", base ?? EMPTY_TREE, head];
  // A tiny tree can name billions of files, and git queues them all before it prints one. This stops it near 300,000.
  const env = { GIT_ALLOC_LIMIT: "3m" };
  if (tooLarge.find(`${base} ${head}`)) return undefined;
  try {
    const { bytes, isCut } = await gitExcerpt(directory, args, LARGEST_PATH_LISTING, { env });
    return isCut ? undefined : bytes.toString().split("\0").filter(Boolean);
  } catch (error) {
    if (!(error instanceof GitError && error.message.includes("over limit"))) throw error;
    tooLarge.set(`${base} ${head}`, true);
    return undefined;
  }
}

/** Where two lines of history parted. Undefined if they share no commit. */
export async function mergeBase(directory: string, one: string, other: string): Promise<string | undefined> {
  const { status, stdout } = await tryGit(directory, ["merge-base", "--end-of-options", one, other]);
  return status === 0 ? stdout.toString().trim() : undefined;
}

/** How many commits `head` has that `base` lacks, and the other way round. */
export async function countDivergence(
  directory: string,
  base: string,
  head: string,
): Promise<{ ahead: number; behind: number }> {
  const counts = await git(directory, ["rev-list", "--left-right", "--count", "--end-of-options", `${base}...${head}`]);
  const [behind = 0, ahead = 0] = counts.trim().split("\t").map(Number);
  return { ahead, behind };
}

import { LruCache } from "../common/lru-cache.ts";
import { refuse } from "../common/refusal.ts";
import { MIB } from "../common/sizes.ts";
import { duration, SECOND } from "../common/time.ts";
import { isSha, MOST_SKIPPED } from "./refs.ts";
import { git, gitRecords, tryGit } from "./spawn.ts";
import { LONGEST_WALK, pathsBetween, unlessTooSlow } from "./tree-limits.ts";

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

// A message may be megabytes long, and a push reads a thousand.
const LONGEST_RECORD = 64 * 1024;
const ENTRY_BYTES = 1000;

/** With a `path`, `from` and `not` are commits' ids. The times are the committer's, and `author` is a whole name or mail address. */
export type CommitFilter = {
  from: string;
  not?: string[];
  path?: string;
  since?: number;
  until?: number;
  author?: string;
  committer?: string;
  /** The message has each of them, in any case. */
  words?: string[];
};
export type CommitRange = CommitFilter & { limit: number; skip?: number };

function asLiteral(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function selectionOf({ from, not = [], path, since, until, author, committer, words = [] }: CommitFilter): {
  selection: string[];
  input: string;
} {
  const date = (time: number): string => `@${Math.max(Math.floor(time / SECOND), 0)} +0000`;
  const limits = [];
  if (since !== undefined) limits.push(`--since=${date(since)}`);
  if (until !== undefined) limits.push(`--until=${date(until)}`);
  for (const [role, person] of Object.entries({ author, committer })) {
    const literal = person && asLiteral(person);
    if (literal !== undefined) limits.push("--extended-regexp", `--${role}=^${literal} <|<${literal}>$`);
  }
  if (words.length > 0) {
    limits.push(
      "--extended-regexp",
      "--regexp-ignore-case",
      "--all-match",
      ...words.map((word) => `--grep=${asLiteral(word)}`),
    );
  }
  return {
    selection: [...limits, "--ignore-missing", "--stdin", "--", ...(path ? [path] : [])],
    // On standard input, because a repository can have more branches than a command line holds.
    input: `${[from, ...not.map((sha) => `^${sha}`)].join("\n")}\n`,
  };
}

/** Undefined if that takes too long. */
export function countCommits(directory: string, filter: CommitFilter): Promise<number | undefined> {
  const { selection, input } = selectionOf(filter);
  return unlessTooSlow(async (signal) =>
    Number(await git(directory, ["rev-list", "--count", ...selection], { input, signal })),
  );
}

/** Finding the last change to a file that is long unchanged walks the whole history, and its page asks every time. */
const pathHistories = new LruCache<string, string[]>(4 * MIB, (records) => {
  return records.reduce((sum, { length }) => sum + length, ENTRY_BYTES);
});

/** Newest first. */
export async function listCommits(directory: string, range: CommitRange): Promise<Commit[]> {
  const { limit, skip = 0, path } = range;
  const counts = [`--max-count=${limit}`, `--skip=${Math.min(skip, MOST_SKIPPED)}`];
  const args = ["log", "-z", "--no-use-mailmap", `--format=${FIELDS.join("%n")}`, ...counts];
  const { selection, input } = selectionOf(range);
  const read = (signal?: AbortSignal): Promise<string[]> => {
    return gitRecords(directory, [...args, ...selection], LONGEST_RECORD, { input, signal });
  };
  // With a path, git compares each commit's tree with its parent's, and with words it may read every message.
  // The top folder's page asks for its latest commit each time.
  const isLatest = limit <= 2 && isSha(range.from) && !range.not;
  const key = (path || range.words?.length || isLatest) && JSON.stringify([directory, counts, selection, input]);
  const records = key ? (pathHistories.find(key) ?? (await unlessTooSlow(read))) : await read();
  if (!records) refuse("too_large", `This history took over the limit of ${duration(LONGEST_WALK)}. Use a clone.`);
  if (key) pathHistories.set(key, records);
  return records.filter(Boolean).map(parseCommit);
}

export async function readCommit(directory: string, sha: string): Promise<Commit | undefined> {
  return (await listCommits(directory, { from: sha, limit: 1 }))[0];
}

/** In the order given. */
export async function readCommits(directory: string, shas: string[]): Promise<Commit[]> {
  return (await describeEach(directory, shas, FIELDS, LONGEST_RECORD)).map(parseCommit);
}

/** What a listing shows of a commit. The date is the committer's. */
export type Headline = { sha: string; date: string; author: string; subject: string };

const LONGEST_HEADLINE = 400;

export async function readHeadlines(directory: string, shas: string[]): Promise<Map<string, Headline>> {
  const records = await describeEach(directory, shas, ["%H", "%cI", "%an", "%B"], LONGEST_HEADLINE);
  return new Map(
    records.map((record) => {
      const [sha = "", date = "", author = "", subject = ""] = record.split("\n");
      return [sha, { sha, date, author, subject }];
    }),
  );
}

async function describeEach(directory: string, shas: string[], fields: string[], longest: number): Promise<string[]> {
  if (shas.length === 0) return [];
  const args = [
    "log",
    "-z",
    "--no-use-mailmap",
    `--format=${fields.join("%n")}`,
    "--no-walk=unsorted",
    "--ignore-missing",
    "--stdin",
  ];
  return gitRecords(directory, args, longest, { input: `${[...new Set(shas)].join("\n")}\n` });
}

/** The parents of each of the latest commits of a history. */
export async function readAncestry(directory: string, from: string, limit: number): Promise<Map<string, string[]>> {
  const listing = await git(directory, ["rev-list", "--parents", `--max-count=${limit}`, "--end-of-options", from]);
  const lines = listing.trim().split("\n");
  return new Map(lines.map((line) => line.split(" ")).map(([sha = "", ...parents]) => [sha, parents]));
}

/** The commit, and those that its branch was at before it. */
export async function listFirstParents(directory: string, from: string, limit: number): Promise<string[]> {
  const listing = await git(directory, [
    "rev-list",
    "--first-parent",
    `--max-count=${limit}`,
    "--end-of-options",
    from,
  ]);
  return listing.trim().split("\n");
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

/** Undefined if they are too many to list. Without a base, every file of `head` has changed. */
export function changedPaths(directory: string, base: string | undefined, head: string): Promise<string[] | undefined> {
  return pathsBetween(directory, base ?? EMPTY_TREE, head);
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

// A job can run any file of its workspace, through an import, a loop or a test runner. So all of them are searched.
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { git } from "../../git/spawn.ts";
import { LONGEST_WALK } from "../../git/tree-limits.ts";
import { listTree, readBlobs } from "../../git/trees.ts";
import { MENTION_HINTS } from "./mentions.ts";

const MOST_FILES = 1000;
const MOST_BYTES = 32 * MIB;
const NO_MATCH = 1;

/** Prose, and other people's code. A top folder such as `.github` holds scripts, which count where a command names them. */
const NOT_SEARCHED = [
  ".*/**",
  "**/node_modules/**",
  "**/vendor/**",
  "**/*.md",
  "**/*.mdx",
  "**/*.rst",
  "**/*.adoc",
  "**/*.txt",
];

export type SweptFile = { path: string; text: string };

/** The files that may read something of a run. `pathspecs` narrow the search. */
export async function sweepFiles(directory: string, commit: string, pathspecs: string[] = []): Promise<SweptFile[]> {
  const excluded = NOT_SEARCHED.map((glob) => `:(glob,exclude)${glob}`);
  const args = ["grep", "-z", "-I", "--files-with-matches", "--extended-regexp", "-f", "-", commit, "--"];
  const listing = await git(directory, [...args, ...pathspecs, ...excluded], {
    input: `${MENTION_HINTS.join("\n")}\n`,
    env: { GIT_LITERAL_PATHSPECS: "0", LC_ALL: "C" },
    signal: AbortSignal.timeout(LONGEST_WALK),
    goodStatus: NO_MATCH,
  });
  const paths = listing.split("\0").flatMap((name) => name.slice(commit.length + 1) || []);
  if (paths.length === 0) return [];
  const entries = paths.length <= MOST_FILES ? await listTree(directory, commit, paths) : undefined;
  if (!entries || entries.reduce((sum, { size }) => sum + size, 0) > MOST_BYTES) {
    refuse("too_large", "Too many of its files mention git or the run's variables. Narrow it with reuse.paths.");
  }
  const blobs = await readBlobs(directory, entries);
  return entries.map(({ path }, index) => ({ path, text: String(blobs[index]) }));
}

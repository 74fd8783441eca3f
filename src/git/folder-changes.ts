// The files under a few folders, across commits and branches.
import { git, gitExcerpt } from "./spawn.ts";

export type FileVersion = { path: string; sha: string };

const LARGEST_LOG = 1024 * 1024;
const RAW_RECORD = /:[^\0]* ([0-9a-f]{40}) [A-Z]+\0([^\0]*)\0/g;

/** One commit for each different state of the folders. */
export async function distinctByFolders(directory: string, commits: string[], folders: string[]): Promise<string[]> {
  const input = commits.flatMap((commit) => folders.map((folder) => `${commit}:${folder}\n`)).join("");
  const lines = (await git(directory, ["cat-file", "--batch-check=%(objectname)"], { input })).split("\n");
  const trees = lines.map((line) => (line.endsWith(" missing") ? "" : line));
  const stateOf = (index: number): string => trees.slice(index * folders.length, (index + 1) * folders.length).join();
  return [...new Map(commits.map((commit, index) => [stateOf(index), commit])).values()];
}

/**
 * The files that were written under the folders by the commits that `tip` has and none of `known` has. Undefined if
 * there are too many to list.
 */
export async function versionsWritten(
  directory: string,
  tip: string,
  known: string[],
  folders: string[],
): Promise<FileVersion[] | undefined> {
  // With -c a merge lists only what it has from none of its parents.
  const format = ["--format=", "--raw", "-c", "-z", "--no-abbrev", "--no-renames", "--root", "--full-history"];
  const input = [tip, ...known.map((sha) => `^${sha}`), ""].join("\n");
  const args = ["log", ...format, "--stdin", "--", ...folders];
  const { bytes, isCut } = await gitExcerpt(directory, args, LARGEST_LOG, { input });
  if (isCut) return undefined;
  const versions = Array.from(bytes.toString().matchAll(RAW_RECORD), ([, sha = "", path = ""]) => ({ path, sha }));
  return versions.filter(({ sha }) => /[^0]/.test(sha));
}

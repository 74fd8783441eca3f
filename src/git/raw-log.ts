// A history as git walks it, with what each commit changed. The reader stops git by leaving its loop.
import { BOUNDED_MEMORY } from "./heavy-reads.ts";
import { streamRecords } from "./spawn.ts";
import { LONGEST_PATH } from "./trees.ts";

/** `statuses` has git's letter for each parent, such as `A` where that parent lacks the path. */
export type PathChange = { commit: string; parents: string[]; path: string; object: string; statuses: string };

export type Walk = { from: string[]; not?: string[]; path: string; signal: AbortSignal };

// With -c a merge lists what differs from all of its parents. With -t folders are listed too.
const RAW_LOG = ["log", "-z", "--format=%H %P", "--raw", "-c", "-t", "--no-abbrev", "--no-renames"];
// This leaves nothing out. With any filter, git compares a merge in a way that the limit on its memory holds for.
const EVERY_CHANGE = "--diff-filter=ADMT";

/** The changes at or under a path, newest first. */
export async function* walkChanges(
  directory: string,
  { from, not = [], path, signal }: Walk,
): AsyncIterable<PathChange> {
  const args = [...RAW_LOG, EVERY_CHANGE, "--stdin", "--", ...(path ? [path] : [])];
  const input = `${[...from, ...not.map((sha) => `^${sha}`)].join("\n")}\n`;
  const options = { end: "\0", longest: 4 * LONGEST_PATH, input, signal, env: BOUNDED_MEMORY };
  let commit = "";
  let parents: string[] = [];
  let change: string[] | undefined;
  for await (const record of streamRecords(directory, args, options)) {
    if (change) {
      const [object = "", statuses = ""] = change.slice(-2);
      yield { commit, parents, path: record.toString(), object, statuses };
      change = undefined;
      continue;
    }
    const text = record.toString().trim();
    if (text.startsWith(":")) change = text.split(" ");
    else if (text) [commit = "", ...parents] = text.split(" ");
  }
}

// A file's commits under all of its names. `git log --follow` loses its way with --skip, and takes a copy for a rename.
import { refuse } from "../common/refusal.ts";
import { duration } from "../common/time.ts";
import { BOUNDED_MEMORY, type GitReader, heavyReads } from "./heavy-reads.ts";
import { type PathChange, type Walk, walkChanges } from "./raw-log.ts";
import { git } from "./spawn.ts";
import { isComparable, LONGEST_WALK, unlessOverAllocation, unlessTooSlow } from "./tree-limits.ts";

/** `path` is the file's name in that commit. */
export type FileVersion = { sha: string; path: string; renamedFrom?: string };

type HistoryRange = { from: string; path: string; skip: number; limit: number };

const MOST_RENAME_CANDIDATES = 1000;
const RENAME = /R\d+\0([^\0]+)\0([^\0]+)\0/g;

/** Newest first. */
export async function followFile({ directory, caller }: GitReader, range: HistoryRange): Promise<FileVersion[]> {
  const read = async (signal: AbortSignal): Promise<FileVersion[]> => {
    const page: FileVersion[] = [];
    let passed = 0;
    for await (const version of versionsOf(directory, { from: [range.from], path: range.path, signal }, new Set())) {
      if (++passed > range.skip) page.push(version);
      if (page.length === range.limit) break;
    }
    return page;
  };
  const page = await heavyReads.run(caller, () => unlessTooSlow(read)).catch(unlessOverAllocation);
  return (
    page ??
    refuse("too_large", `This history is over the limit of ${duration(LONGEST_WALK)} or of memory. Use a clone.`)
  );
}

async function* versionsOf(directory: string, walk: Walk, seen: Set<string>): AsyncIterable<FileVersion> {
  const { path, signal } = walk;
  // A branch that was merged after the rename may have changed the file under its old name.
  const linesWithoutIt: string[] = [];
  const isNew = ({ commit, parents, statuses, path: changed }: PathChange): boolean => {
    if (changed !== path || seen.has(commit)) return false;
    seen.add(commit);
    if (/[^A]/.test(statuses)) linesWithoutIt.push(...parents.filter((_, index) => statuses[index] === "A"));
    return true;
  };

  let rename: { sha: string; parent: string; renamedFrom: string } | undefined;
  for await (const change of walkChanges(directory, walk)) {
    if (!isNew(change)) continue;
    const {
      commit: sha,
      parents: [parent],
    } = change;
    const renamedFrom = await formerName(directory, change, signal);
    if (parent && renamedFrom) {
      rename = { sha, parent, renamedFrom };
      break;
    }
    yield { sha, path };
  }
  if (!rename) return;

  // Git walks by date, so a wrong clock or a tie can put a later change behind the rename.
  for await (const change of walkChanges(directory, { ...walk, not: [rename.parent] })) {
    if (isNew(change)) yield { sha: change.commit, path };
  }
  yield { sha: rename.sha, path, renamedFrom: rename.renamedFrom };
  yield* versionsOf(directory, { from: [rename.parent, ...linesWithoutIt], path: rename.renamedFrom, signal }, seen);
}

async function formerName(directory: string, change: PathChange, signal: AbortSignal): Promise<string | undefined> {
  const {
    commit,
    parents: [parent],
    path,
    statuses,
  } = change;
  if (!parent || /[^A]/.test(statuses) || !(await isComparable(directory, parent, commit))) return undefined;
  const args = ["diff-tree", "-r", "-z", "-M", `-l${MOST_RENAME_CANDIDATES}`, "--name-status", "--diff-filter=R"];
  const renames = await git(directory, [...args, parent, commit], { signal, env: BOUNDED_MEMORY }).catch(
    unlessOverAllocation,
  );
  return renames?.matchAll(RENAME).find(([, , to]) => to === path)?.[1];
}

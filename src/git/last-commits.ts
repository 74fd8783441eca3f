// The commit that last changed each entry of a folder, from one walk of its history.
import { LruCache } from "../common/lru-cache.ts";
import { MIB } from "../common/sizes.ts";
import { type Headline, readHeadlines } from "./commits.ts";
import { folderWalks, type GitReader } from "./heavy-reads.ts";
import { walkChanges } from "./raw-log.ts";
import { tryGit } from "./spawn.ts";
import { unlessOverAllocation, unlessTooSlow } from "./tree-limits.ts";
import { listFolder, type TreeEntry } from "./trees.ts";

/** `entries` lacks those that the walk did not reach within its limits. `object` is the id of the file or folder. */
export type LastCommits = { entries: { path: string; object: string; commit: Headline }[]; isCut: boolean };

const ENTRY_BYTES = 400;
const MOST_STARTING_POINTS = 4;

// A commit's history cannot change, so no answer goes stale.
const answers = new LruCache<string, LastCommits>(16 * MIB, ({ entries }) => {
  return entries.reduce((sum, { path }) => sum + ENTRY_BYTES + path.length, ENTRY_BYTES);
});
const underWay = new Map<string, Promise<LastCommits>>();
/** For each folder, the latest commits with an answer. After a push, only what came since one of them is walked. */
const startingPoints = new LruCache<string, string[]>(10_000);

function keyOf(directory: string, folder: TreeEntry, commit = ""): string {
  return `${directory}\0${folder.path}\0${commit}`;
}

export async function lastCommitsIn(
  { directory, caller }: GitReader,
  commit: string,
  folder: TreeEntry,
): Promise<LastCommits> {
  const key = keyOf(directory, folder, commit);
  const known = answers.find(key);
  if (known) return answers.set(key, known);
  const work = async (): Promise<LastCommits> => answers.set(key, await walkFolder(directory, commit, folder));
  const answer = underWay.get(key) ?? folderWalks.run(caller, work).finally(() => underWay.delete(key));
  underWay.set(key, answer);
  return answer;
}

async function walkFolder(directory: string, commit: string, folder: TreeEntry): Promise<LastCommits> {
  const { entries } = await listFolder(directory, folder);
  const unknown = new Map(entries.map(({ path, sha }) => [path, sha]));
  const found = new Map<string, string>();
  const settle = (path: string, object: string, changedBy: string): void => {
    // A change that left the entry other than it is now was dropped by a merge.
    if (unknown.get(path) === object && unknown.delete(path)) found.set(path, changedBy);
  };
  const walk = async (signal: AbortSignal, not?: string[]): Promise<void> => {
    for await (const change of walkChanges(directory, { from: [commit], not, path: folder.path, signal })) {
      settle(change.path, change.object, change.commit);
      if (unknown.size === 0) break;
    }
  };
  await unlessTooSlow(async (signal) => {
    const earlier = await answerOfAncestor(directory, commit, folder, signal);
    if (earlier) await walk(signal, [earlier.commit]);
    for (const { path, object, commit: changedBy } of earlier?.entries ?? []) settle(path, object, changedBy.sha);
    if (unknown.size > 0) await walk(signal);
  }).catch(unlessOverAllocation);

  const headlines = await readHeadlines(directory, [...found.values()]);
  const answered = entries.flatMap(({ path, sha: object }) => {
    const headline = headlines.get(found.get(path) ?? "");
    return headline ? [{ path, object, commit: headline }] : [];
  });
  const others = startingPoints.find(keyOf(directory, folder)) ?? [];
  startingPoints.set(keyOf(directory, folder), [commit, ...others].slice(0, MOST_STARTING_POINTS));
  return { entries: answered, isCut: unknown.size > 0 };
}

async function answerOfAncestor(
  directory: string,
  commit: string,
  folder: TreeEntry,
  signal: AbortSignal,
): Promise<(LastCommits & { commit: string }) | undefined> {
  for (const candidate of startingPoints.find(keyOf(directory, folder)) ?? []) {
    const answer = answers.find(keyOf(directory, folder, candidate));
    if (!answer) continue;
    const { status } = await tryGit(directory, ["merge-base", "--is-ancestor", candidate, commit], { signal });
    if (status === 0) return { ...answer, commit: candidate };
  }
  return undefined;
}

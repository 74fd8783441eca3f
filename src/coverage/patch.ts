// The coverage of the lines that a change adds or alters.

import { chunksOf } from "../common/chunks.ts";
import { LruCache } from "../common/lru-cache.ts";
import { Pacer } from "../common/pacing.ts";
import { gitDirectory, type Repository } from "../forge/repositories.ts";
import { type ChangedFile, type FileDiff, listChanges, loadPatch, loadPatches } from "../git/diff.ts";
import type { App } from "../store/app.ts";
import {
  extendRanges,
  type FileCoverage,
  type LineRange,
  type LinesByState,
  linesByState,
  sumTotals,
  type Totals,
} from "./lines.ts";
import { asNumberedIn, type MergedCoverage } from "./merged.ts";

const FILES_AT_ONCE = 100;

export type PatchFile = LinesByState & { path: string };

/** `files` are those with a measured line among the changed ones. */
export type PatchCoverage = { totals: Totals; files: PatchFile[]; isComplete: boolean };

export type Commits = { base: string | undefined; head: string };

const remembered = new LruCache<string, PatchCoverage>(1_000_000, ({ totals }) => totals.total + 1000);

export async function patchCoverage(
  app: App,
  repository: Repository,
  merged: MergedCoverage,
  commits: Commits,
): Promise<PatchCoverage> {
  const key = `${merged.key} ${commits.base} ${commits.head}`;
  const known = remembered.find(key);
  if (known) return known;

  const directory = gitDirectory(app, repository);
  const atHead = await asNumberedIn(app, repository, merged, commits.head);
  const changes = await listChanges(directory, commits.base, commits.head);
  const measured = changes.files.filter(({ path, additions }) => additions > 0 && atHead.files.has(path));
  // Lines that could not be followed matter here only if they are in a file that has changed.
  const isLost = ({ path, additions }: ChangedFile): boolean => {
    return additions > 0 && !atHead.isComplete && merged.files.has(path) && !atHead.files.has(path);
  };
  let isComplete = merged.isComplete && !changes.isCut && !changes.files.some(isLost);

  const files: PatchFile[] = [];
  const pacer = new Pacer();
  for await (const [path, ranges] of addedLines(directory, commits, measured)) {
    isComplete &&= ranges !== undefined;
    const found = linesByState(atHead.files.get(path) as FileCoverage, ranges ?? []);
    if (found.total > 0) files.push({ path, ...found });
    if (pacer.isDue) await pacer.pause();
  }
  files.sort((a, b) => (a.path < b.path ? -1 : 1));
  return remembered.set(key, { totals: sumTotals(files), files, isComplete });
}

/** Nothing for a file whose change is too large to compare. */
async function* addedLines(
  directory: string,
  commits: Commits,
  files: ChangedFile[],
): AsyncGenerator<[string, LineRange[] | undefined]> {
  for (const { path, before, additions } of files) if (!before) yield [path, [[1, additions]]];

  const edited = files.filter(({ before }) => before);
  for (const chunk of chunksOf(edited, FILES_AT_ONCE)) {
    for (const diff of await loadPatches(directory, commits, chunk)) {
      // It may have been left out only for the size of those before it.
      yield [diff.path, rangesAdded(diff.omitted ? await loadPatch(directory, diff) : diff)];
    }
  }
}

function rangesAdded({ hunks, omitted }: FileDiff): LineRange[] | undefined {
  const ranges: LineRange[] = [];
  for (const { kind, newLine } of hunks.flatMap(({ lines }) => lines)) {
    if (kind === "added") extendRanges(ranges, newLine as number);
  }
  return omitted ? undefined : ranges;
}

// The reports of a commit as one: every leg and shard, with lines as one commit numbers them.
import { LruCache } from "../common/lru-cache.ts";
import { Pacer } from "../common/pacing.ts";
import { gitDirectory, type Repository } from "../forge/repositories.ts";
import { resolveCommit } from "../git/refs.ts";
import { followToBranch } from "../results/reports/merge-lines.ts";
import type { App } from "../store/app.ts";
import { addFile, type CoveredFiles, FileTally, type Totals, totalsOf } from "./lines.ts";
import { unpackInto } from "./packing.ts";
import { type CoverageReport, packedLinesOf } from "./reports.ts";

/** Some files' lines, as the commit `sha` numbers them. `isComplete` unless git could not say where some went. */
export type NumberedFiles = { sha: string; files: CoveredFiles; isComplete: boolean };

/** `sha` is the commit that was tested, so that `totals` are the tools' own. */
export type MergedCoverage = NumberedFiles & { key: string; totals: Totals; byFile: Map<string, Totals> };

// About 40 MB.
const MOST_REMEMBERED_LINES = 20_000_000;
const LINES_WEIGHED_FOR_A_FILE = 150;

const remembered = new LruCache<string, MergedCoverage>(MOST_REMEMBERED_LINES, ({ totals, files }) => {
  return totals.total + files.size * LINES_WEIGHED_FOR_A_FILE;
});
const underWay = new Map<string, Promise<MergedCoverage>>();

/** Nothing, if there are no reports. */
export async function mergeReports(
  app: App,
  repository: Repository,
  reports: CoverageReport[],
): Promise<MergedCoverage | undefined> {
  if (reports.length === 0) return undefined;
  const keyOf = (some: CoverageReport[]): string => `${gitDirectory(app, repository)} ${some.map(({ id }) => id)}`;
  const key = keyOf(reports);
  const known = remembered.find(key);
  if (known) return remembered.set(key, known);

  return underWay.getOrInsertComputed(key, async () => {
    // A pull request's run tests a merge, which has the base's lines as well as the head's.
    const { testedSha } = reports.findLast((each) => each.testedSha !== each.sha) ?? (reports[0] as CoverageReport);
    // The legs of a matrix report one after another.
    const earlier = remembered.find(keyOf(reports.slice(0, -1)));
    const start = earlier?.sha === testedSha ? earlier : { sha: testedSha, files: new Map(), isComplete: true };
    try {
      const numbered = await addReports(app, repository, start, start === earlier ? reports.slice(-1) : reports);
      return remembered.set(key, { ...numbered, key, ...(await countLines(numbered.files)) });
    } finally {
      underWay.delete(key);
    }
  });
}

async function addReports(
  app: App,
  repository: Repository,
  start: NumberedFiles,
  reports: CoverageReport[],
): Promise<NumberedFiles> {
  const sum = { sha: start.sha, files: new Map(start.files), isComplete: start.isComplete };
  const pacer = new Pacer();
  for (const [sha, alike] of Map.groupBy(reports, ({ countedSha }) => countedSha)) {
    const files: CoveredFiles = sha === sum.sha ? sum.files : new Map();
    for (const report of alike) {
      const packed = packedLinesOf(app.db, report);
      if (packed) await unpackInto(files, packed);
    }
    if (files === sum.files) continue;
    const moved = await renumberFiles(app, repository, { sha, files, isComplete: true }, sum.sha);
    sum.isComplete &&= moved.isComplete;
    for (const file of moved.files.values()) {
      addFile(sum.files, file);
      if (pacer.isDue) await pacer.pause();
    }
  }
  return sum;
}

async function countLines(files: CoveredFiles): Promise<Pick<MergedCoverage, "totals" | "byFile">> {
  const totals = { covered: 0, total: 0 };
  const byFile = new Map<string, Totals>();
  const pacer = new Pacer();
  for (const file of files.values()) {
    const own = totalsOf(file);
    byFile.set(file.path, own);
    totals.covered += own.covered;
    totals.total += own.total;
    if (pacer.isDue) await pacer.pause();
  }
  return { totals, byFile };
}

const renumbered = new LruCache<string, NumberedFiles>(200_000, ({ files }) => files.size + 100);

/** As the commit that the reports are about numbers the lines, which for a pull request is its head. */
export async function asNumberedIn(
  app: App,
  repository: Repository,
  merged: MergedCoverage,
  sha: string,
): Promise<NumberedFiles> {
  if (merged.sha === sha) return merged;
  const key = `${merged.key} ${sha}`;
  return renumbered.load(key, () => renumberFiles(app, repository, merged, sha));
}

/** A line that the other commit lacks, or has changed, is left out. */
async function renumberFiles(
  app: App,
  repository: Repository,
  from: NumberedFiles,
  sha: string,
): Promise<NumberedFiles> {
  const moved: NumberedFiles = { sha, files: new Map(), isComplete: from.isComplete };
  // git prunes an old trial merge in the end.
  if (!(await resolveCommit(gitDirectory(app, repository), from.sha))) return { ...moved, isComplete: false };

  const follow = await followToBranch(app, repository, { testedSha: from.sha, sha }, [...from.files.keys()]);
  const pacer = new Pacer();
  for (const file of from.files.values()) {
    const change = follow.change(file.path);
    const path = follow.file(file.path);
    if (change === "none") addFile(moved.files, file);
    else if (change === "lost") moved.isComplete = false;
    else if (path) {
      const numbers: (number | undefined)[] = [];
      for (let line = 1; line <= file.lines.length; line++) {
        numbers[line] = follow.range({ path: file.path, line }, 0)?.line;
        if (line % 64 === 0 && pacer.isDue) await pacer.pause();
      }
      const tally = new FileTally(path);
      tally.addFile(file, (line) => numbers[line]);
      addFile(moved.files, tally.finish());
    }
    if (pacer.isDue) await pacer.pause();
  }
  return moved;
}

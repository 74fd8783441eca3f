// What a commit's analyses have that its base's do not, and the other way round.

import type { FindingCounts } from "../../common/finding-counts.ts";
import { LruCache } from "../../common/lru-cache.ts";
import { bySeverity, type Severity } from "../../common/severities.ts";
import type { Pull } from "../../forge/pulls/pulls.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { mergeBase, readCommit } from "../../git/commits.ts";
import { listChanges, loadPatches } from "../../git/diff.ts";
import type { App } from "../../store/app.ts";
import { inSlices } from "../../store/batches.ts";
import type { Db } from "../../store/database.ts";
import { type Analysis, analysesOfPull, analysesUpTo, seriesOf } from "./analyses.ts";
import { dismissedFindings, type InstanceKey, PATH, readInstances } from "./instances.ts";
import type { FindingLocation } from "./scans.ts";

export type Compared = InstanceKey & { severity: Severity };

/** `base` is the commit that the analysis adds to. `against` are of that, or of the nearest before it that has any. */
export type Pairing = { analysis: Analysis; base: string; against: Analysis[] };

export type Comparison = {
  pairings: Pairing[];
  /** Worst first, and without those that are dismissed. */
  introduced: Compared[];
  dismissed: number;
  fixed: InstanceKey[];
  existing: number;
  /** Analyses of the base's own commit, whose tool has not reported here. */
  unreported: Analysis[];
  /** The same, with those of the base's earlier commits. */
  expected: Analysis[];
};

type Difference = { added: Compared[]; fixed: InstanceKey[]; existing: number };
type Row = Compared & Pick<FindingLocation, "path" | "isInTree" | "line" | "endLine">;

// An analysis never changes, and every tab of a pull request asks.
const differences = new LruCache<string, Difference>(100_000, ({ added, fixed }) => added.length + fixed.length + 100);

// Each report on a branch has all the pull requests into it compared again.
const firstParents = new LruCache<string, string>(2000);

export function countsOf({ introduced, fixed, existing, dismissed }: Comparison): FindingCounts {
  return { new: introduced.length, fixed: fixed.length, existing, dismissed };
}

export function comparePull(app: App, repository: Repository, pull: Pull, sha = pull.headSha): Promise<Comparison> {
  return compareWithBase(app, repository, pull, analysesOfPull(app.db, pull, sha));
}

export async function compareWithBase(
  app: App,
  repository: Repository,
  pull: Pull,
  analyses: Analysis[],
): Promise<Comparison> {
  const directory = gitDirectory(app, repository);
  const pairings: Pairing[] = [];
  const ofBases: Analysis[] = [];
  const bases = new Set<string>();
  for (const group of Map.groupBy(analyses, ({ testedSha }) => testedSha).values()) {
    const base = await baseOf(directory, pull, group[0] as Analysis);
    if (!base) continue;
    const ofBase = await analysesUpTo(app.db, directory, repository.id, base, pull.baseBranch);
    bases.add(base);
    ofBases.push(...ofBase.filter(({ branch }) => branch === pull.baseBranch || branch === repository.defaultBranch));
    pairings.push(...group.map((analysis) => ({ analysis, base, against: counterpartsOf(analysis, base, ofBase) })));
  }

  const key = JSON.stringify([
    directory,
    pairings.map(({ analysis, base, against }) => [analysis.id, base, against.map(({ id }) => id)]),
  ]);
  const { added, ...rest } = await differences.load(key, () => differenceOf(app, directory, pairings));
  const dismissed = added.length > 0 ? dismissedFindings(app.db, repository.id) : new Set();
  const introduced = added.filter(({ findingId }) => !dismissed.has(findingId));
  const answered = new Set(pairings.flatMap(({ against }) => against.map(seriesOf)));
  const expected = ofBases.filter((analysis) => !answered.has(seriesOf(analysis)));
  const unreported = expected.filter(({ sha }) => bases.has(sha));
  return { pairings, introduced, dismissed: added.length - introduced.length, ...rest, unreported, expected };
}

/** A trial merge's first parent is the base as it was then. Nothing, if git has since dropped that merge. */
async function baseOf(directory: string, pull: Pull, { sha, testedSha }: Analysis): Promise<string | undefined> {
  if (testedSha === sha) return sha === pull.headSha ? pull.forkPoint : mergeBase(directory, pull.baseSha, sha);
  const known = firstParents.find(testedSha);
  const parent = known ?? (await readCommit(directory, testedSha))?.parents[0];
  return parent && firstParents.set(testedSha, parent);
}

/** Pushes and pull requests may be scanned by different workflows, and so under different categories. */
function counterpartsOf({ tool, category }: Analysis, base: string, ofBase: Analysis[]): Analysis[] {
  const ofTool = ofBase.filter((analysis) => analysis.tool === tool);
  const alike = ofTool.filter((analysis) => analysis.category === category);
  const exact = ofTool.filter(({ sha }) => sha === base);
  return [alike, exact].find((some) => some.length > 0) ?? ofTool;
}

async function differenceOf({ db }: App, directory: string, pairings: Pairing[]): Promise<Difference> {
  const ofBase = [...new Map(pairings.flatMap(({ against }) => against).map((each) => [each.id, each])).values()];
  const had = new Map(
    (await readInstances(db, ofBase, "line")).map(({ analysisId, findingId }) => [findingId, analysisId]),
  );
  const seen = new Set<number>();
  const added: Compared[] = [];
  for (const pairing of pairings) {
    const rows = await readInstances<Row>(db, [pairing.analysis], `severity, ${PATH} AS path, isInTree, line, endLine`);
    const unknown = rows.filter(({ findingId }) => !had.has(findingId) && !seen.has(findingId));
    for (const { findingId } of rows) seen.add(findingId);
    for (const { analysisId, findingId, severity } of await blamedOnChange(directory, pairing, unknown)) {
      added.push({ analysisId, findingId, severity });
    }
  }
  const fixed = await creditedToChange(db, directory, pairings, (findingId) => !seen.has(findingId));
  return { added: added.sort(bySeverity), fixed, existing: seen.size - added.length };
}

function isExact({ base, against }: Pairing): boolean {
  return against.length > 0 && against.every(({ sha }) => sha === base);
}

/**
 * With an analysis of the base itself, all that it lacks is new, wherever that is. With an older one, the base may have
 * gained findings since, so only changed files count. With none, only changed lines do.
 */
async function blamedOnChange(directory: string, pairing: Pairing, rows: Row[]): Promise<Row[]> {
  if (rows.length === 0 || isExact(pairing)) return rows;
  const { base, against, analysis } = pairing;
  const { files, isCut } = await listChanges(directory, base, analysis.testedSha);
  const changed = new Set(files.map(({ path }) => path));
  if (against.length > 0) return rows.filter(({ path, isInTree }) => isCut || !isInTree || changed.has(path));

  const named = new Set(rows.map(({ path }) => path));
  const wanted = files.filter(({ path }) => named.has(path));
  const diffs = await loadPatches(directory, { base, head: analysis.testedSha }, wanted);
  const addedLines = new Map(
    diffs.map(({ path, hunks, omitted }) => {
      const lines = hunks.flatMap((hunk) => hunk.lines).filter(({ kind }) => kind === "added");
      return [path, omitted ? undefined : lines.map(({ newLine }) => newLine ?? 0)];
    }),
  );
  const isOnChangedLine = ({ path, line, endLine }: Row): boolean => {
    if (!changed.has(path)) return isCut;
    return !line || (addedLines.get(path)?.some((number) => number >= line && number <= (endLine ?? line)) ?? true);
  };
  const blamed: Row[] = [];
  await inSlices(rows, (row) => isOnChangedLine(row) && blamed.push(row));
  return blamed;
}

/** Against an older analysis, what has gone from a file that was not changed was fixed by the base. */
async function creditedToChange(
  db: Db,
  directory: string,
  pairings: Pairing[],
  isGone: (findingId: number) => boolean,
): Promise<InstanceKey[]> {
  const fixed = new Map<number, InstanceKey>();
  for (const pairing of pairings) {
    const rows = await readInstances<{ path: string }>(db, pairing.against, `${PATH} AS path`);
    const gone = rows.filter(({ findingId }) => isGone(findingId));
    const isNarrowed = gone.length > 0 && !isExact(pairing);
    const changes = isNarrowed ? await listChanges(directory, pairing.base, pairing.analysis.testedSha) : undefined;
    const changed = new Set(changes?.files.map(({ oldPath }) => oldPath));
    for (const { analysisId, findingId, path } of gone) {
      if (!isNarrowed || changed.has(path)) fixed.set(findingId, { analysisId, findingId });
    }
  }
  return [...fixed.values()];
}

/** What a reader has to know before trusting the counts. */
export function caveatsOf({ pairings, unreported }: Comparison): string[] {
  const caveats = pairings.flatMap((pairing) => {
    const { analysis, against } = pairing;
    const older = against.find(({ sha }) => sha !== pairing.base)?.sha.slice(0, 7);
    return [
      analysis.warning,
      against.length === 0 &&
        `${analysis.tool} has not reported on the base, so only its findings on changed lines count as new.`,
      older &&
        `${analysis.tool} last reported on the base at ${older}, so only its findings in changed files count as new.`,
    ];
  });
  const missing = unreported.map(({ tool, category }) => {
    return `${tool}${category && ` (${category})`} reported on the base, but has not on this commit.`;
  });
  return [...new Set([...caveats, ...missing].flatMap((caveat) => caveat || []))];
}

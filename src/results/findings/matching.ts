// Which finding each result of a new scan is.
import { listChanges } from "../../git/diff.ts";
import { resolveCommit } from "../../git/refs.ts";
import { inSlices } from "../../store/batches.ts";
import type { Db } from "../../store/database.ts";
import type { Analysis } from "./analyses.ts";
import { PATH, readInstances } from "./instances.ts";
import type { Keys, ScannedResult } from "./scans.ts";

type Candidate = Keys & { findingId: number; path: string };

export type MatchRequest = { repositoryId: number; directory: string; testedSha: string; earlier: Analysis[] };

/**
 * First among the findings of the `earlier` analyses, whose files are followed through renames. Then among all that the
 * repository has known, so that one which comes back, or comes from another branch, keeps its number and its dismissal.
 */
export async function matchFindings(
  db: Db,
  request: MatchRequest,
  results: ScannedResult[],
): Promise<Map<ScannedResult, number>> {
  const matches = new Map<ScannedResult, number>();
  const taken = new Set<number>();
  const unmatched = (): ScannedResult[] => results.filter((result) => !matches.has(result));

  const pair = async (candidates: Candidate[]): Promise<void> => {
    for (const key of ["exactKey", "looseKey"] as const) {
      const waiting = new Map<string, number[]>();
      await inSlices(candidates.toReversed(), ({ findingId, path, [key]: value }) => {
        if (!taken.has(findingId)) waiting.getOrInsert(`${value} ${path}`, []).push(findingId);
      });
      if (waiting.size === 0) return;
      await inSlices(unmatched(), (result) => {
        const ids = waiting.get(`${result[key]} ${result.path}`) ?? [];
        while (taken.has(ids.at(-1) ?? 0)) ids.pop();
        const id = ids.pop();
        if (id === undefined) return;
        matches.set(result, id);
        taken.add(id);
      });
    }
  };

  for (const analysis of request.earlier) {
    if (matches.size < results.length) await pair(await candidatesOf(db, request, analysis));
  }
  await pair(await knownAlike(db, request.repositoryId, unmatched()));
  return matches;
}

async function candidatesOf(db: Db, { directory, testedSha }: MatchRequest, analysis: Analysis): Promise<Candidate[]> {
  const canCompare = analysis.testedSha !== testedSha && (await resolveCommit(directory, analysis.testedSha));
  const { files = [] } = canCompare ? await listChanges(directory, analysis.testedSha, testedSha) : {};
  const renamed = new Map(files.map(({ oldPath, path }) => [oldPath, path]));
  const columns = `instances.exactKey, instances.looseKey, ${PATH} AS path`;
  const candidates = await readInstances<Candidate>(db, [analysis], columns);
  for (const candidate of candidates) candidate.path = renamed.get(candidate.path) ?? candidate.path;
  return candidates;
}

async function knownAlike(db: Db, repositoryId: number, results: ScannedResult[]): Promise<Candidate[]> {
  const sql = `SELECT id AS findingId, exactKey, looseKey, path FROM findings
               WHERE repositoryId = $repositoryId AND looseKey = $looseKey AND path = $path ORDER BY id`;
  const found = new Map<string, Candidate[]>();
  await inSlices(results, ({ looseKey, path }) => {
    found.getOrInsertComputed(`${looseKey} ${path}`, () => db.all(sql, { repositoryId, looseKey, path }));
  });
  return [...found.values()].flat();
}

// The totals of a branch's commits, for its trend, its badge and comparisons with it.
import { DAY } from "../common/time.ts";
import { gitDirectory, type Repository } from "../forge/repositories.ts";
import { listFirstParents } from "../git/commits.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import type { Totals } from "./lines.ts";

const MOST_COMMITS_SEARCHED = 200;

export type CommitTotals = Totals & { sha: string; createdAt: number };

export type BranchCommit = { repositoryId: number; branch: string; sha: string };

/** A commit keeps the time of its first totals, so that running an old one again does not make it the latest. */
export function recordTotals(app: App, commit: BranchCommit, totals: Totals | undefined): void {
  const sql = totals
    ? `INSERT INTO coverage_totals (repositoryId, branch, sha, covered, total, createdAt)
       VALUES ($repositoryId, $branch, $sha, $covered, $total, $now)
       ON CONFLICT DO UPDATE SET covered = $covered, total = $total`
    : "DELETE FROM coverage_totals WHERE repositoryId = $repositoryId AND branch = $branch AND sha = $sha";
  app.db.run(sql, { ...commit, ...totals, now: app.now() });
}

/** Of the commit, or else of the nearest before it that has any. */
export async function nearestTotals(
  app: App,
  repository: Repository,
  from: string,
  branch: string,
): Promise<CommitTotals | undefined> {
  const shas = await listFirstParents(gitDirectory(app, repository), from, MOST_COMMITS_SEARCHED);
  return app.db.get(
    `SELECT sha, covered, total, createdAt FROM json_each($shas) AS commits
     CROSS JOIN coverage_totals ON repositoryId = $id AND branch = $branch AND sha = commits.value
     ORDER BY commits.key LIMIT 1`,
    { id: repository.id, branch, shas: JSON.stringify(shas) },
  );
}

/** The last of each day in UTC that has any, oldest first. */
export function dailyTotals(db: Db, repositoryId: number, branch: string, since: number): CommitTotals[] {
  return db.all(
    `SELECT sha, covered, total, createdAt FROM coverage_totals WHERE id IN (
       SELECT max(id) FROM coverage_totals
       WHERE repositoryId = $repositoryId AND branch = $branch AND createdAt >= $since GROUP BY createdAt / ${DAY})
     ORDER BY createdAt`,
    { repositoryId, branch, since },
  );
}

export function renameBranchTotals(db: Db, repositoryId: number, from: string, to: string): void {
  const sql =
    "UPDATE OR REPLACE coverage_totals SET branch = $to WHERE repositoryId = $repositoryId AND branch = $from";
  db.run(sql, { repositoryId, from, to });
}

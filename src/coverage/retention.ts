// Old reports go. Their totals are thinned to a day's last on the default branch, which is all that a trend shows.
import { DAY } from "../common/time.ts";
import type { App } from "../store/app.ts";
import { inBatches } from "../store/batches.ts";

// A pass is short, so that the server can stop promptly. The next one carries on.
const MOST_IN_A_PASS = 2000;

/** What is still the latest word on the default branch or on an open pull request is kept, however quiet that is. */
const IS_CURRENT = `(
  EXISTS (
    SELECT 1 FROM pulls JOIN issues ON issues.id = issueId
    WHERE headSha = coverage_reports.sha AND +issues.repositoryId = coverage_reports.repositoryId AND state = 'open')
  OR sha IS (
    SELECT sha FROM coverage_totals AS latest JOIN repositories ON repositories.id = latest.repositoryId
    WHERE latest.repositoryId = coverage_reports.repositoryId AND latest.branch = defaultBranch
    ORDER BY latest.createdAt DESC, latest.id DESC LIMIT 1))`;

// A commit's reports go together: some of its shards would pass for all of them.
const EXPIRED_COMMITS = `
  SELECT DISTINCT repositoryId, sha FROM coverage_reports INDEXED BY coverage_reports_by_age
  WHERE createdAt < $before AND NOT ${IS_CURRENT} AND NOT EXISTS (
    SELECT 1 FROM coverage_reports AS other
    WHERE other.repositoryId = coverage_reports.repositoryId AND other.sha = coverage_reports.sha
      AND +other.createdAt >= $before)
  LIMIT ${MOST_IN_A_PASS}`;

const EXPIRED_TOTALS = `
  SELECT id FROM coverage_totals
  WHERE createdAt < $before AND (
    branch <> (SELECT defaultBranch FROM repositories WHERE id = repositoryId)
    OR EXISTS (
      SELECT 1 FROM coverage_totals AS later
      WHERE later.repositoryId = coverage_totals.repositoryId AND later.branch = coverage_totals.branch
        AND later.createdAt >= coverage_totals.createdAt AND later.id > coverage_totals.id
        AND later.createdAt < (coverage_totals.createdAt / ${DAY} + 1) * ${DAY}))
  LIMIT ${MOST_IN_A_PASS}`;

export async function sweepCoverage(app: App): Promise<void> {
  const { db, settings } = app;
  if (settings.coverage_retention_days === 0) return;
  const before = app.now() - settings.coverage_retention_days * DAY;
  await inBatches(db, db.all<{ repositoryId: number; sha: string }>(EXPIRED_COMMITS, { before }), (commit) => {
    const sql =
      "DELETE FROM coverage_reports WHERE repositoryId = $repositoryId AND sha = $sha AND +createdAt < $before";
    db.run(sql, { ...commit, before });
  });
  await inBatches(db, db.column<number>(EXPIRED_TOTALS, { before }), (id) => {
    db.run("DELETE FROM coverage_totals WHERE id = $id", { id });
  });
}

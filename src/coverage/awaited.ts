// The reports that a commit usually gets, and does not have.
import { type Check, listChecks } from "../forge/checks.ts";
import { namesOf, type SilentJobs, silentJobs } from "../results/reports/expected.ts";
import type { ReportOrigin } from "../results/reports/origin.ts";
import type { Db } from "../store/database.ts";
import type { CoverageReport } from "./reports.ts";

/** Whether a workflow that has lately reported coverage is still running on the commit, under one of the refs. */
export function isAwaitingReports(db: Db, repositoryId: number, sha: string, subject: RunSubject): boolean {
  const sql = `
    SELECT 1 FROM runs
    WHERE repositoryId = $repositoryId AND sha = $sha AND state IN ('queued', 'running')
      AND (pullNumber = $pullNumber OR (pullNumber IS NULL AND ref = $ref))
      AND workflowId IN (
        SELECT workflowId FROM runs AS reporting JOIN jobs ON jobs.runId = reporting.id
        WHERE jobs.id IN (
          SELECT jobId FROM coverage_reports WHERE repositoryId = $repositoryId AND sha = $sha
          UNION
          SELECT * FROM (SELECT jobId FROM coverage_reports WHERE repositoryId = $repositoryId ORDER BY id DESC LIMIT 200)))`;
  return db.get(sql, { repositoryId, sha, ...subject }) !== undefined;
}

/** The runs of a pull request, or those of a ref, or both. */
export type RunSubject = { pullNumber: number | null; ref: string | null };

/** The jobs that have lately reported coverage, and are not behind any of the commit's `reports`. */
export function silentReporters(db: Db, repositoryId: number, checks: Check[], reports: CoverageReport[]): SilentJobs {
  const lately = db.column<string>(
    `SELECT DISTINCT reporter FROM (
       SELECT reporter FROM coverage_reports WHERE repositoryId = $repositoryId AND isTrusted ORDER BY id DESC LIMIT 200)`,
    { repositoryId },
  );
  const heard = new Set(reports.map(({ reporter }) => reporter));
  return silentJobs(
    checks,
    lately.filter((reporter) => !heard.has(reporter)),
  );
}

/** The jobs of the ref's runs that usually report, and failed or were cancelled before they did. */
export function missingOnRef(
  db: Db,
  { repositoryId, sha, ref }: Pick<ReportOrigin, "repositoryId" | "sha" | "ref">,
  reports: CoverageReport[],
): string[] {
  const checks = listChecks(db, repositoryId, sha).filter((check) => check.pullNumber === 0 && check.ref === ref);
  return namesOf(silentReporters(db, repositoryId, checks, reports).failed);
}

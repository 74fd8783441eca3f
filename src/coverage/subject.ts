// The coverage of a pull request or a commit, as it is shown and judged.

import { checksOfPull } from "../forge/own-checks.ts";
import { isFromFork, type Pull } from "../forge/pulls/pulls.ts";
import { gitDirectory, type Repository } from "../forge/repositories.ts";
import { readCommit } from "../git/commits.ts";
import { BRANCHES } from "../git/refs.ts";
import { namesOf } from "../results/reports/expected.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { isAwaitingReports, missingOnRef, silentReporters } from "./awaited.ts";
import { type CommitTotals, nearestTotals } from "./history.ts";
import type { CoveredFiles } from "./lines.ts";
import { asNumberedIn, type MergedCoverage, mergeReports } from "./merged.ts";
import { type PatchCoverage, patchCoverage } from "./patch.ts";
import { type CoverageReport, reportsOfCommit, reportsOfPull } from "./reports.ts";

/** With `pull`, `sha` is its head. Only its files can be read at an earlier one. */
export type CoverageSubject = { sha: string; pull?: Pull };

/** `isExact` unless the commit to compare with has no totals, and an earlier one stands in. */
export type BaseTotals = CommitTotals & { branch: string; isExact: boolean };

export type SubjectCoverage = {
  merged: MergedCoverage;
  patch: PatchCoverage;
  base: BaseTotals | undefined;
  reports: number;
  /** A run that may report more has not ended. */
  isPending: boolean;
  /** The jobs that usually report, and ended before they did. */
  missing: string[];
};

function reportsOf(db: Db, { id }: Repository, { sha, pull }: CoverageSubject): CoverageReport[] {
  return pull ? reportsOfPull(db, pull, sha) : reportsOfCommit(db, id, sha);
}

export function mergedOf(
  app: App,
  repository: Repository,
  subject: CoverageSubject,
): Promise<MergedCoverage | undefined> {
  return mergeReports(app, repository, reportsOf(app.db, repository, subject));
}

/** With lines as the subject's own commit numbers them. */
export async function coveredFilesOf(
  app: App,
  repository: Repository,
  subject: CoverageSubject,
): Promise<CoveredFiles | undefined> {
  const merged = await mergedOf(app, repository, subject);
  return merged && (await asNumberedIn(app, repository, merged, subject.sha)).files;
}

export function isPullAwaitingReports(db: Db, pull: Pull): boolean {
  const ref = isFromFork(pull) ? null : BRANCHES + pull.headBranch;
  return isAwaitingReports(db, pull.repositoryId, pull.headSha, { pullNumber: pull.number, ref });
}

/** Nothing, if nothing has reported. A commit's changed lines are those that differ from its first parent. */
export async function coverageOf(
  app: App,
  repository: Repository,
  subject: CoverageSubject,
): Promise<SubjectCoverage | undefined> {
  const { sha, pull } = subject;
  const reports = reportsOf(app.db, repository, subject);
  const [first] = reports;
  if (!first) return undefined;
  const isPending = pull ? isPullAwaitingReports(app.db, pull) : isAwaitingReports(app.db, repository.id, sha, first);
  const missing = pull
    ? namesOf(silentReporters(app.db, repository.id, checksOfPull(app.db, pull, sha), reports).failed)
    : missingOnRef(app.db, first, reports);
  const merged = (await mergeReports(app, repository, reports)) as MergedCoverage;

  const parentOf = async (commit: string): Promise<string | undefined> => {
    return (await readCommit(gitDirectory(app, repository), commit))?.parents[0];
  };
  const forkPoint = pull ? pull.forkPoint : await parentOf(sha);
  // A trial merge has the base as it was then, so that is what it is compared with.
  const compared = merged.sha === sha ? forkPoint : await parentOf(merged.sha);
  const branch = pull?.baseBranch ?? first.branch ?? repository.defaultBranch;
  const [patch, nearest] = await Promise.all([
    patchCoverage(app, repository, merged, { base: forkPoint, head: sha }),
    compared ? nearestTotals(app, repository, compared, branch) : undefined,
  ]);
  const base = nearest && { ...nearest, branch, isExact: nearest.sha === compared };
  return { merged, patch, base, reports: reports.length, isPending, missing };
}

// The rows of reports, and which of them count for a commit or a pull request.

import { refuse } from "../common/refusal.ts";
import { count } from "../common/words.ts";
import type { Pull } from "../forge/pulls/pulls.ts";
import { gitDirectory, type Repository } from "../forge/repositories.ts";
import { BRANCHES } from "../git/refs.ts";
import { readOffThread } from "../results/reports/off-thread.ts";
import { bindingsOfPull, IS_OF_PULL, isStanding, type ReportOrigin } from "../results/reports/origin.ts";
import type { App } from "../store/app.ts";
import type { Bindings, Db } from "../store/database.ts";
import { MOST_REPORTS_OF_A_COMMIT } from "./limits.ts";
import type { ReadCoverage, ReaderOptions } from "./reader.ts";

declare module "../store/outbox.ts" {
  interface Events {
    "coverage.reported": { sha: string };
  }
}

export type CoverageReport = ReportOrigin & { id: number; countedSha: string };

export type Submission = { origin: ReportOrigin; key: string; read: ReadCoverage };

type Sent = Omit<ReaderOptions, "directory" | "commit"> & { key?: string };

const COLUMNS = "id, repositoryId, sha, testedSha, ref, branch, pullNumber, jobId, reporter, isTrusted, countedSha";
const SAME_SUBJECT = "repositoryId = $repositoryId AND sha = $sha AND ref = $ref";

export async function readSubmission(
  app: App,
  repository: Repository,
  origin: ReportOrigin,
  { key, file, checkout, folder }: Sent,
  bytes: Uint8Array,
): Promise<Submission> {
  const options = { file, checkout, folder, directory: gitDirectory(app, repository), commit: origin.testedSha };
  const items: ReadCoverage[] = [];
  const request = { reader: "coverage", repositoryId: repository.id, options, bytes };
  await readOffThread<ReaderOptions, ReadCoverage>(request, (item) => items.push(item));
  const read = items[0] as ReadCoverage;
  // Without a key, the same lines again are a resend, and any others are another shard's.
  return { origin, read, key: key ?? Bun.SHA256.hash(read.packed, "hex") };
}

/** Call it in a transaction. */
export function recordReport(app: App, { origin, key, read }: Submission): void {
  const { db } = app;
  const { repositoryId, sha, testedSha } = origin;
  db.run(`DELETE FROM coverage_reports WHERE ${SAME_SUBJECT} AND jobId IS $jobId AND key = $key`, { ...origin, key });
  if (standingReports(db, SAME_SUBJECT, origin).length >= MOST_REPORTS_OF_A_COMMIT) {
    const limit = count(MOST_REPORTS_OF_A_COMMIT, "coverage upload");
    refuse("too_large", `A commit may have ${limit}. Send many files with one command.`);
  }
  const packed = Uint8Array.fromBase64(read.packed);
  db.insert("coverage_reports", { ...origin, countedSha: testedSha, key, createdAt: app.now(), packed });
  app.outbox.emit(repositoryId, "coverage.reported", { sha });
}

/** Gives a reused job what the attempt that it stands for reported. Call it in a transaction. */
export function copyCoverage(app: App, fromJobId: number, to: ReportOrigin): void {
  const copied = app.db.run(
    `INSERT INTO coverage_reports (
       repositoryId, sha, testedSha, ref, branch, pullNumber, jobId, reporter, isTrusted,
       countedSha, key, createdAt, packed
     )
     SELECT repositoryId, $sha, $testedSha, $ref, $branch, $pullNumber, $jobId, $reporter, $isTrusted,
            countedSha, key, $now, packed
     FROM coverage_reports WHERE jobId = $fromJobId AND repositoryId = $repositoryId AND isTrusted >= $isTrusted
     ORDER BY id`,
    { ...to, fromJobId, now: app.now() },
  );
  if (copied > 0) app.outbox.emit(to.repositoryId, "coverage.reported", { sha: to.sha });
}

function standingReports(db: Db, test: string, bindings: Bindings): CoverageReport[] {
  const sql = `SELECT ${COLUMNS} FROM coverage_reports WHERE ${test} AND ${isStanding("coverage_reports")} ORDER BY +id`;
  return db.all(sql, bindings);
}

export function reportsOfPull(db: Db, pull: Pull, sha?: string): CoverageReport[] {
  return standingReports(db, IS_OF_PULL, bindingsOfPull(pull, sha));
}

export function reportsOnRef(db: Db, subject: Pick<ReportOrigin, "repositoryId" | "sha" | "ref">): CoverageReport[] {
  return standingReports(db, SAME_SUBJECT, subject);
}

/** Those of its branches. Failing that, those of the last pull request, tag or the like to report. Never a fork's. */
export function reportsOfCommit(db: Db, repositoryId: number, sha: string): CoverageReport[] {
  const all = standingReports(db, "repositoryId = $repositoryId AND sha = $sha AND isTrusted", { repositoryId, sha });
  const ofBranches = all.filter(({ branch }) => branch !== null);
  if (ofBranches.length > 0) return ofBranches;
  // A run with a branch's ref that does not speak for the branch may have passed on a fork's reports.
  const others = all.filter(({ ref }) => !ref.startsWith(BRANCHES));
  return others.filter(({ ref }) => ref === others.at(-1)?.ref);
}

export type ReportedSubject = Pick<ReportOrigin, "ref" | "branch" | "pullNumber">;

/** What the commit has been reported on as, even if a re-run has since replaced that. */
export function subjectsOfCommit(db: Db, repositoryId: number, sha: string): ReportedSubject[] {
  return db.all(
    "SELECT DISTINCT ref, branch, pullNumber FROM coverage_reports WHERE repositoryId = $repositoryId AND sha = $sha",
    { repositoryId, sha },
  );
}

/** Nothing, if it has just been replaced or swept. */
export function packedLinesOf(db: Db, { id }: CoverageReport): Uint8Array | undefined {
  return db.column<Uint8Array>("SELECT packed FROM coverage_reports WHERE id = $id", { id })[0];
}

// The check that fails a pull request for its new findings.
import type { Threshold } from "../../common/severities.ts";
import { type CheckSubject, NO_DETAILS, recordCheck } from "../../forge/checks.ts";
import { checksOfPull, checksOfQueueCommit, subjectOfPull } from "../../forge/own-checks.ts";
import { findPull, type Pull, pullRef } from "../../forge/pulls/pulls.ts";
import { gitDirectory, type Repository, repositoryById } from "../../forge/repositories.ts";
import { type App, announce } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { analysesOfPull, analysesOfRef, analysesUpTo } from "./analyses.ts";
import { compareWithBase } from "./comparison.ts";
import { judgeFindings, judgeUnscanned } from "./verdict.ts";

const CHECK_NAME = "code scanning";
const ORIGIN = "findings";

/** Which pull requests' checks may have changed: those at a commit or into a branch, one by its id, or else all. */
export type Affected = { sha?: string; branch?: string | null; ref?: string; issueId?: number };

declare module "../../store/outbox.ts" {
  interface Events {
    "findings.changed": Affected;
  }
}

export function announceFindings(app: App, repositoryId: number, { sha, branch, ref }: Affected = {}): void {
  app.outbox.emit(repositoryId, "findings.changed", { sha, branch, ref });
  announce(app, `repository:${repositoryId}`);
}

export function thresholdOf(db: Db, repositoryId: number): Threshold {
  const sql = "SELECT failOn FROM finding_settings WHERE repositoryId = $repositoryId";
  return db.column<Threshold>(sql, { repositoryId })[0] ?? "error";
}

export function setThreshold(app: App, repositoryId: number, failOn: Threshold): void {
  app.db.run("REPLACE INTO finding_settings VALUES ($repositoryId, $failOn)", { repositoryId, failOn });
  announceFindings(app, repositoryId);
}

export async function refreshChecks(
  app: App,
  repositoryId: number,
  { sha, branch, ref = "", issueId }: Affected,
): Promise<void> {
  const { db } = app;
  const repository = repositoryById(db, repositoryId);
  if (!repository) return;
  const [, queued] = /^refs\/pull\/(\d+)\/queue$/.exec(ref) ?? [];
  if (queued && sha) return judge(app, repository, findPull(db, repository, Number(queued)), sha);

  const numbers = db.column<number>(
    `SELECT number FROM issues JOIN pulls ON issueId = id
     WHERE repositoryId = $repositoryId AND kind = 'pull' AND state = 'open'
       AND ($sha IS NULL OR headSha = $sha OR baseBranch = $branch) AND id = coalesce($issueId, id)
       AND (EXISTS (SELECT 1 FROM analyses WHERE repositoryId = $repositoryId AND sha = headSha)
         OR EXISTS (SELECT 1 FROM checks WHERE repositoryId = $repositoryId AND sha = headSha
                      AND (origin = '${ORIGIN}' OR state = 'skipped')))`,
    { repositoryId, sha, branch, issueId },
  );
  for (const number of numbers) await judge(app, repository, findPull(db, repository, number));
}

/** Judges the pull request's head, or else the commit that the merge queue built for it. */
async function judge(app: App, repository: Repository, pull: Pull, queueSha?: string): Promise<void> {
  const { db } = app;
  const subject: CheckSubject = queueSha ? { pullNumber: 0, ref: pullRef(pull, "queue") } : subjectOfPull(pull);
  const sha = queueSha ?? pull.headSha;
  const analyses = queueSha ? analysesOfRef(db, repository.id, subject.ref, sha) : analysesOfPull(db, pull);
  const comparison = await compareWithBase(app, repository, pull, analyses);
  const checks = queueSha ? checksOfQueueCommit(db, pull, sha) : checksOfPull(db, pull);
  const verdict =
    comparison.pairings.length > 0
      ? judgeFindings(db, comparison, thresholdOf(db, repository.id), checks)
      : judgeUnscanned(
          await analysesUpTo(db, gitDirectory(app, repository), repository.id, pull.baseSha, pull.baseBranch),
          checks,
        );
  const standing = checks.find(({ origin }) => origin === ORIGIN);
  if (standing?.state === verdict?.state && standing?.description === verdict?.description) return;

  const url = `/${repository.fullName}/pull/${pull.number}/files`;
  const key = { repositoryId: repository.id, sha, ...subject, origin: ORIGIN, slot: CHECK_NAME };
  db.transaction(() => {
    if (verdict) recordCheck(app, { ...NO_DETAILS, ...key, name: CHECK_NAME, url, ...verdict });
    else db.run("DELETE FROM checks WHERE id = $id", { id: standing?.id });
    announce(app, `repository:${repository.id}`, `issue:${pull.id}`);
  });
}

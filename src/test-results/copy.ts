import type { Db } from "../store/database.ts";
import type { Origin } from "./runs.ts";

const COUNTS = "tags, isCut, passed, failed, skipped, milliseconds, muted, unlisted, verdict";
const FAILURE = "testId, tags, message, stack, path, line, isFlake, isMuted";

/** Shows one job's reports as another's too. No test ran, so the copies count towards no totals and announce nothing. */
export function copyTestRuns(db: Db, fromJobId: number, to: Omit<Origin, "tags">, now: number): void {
  const sql = "SELECT id FROM test_runs WHERE jobId = $fromJobId AND verdict NOT NULL ORDER BY id";
  for (const id of db.column<number>(sql, { fromJobId })) {
    const [copyId] = db.column<number>(
      `INSERT INTO test_runs (suiteId, key, sha, testedSha, branch, pull, jobId, isTrusted, countedAbove, createdAt, ${COUNTS})
       SELECT suiteId, $key, $sha, $testedSha, $branch, $pull, $jobId, $isTrusted, NULL, $now, ${COUNTS}
       FROM test_runs WHERE id = $id RETURNING id`,
      { ...to, id, now, key: `job ${to.jobId}: copy of ${id}` },
    );
    const ids = { id, copyId };
    db.run(
      `INSERT INTO test_executions
       SELECT $copyId, testId, tags, result, microseconds, retries FROM test_executions WHERE runId = $id`,
      ids,
    );
    db.run(
      `INSERT INTO test_failures (runId, ${FAILURE}) SELECT $copyId, ${FAILURE} FROM test_failures WHERE runId = $id`,
      ids,
    );
  }
}

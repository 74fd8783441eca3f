// Old executions go, with their runs. Tests, their states and their owners are decisions, and are never swept.
import { setImmediate } from "node:timers/promises";
import { DAY, HOUR } from "../common/time.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import type { Execution } from "./executions.ts";
import { SELECT_TEST_RUNS, type TestRun, withTestResultsLock } from "./runs.ts";
import { COUNTED_DAYS, counterFor } from "./totals.ts";

const BATCH = 1000;
// A pass is short, so that the server can stop promptly. The next one carries on.
const MOST_RUNS_IN_A_PASS = 200;

export async function sweepTestRuns(app: App): Promise<void> {
  const { db, settings } = app;
  const now = app.now();
  const ages = {
    expired: settings.test_retention_days > 0 ? now - settings.test_retention_days * DAY : 0,
    uncounted: now - COUNTED_DAYS * DAY,
    abandoned: now - HOUR,
  };
  const due = db.all<TestRun & { repositoryId: number }>(
    `${SELECT_TEST_RUNS}
     WHERE createdAt < $expired OR (createdAt < $uncounted AND countedAbove NOT NULL)
        OR (createdAt < $abandoned AND verdict IS NULL)
     ORDER BY runs.id LIMIT ${MOST_RUNS_IN_A_PASS}`,
    ages,
  );
  for (const run of due) {
    const action = run.createdAt < ages.expired || !run.verdict ? forgetRun : uncount;
    await withTestResultsLock(app, run.repositoryId, () => action(db, run));
  }
  db.run("DELETE FROM test_splits WHERE runId IS NULL AND usedAt < $expired", ages);
}

export async function forgetRun(db: Db, run: TestRun): Promise<void> {
  await uncount(db, run);
  const sql = `
    DELETE FROM test_executions
    WHERE runId = $id AND testId IN (SELECT testId FROM test_executions WHERE runId = $id LIMIT ${BATCH})`;
  while (db.run(sql, { id: run.id }) > 0) await setImmediate();
  db.run("DELETE FROM test_runs WHERE id = $id", { id: run.id });
}

/**
 * Takes the run out of the totals. How far that has got is stored with each batch, so a restart subtracts nothing
 * twice.
 */
async function uncount(db: Db, run: TestRun): Promise<void> {
  const { id, suiteId } = run;
  const position = (): number | null => {
    return db.column<number | null>("SELECT countedAbove FROM test_runs WHERE id = $id", { id })[0] ?? null;
  };
  for (let above = position(); above !== null; above = position()) {
    db.transaction(() => {
      const batch = db.all<Execution>(
        `SELECT * FROM test_executions WHERE runId = $id AND testId IN (
           SELECT testId FROM test_executions WHERE runId = $id AND testId > $above ORDER BY testId LIMIT ${BATCH})
         ORDER BY testId`,
        { id, above },
      );
      batch.forEach(counterFor(db, run, -1));
      db.update("test_runs", { id }, { countedAbove: batch.at(-1)?.testId ?? null });
    });
    await setImmediate();
  }
  db.run(
    `DELETE FROM test_branches
     WHERE suiteId = $suiteId AND NOT EXISTS (SELECT 1 FROM test_totals WHERE branchId = test_branches.id)`,
    { suiteId },
  );
}

// A monitor remembers whether it is in alarm, so it speaks once for each change and not once for each report.
import { refuse } from "../common/refusal.ts";
import type { App } from "../store/app.ts";
import { inSlices } from "../store/batches.ts";
import type { Bit, Db } from "../store/database.ts";

export const CONDITIONS = ["fail_rate", "flaky", "duration"] as const;

export type Watch = {
  suiteId: number;
  testId: number | null;
  branch: string | null;
  condition: (typeof CONDITIONS)[number];
  /** A percentage, a number of tests, or seconds. */
  threshold: number;
  /** How many of the latest runs it measures. */
  runs: number;
};

export type Monitor = Watch & {
  id: number;
  suite: string;
  isInAlarm: Bit;
  measured: number | null;
  changedAt: number | null;
};

declare module "../store/outbox.ts" {
  interface Events {
    "test.monitor": { action: "alarm" | "recovered"; monitor: Monitor };
  }
}

const MOST_MONITORS = 50;

export function listMonitors(db: Db, repositoryId: number): Monitor[] {
  return db.all(
    `SELECT monitors.*, name AS suite FROM test_monitors monitors JOIN test_suites ON test_suites.id = suiteId
     WHERE repositoryId = $repositoryId ORDER BY monitors.id`,
    { repositoryId },
  );
}

export function findMonitor(db: Db, repositoryId: number, id: number): Monitor {
  const monitor = listMonitors(db, repositoryId).find((each) => each.id === id);
  return monitor ?? refuse("not_found", `This repository has no monitor ${id}.`);
}

export function createMonitor(db: Db, repositoryId: number, watch: Watch): number {
  if (watch.condition === "fail_rate" && watch.threshold >= 100) {
    refuse("invalid", "A fail rate is a percentage, and is never above 100. Use a threshold such as 5.");
  }
  if (listMonitors(db, repositoryId).length >= MOST_MONITORS) {
    refuse("conflict", `A repository may have ${MOST_MONITORS} monitors. Delete one first.`);
  }
  return db.insert("test_monitors", watch);
}

export function deleteMonitor(db: Db, { id }: Monitor): void {
  db.run("DELETE FROM test_monitors WHERE id = $id", { id });
}

export async function checkMonitors(app: App, repositoryId: number, suiteId: number): Promise<void> {
  const { db, outbox } = app;
  for (const monitor of listMonitors(db, repositoryId).filter((each) => each.suiteId === suiteId)) {
    const measured = await measure(db, monitor);
    // Reporting that has broken must not look like a recovery.
    if (measured === undefined) continue;
    const isInAlarm: Bit = measured > monitor.threshold ? 1 : 0;
    const hasChanged = isInAlarm !== monitor.isInAlarm;
    const changes = { measured, isInAlarm, changedAt: hasChanged ? app.now() : monitor.changedAt };
    db.transaction(() => {
      if (db.update("test_monitors", { id: monitor.id }, changes) === 0 || !hasChanged) return;
      const action = isInAlarm ? "alarm" : "recovered";
      outbox.emit(repositoryId, "test.monitor", { action, monitor: { ...monitor, ...changes } });
    });
  }
}

type Sums = { executions: number; failures: number; microseconds: number };

async function measure(db: Db, watch: Watch): Promise<number | undefined> {
  const { suiteId, testId, branch, condition, runs } = watch;
  const watched = `
    ${testId === null ? "" : "testId = $testId AND"} result <> 'skipped'
    AND testId NOT IN (SELECT id FROM tests WHERE suiteId = $suiteId AND state <> 'enabled')`;
  // Runs that were cut short or ran nothing do not push real measurements out of the window.
  const runIds = db.column<number>(
    `SELECT id FROM test_runs runs
     WHERE suiteId = $suiteId AND isTrusted AND verdict <> 'inconclusive' AND ($branch IS NULL OR branch = $branch)
       AND EXISTS (SELECT 1 FROM test_executions WHERE runId = runs.id AND ${watched})
     ORDER BY id DESC LIMIT $runs`,
    { suiteId, testId, branch, runs },
  );
  if (runIds.length === 0) return undefined;
  if (condition === "flaky") {
    const sql = `
      SELECT count(*) FROM tests
      WHERE suiteId = $suiteId AND isFlaky AND state = 'enabled' AND ($testId IS NULL OR id = $testId)`;
    return db.column<number>(sql, { suiteId, testId })[0];
  }

  const sums: Sums = { executions: 0, failures: 0, microseconds: 0 };
  await inSlices(runIds, (runId) => {
    const ofRun = db.get<Sums>(
      `SELECT count(*) AS executions, total(result = 'failed') AS failures, total(microseconds) AS microseconds
       FROM test_executions WHERE runId = $runId AND ${watched}`,
      { runId, suiteId, testId },
    );
    for (const name of ["executions", "failures", "microseconds"] as const) sums[name] += ofRun?.[name] ?? 0;
  });
  return condition === "duration" ? sums.microseconds / runIds.length / 1e6 : (100 * sums.failures) / sums.executions;
}

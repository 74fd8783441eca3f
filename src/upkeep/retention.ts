// Old logs go, and later their runs. Artifacts, caches, test results and deliveries each have a sweep beside their code.
import { rm } from "node:fs/promises";
import { log } from "../common/log.ts";
import { DAY } from "../common/time.ts";
import { deleteRun } from "../engine/control/delete-run.ts";
import { runsById } from "../engine/records/runs.ts";
import { IS_NOT_TRIED } from "../engine/records/tried.ts";
import { discard } from "../forge/hide-repository.ts";
import { TRIES } from "../git/refs.ts";
import { logsExpiredUpTo } from "../results/log-archive.ts";
import { logFolder } from "../results/log-file.ts";
import type { App } from "../store/app.ts";
import { inBatches } from "../store/batches.ts";

// A pass is short, so that a backup or a stop need not wait for it. The next one carries on.
const TRIES_KEPT_FOR = 7 * DAY;
const MOST_TRIES_IN_A_PASS = 100;
const MOST_RUNS_IN_A_PASS = 2000;
const MOST_JOBS_DELETED_AT_ONCE = 200;

function cutoff(app: App, days: number): number {
  return days > 0 ? app.now() - days * DAY : 0;
}

function removeLogFiles(app: App, runId: number): Promise<void> {
  return rm(logFolder(app.folder, runId), { recursive: true, force: true });
}

export async function expireLogs(app: App, stopping?: AbortSignal): Promise<void> {
  const { db } = app;
  const span = { from: logsExpiredUpTo(db), to: cutoff(app, app.settings.log_retention_days) };
  const moments = db.column<number>(
    `SELECT DISTINCT finishedAt FROM runs WHERE finishedAt > $from AND finishedAt <= $to
     ORDER BY finishedAt LIMIT ${MOST_RUNS_IN_A_PASS}`,
    span,
  );
  const done: number[] = [];
  let reached = span.from;
  for (const finishedAt of moments) {
    if (stopping?.aborted) break;
    const ids = db.column<number>("SELECT id FROM runs WHERE finishedAt = $finishedAt", { finishedAt });
    await Promise.all(ids.map((id) => removeLogFiles(app, id)));
    done.push(...ids);
    reached = finishedAt;
  }
  if (done.length === 0) return;

  await inBatches(db, done, (id) => {
    db.run("DELETE FROM archived_logs WHERE jobId IN (SELECT id FROM jobs WHERE runId = $id)", { id });
  });
  db.run("REPLACE INTO log_expiry (id, finishedAt) VALUES (1, $reached)", { reached });
  log("info", "removed old logs", { runs: done.length });
}

/** Each workflow keeps its latest run, which its badge shows and the next run's number follows from. */
const IS_EXPIRED = `
  finishedAt <= $before
  AND (SELECT deletedAt FROM repositories WHERE id = runs.repositoryId) IS NULL
  AND number < (SELECT max(number) FROM runs AS later WHERE later.workflowId = runs.workflowId AND ${IS_NOT_TRIED})
  AND NOT EXISTS (SELECT 1 FROM artifacts WHERE runId = runs.id AND blob IS NOT NULL)`;

export async function expireRuns(app: App, stopping?: AbortSignal): Promise<void> {
  const before = cutoff(app, app.settings.run_retention_days);
  const ids = app.db.column<number>(`SELECT id FROM runs WHERE ${IS_EXPIRED} LIMIT ${MOST_RUNS_IN_A_PASS}`, { before });
  let runs = 0;
  for (const id of ids) {
    // Asked again, because it may have been run again since.
    if (stopping?.aborted || !app.db.get(`SELECT 1 FROM runs WHERE id = $id AND ${IS_EXPIRED}`, { id, before }))
      continue;
    await removeRun(app, id);
    runs++;
  }
  if (runs > 0) log("info", "removed old runs", { runs });
}

/** Whatever the retention is. Their commits then go with the other leftovers. */
export function expireTries(app: App): void {
  const ids = app.db.column<number>(
    `SELECT id FROM runs WHERE ref GLOB '${TRIES}*' AND finishedAt <= $before
       AND (SELECT deletedAt FROM repositories WHERE id = runs.repositoryId) IS NULL LIMIT ${MOST_TRIES_IN_A_PASS}`,
    { before: app.now() - TRIES_KEPT_FOR },
  );
  for (const run of runsById(app.db, ids).values()) app.db.transaction(() => deleteRun(app, run));
}

async function removeRun(app: App, id: number): Promise<void> {
  const [jobs = 0] = app.db.column<number>("SELECT count(*) FROM jobs WHERE runId = $id", { id });
  if (jobs > MOST_JOBS_DELETED_AT_ONCE) return discard(app, "runs", id);
  app.db.run("DELETE FROM runs WHERE id = $id", { id });
  await removeLogFiles(app, id);
}

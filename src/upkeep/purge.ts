// A deleted repository is only hidden. Its rows and files go here, a few at a time, and a restart carries on.
import { rm } from "node:fs/promises";
import { SECOND } from "../common/time.ts";
import { gitDirectory } from "../forge/repositories.ts";
import { logFolder } from "../results/log-file.ts";
import type { App } from "../store/app.ts";
import { inBatches } from "../store/batches.ts";
import { deletionSteps, type Rows } from "../store/cascade.ts";
import { unlessBackingUp } from "../store/folder-lock.ts";

// A backup waits for the pass that has begun. The next one carries on.
const LONGEST_PASS = 10 * SECOND;
const RUNS_AT_A_TIME = 100;

export async function purgeDeletedRepositories(app: App, stopping?: AbortSignal): Promise<void> {
  const ids = app.db.column<number>("SELECT id FROM repositories WHERE deletedAt IS NOT NULL ORDER BY deletedAt");
  if (ids.length === 0) return;
  const ending = AbortSignal.any([AbortSignal.timeout(LONGEST_PASS), ...(stopping ? [stopping] : [])]);
  await unlessBackingUp(app.folder, async () => {
    for (const id of ids) await purge(app, id, ending);
  });
}

/** Files go before the rows that lead to them. */
async function purge(app: App, id: number, ending: AbortSignal): Promise<void> {
  const { db } = app;
  const remove = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true });
  const deleteRows = (rows: Rows): Promise<void> => inBatches(db, until(ending, deletionSteps(db, rows)), () => {});
  while (!ending.aborted) {
    const runIds = db.column<number>(`SELECT id FROM runs WHERE repositoryId = $id LIMIT ${RUNS_AT_A_TIME}`, { id });
    if (runIds.length === 0) {
      await remove(gitDirectory(app, { id }));
      return deleteRows({ table: "repositories", column: "id", values: [id] });
    }
    for (const runId of runIds) await remove(logFolder(app.folder, runId));
    await deleteRows({ table: "runs", column: "id", values: runIds });
  }
}

function* until(ending: AbortSignal, steps: Iterable<void>): Generator<void> {
  for (const step of steps) {
    if (ending.aborted) return;
    yield step;
  }
}

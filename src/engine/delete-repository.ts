import { rm } from "node:fs/promises";
import { keepForksClosed } from "../forge/forks.ts";
import { gitDirectory, type Repository } from "../forge/repositories.ts";
import { logFolder } from "../results/log-file.ts";
import { announce } from "../store/app.ts";
import { onceCommitted, type Preparation } from "../store/changes.ts";
import { endTriggersAcross } from "./dispatch/trigger.ts";

/** Foreign keys take the rest of its rows, and the blob store then collects what only they named. */
export function deleteRepository(preparation: Preparation, repository: Repository): void {
  const { app } = preparation;
  const { db } = app;
  const { id } = repository;
  const runIds = db.column<number>("SELECT id FROM runs WHERE repositoryId = $id", { id });
  const heldJobIds = db.column<number>("SELECT jobId FROM tokens WHERE repositoryId = $id AND jobId NOT NULL", { id });
  keepForksClosed(db, repository);
  endTriggersAcross(app, repository);
  db.run("DELETE FROM outbox WHERE repositoryId = $id", { id });
  db.run("DELETE FROM repositories WHERE id = $id", { id });
  // A runner's heartbeat wakes, finds its job gone, and stops it.
  announce(app, ...heldJobIds.map((jobId) => `job:${jobId}` as const));
  const folders = [gitDirectory(app, repository), ...runIds.map((runId) => logFolder(app.folder, runId))];
  onceCommitted(preparation, async () => {
    for (const folder of folders) await rm(folder, { recursive: true, force: true });
  });
}

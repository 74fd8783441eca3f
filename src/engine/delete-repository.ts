import { keepForksClosed } from "../forge/forks.ts";
import { hideRepository } from "../forge/hide-repository.ts";
import type { Repository } from "../forge/repositories.ts";
import { type App, announce } from "../store/app.ts";
import { endTriggersAcross } from "./dispatch/trigger.ts";

/** Ends what it has in progress, and hides it. A sweep then removes its history. Call it in a transaction. */
export function deleteRepository(app: App, repository: Repository): void {
  const { db } = app;
  const { id } = repository;
  const heldJobIds = db.column<number>("SELECT jobId FROM tokens WHERE repositoryId = $id AND jobId NOT NULL", { id });
  keepForksClosed(db, repository);
  endTriggersAcross(app, repository, `${repository.fullName} was deleted.`);
  // Without its jobs a run holds no runner, timer or place in a queue. Its row stays, to lead the sweep to its logs.
  db.run("DELETE FROM jobs WHERE runId IN (SELECT id FROM runs WHERE repositoryId = $id AND finishedAt IS NULL)", {
    id,
  });
  hideRepository(app, id);
  // A runner's heartbeat wakes, finds its job gone, and stops it.
  announce(app, ...heldJobIds.map((jobId) => `job:${jobId}` as const));
}

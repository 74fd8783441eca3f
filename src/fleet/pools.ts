import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import { type App, announce } from "../store/app.ts";
import type { Db } from "../store/database.ts";

export type Queue = { name: string; pausedReason: string | null };
export type Pool = { id: number; name: string; queues: Queue[]; repositoryIds: number[] };

export function listPools(db: Db): Pool[] {
  return db.all<Pick<Pool, "id" | "name">>("SELECT id, name FROM pools ORDER BY name").map(({ id, name }) => ({
    id,
    name,
    queues: db.all<Queue>("SELECT name, pausedReason FROM queues WHERE poolId = $id ORDER BY name", { id }),
    repositoryIds: db.column<number>("SELECT repositoryId FROM pool_repositories WHERE poolId = $id", { id }),
  }));
}

export function poolId(db: Db, name: string): number {
  const [id] = db.column<number>("SELECT id FROM pools WHERE name = $name", { name });
  return id ?? refuse("not_found", `No pool is named ${quote(name)}.`);
}

export function queueId(db: Db, pool: string, name: string): number {
  const sql = "SELECT id FROM queues WHERE poolId = $poolId AND name = $name";
  const [id] = db.column<number>(sql, { poolId: poolId(db, pool), name });
  return id ?? refuse("not_found", `The pool ${quote(pool)} has no queue named ${quote(name)}.`);
}

export function ensurePool(app: App, name: string): void {
  app.db.run("INSERT OR IGNORE INTO pools (name, createdAt) VALUES ($name, $now)", { name, now: app.now() });
}

export function ensureQueue(db: Db, pool: string, name: string): void {
  db.run("INSERT OR IGNORE INTO queues (poolId, name) VALUES ($poolId, $name)", { poolId: poolId(db, pool), name });
}

/** A paused queue's runners finish what they hold and take nothing more. A null reason resumes it. */
export function setQueuePause(app: App, pool: string, name: string, pausedReason: string | null): void {
  app.db.update("queues", { id: queueId(app.db, pool, name) }, { pausedReason });
  announce(app, "work");
}

export function setPoolServes(app: App, pool: string, repositoryId: number, serves: boolean): void {
  const sql = serves
    ? "INSERT OR IGNORE INTO pool_repositories (poolId, repositoryId) VALUES ($poolId, $repositoryId)"
    : "DELETE FROM pool_repositories WHERE poolId = $poolId AND repositoryId = $repositoryId";
  app.db.run(sql, { poolId: poolId(app.db, pool), repositoryId });
  announce(app, "work");
}

export function setPoolRequiresSignatures(db: Db, pool: string, requiresSignatures: boolean): void {
  db.update("pools", { id: poolId(db, pool) }, { requiresSignatures });
}

import { refuse } from "../common/refusal.ts";
import { oneOf, quote } from "../common/words.ts";
import { type App, announce } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import type { Taker } from "./matching.ts";
import { poolId, requirePlainName } from "./pools.ts";

/** It is matched against jobs as a runner is. `lastSeenAt` is when its autoscaler last asked, if it has one. */
export type Queue = Taker & { id: number; pool: string; queue: string };

type QueueRow = Omit<Queue, "profile" | "repositoryIds"> & { profile: string | null; repositoryIds: string };

/** In the metrics, the runners that are in no queue and the jobs that are for none. */
export const UNASSIGNED = "unassigned";
const DEFAULT_QUEUE = "default";

export function listQueues(db: Db): Queue[] {
  const rows = db.all<QueueRow>(
    `SELECT queues.id, pools.name AS pool, queues.name AS queue, pools.name || '/' || queues.name AS name,
            pausedReason, profile, scalerSeenAt AS lastSeenAt,
            (SELECT json_group_array(repositoryId) FROM pool_repositories WHERE poolId = pools.id) AS repositoryIds
     FROM queues JOIN pools ON pools.id = poolId
     ORDER BY pools.name, queues.name`,
  );
  return rows.map((row) => ({
    ...row,
    profile: row.profile ? JSON.parse(row.profile) : undefined,
    repositoryIds: JSON.parse(row.repositoryIds),
  }));
}

export function queueId(db: Db, pool: string, name: string): number {
  const sql = "SELECT id FROM queues WHERE poolId = $poolId AND name = $name";
  const [id] = db.column<number>(sql, { poolId: poolId(db, pool), name });
  return id ?? refuse("not_found", `The pool ${quote(pool)} has no queue named ${quote(name)}.`);
}

/** The queue that a newcomer named, or else the pool's only one, or else "default". */
export function chooseQueue(db: Db, pool: string, name?: string): Queue {
  const ofPool = (): Queue[] => listQueues(db).filter((queue) => queue.pool === pool);
  if (name === undefined && ofPool().length === 0) ensureQueue(db, pool, DEFAULT_QUEUE);
  const queues = ofPool();
  const wanted = name ?? (queues.length === 1 ? queues[0]?.queue : undefined) ?? DEFAULT_QUEUE;
  const chosen = queues.find(({ queue }) => queue.toLowerCase() === wanted.toLowerCase());
  if (chosen) return chosen;
  const advice = queues.length > 0 ? `Give --queue ${oneOf(queues.map(({ queue }) => queue))}.` : "Create it first.";
  return refuse("not_found", `The pool ${quote(pool)} has no queue named ${quote(wanted)}. ${advice}`);
}

export function ensureQueue(db: Db, pool: string, name: string): void {
  requirePlainName(name);
  if (name.toLowerCase() === UNASSIGNED) refuse("invalid", `${quote(name)} is reserved for runners in no queue.`);
  db.run("INSERT OR IGNORE INTO queues (poolId, name) VALUES ($poolId, $name)", { poolId: poolId(db, pool), name });
}

/** A paused queue's runners finish what they hold and take nothing more. A null reason resumes it. */
export function setQueuePause(app: App, pool: string, name: string, pausedReason: string | null): void {
  app.db.update("queues", { id: queueId(app.db, pool, name) }, { pausedReason });
  announce(app, "work", "fleet");
}

/** A runner in no queue serves every repository, so none may be left behind. */
export function deleteQueue(db: Db, pool: string, name: string): void {
  const id = queueId(db, pool, name);
  if (db.get("SELECT 1 FROM runners WHERE queueId = $id AND digest IS NOT NULL", { id })) {
    refuse("conflict", `The queue ${quote(name)} still has runners. Remove them first.`);
  }
  db.run("DELETE FROM queues WHERE id = $id", { id });
}

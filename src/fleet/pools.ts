import type { Account } from "../accounts/accounts.ts";
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import { SELECT_REPOSITORIES } from "../forge/repositories.ts";
import { type App, announce } from "../store/app.ts";
import type { Bit, Db } from "../store/database.ts";
import { selectIn } from "../store/query.ts";

export type Pool = { id: number; name: string };

/** Names appear in addresses, metrics and shell commands. */
export function requirePlainName(name: string): void {
  if (/^[a-z\d][\w. -]{0,99}$/i.test(name)) return;
  refuse("invalid", `${quote(name)} is not a valid name. Use up to 100 letters, digits, spaces, ".", "-" and "_".`);
}

/** An administrator manages them all. */
export function poolsManagedBy(db: Db, { id, isAdmin }: Account): Pool[] {
  return db.all(
    `SELECT id, name FROM pools
     WHERE $isAdmin OR id IN (SELECT poolId FROM pool_maintainers WHERE userId = $id)
     ORDER BY name`,
    { id, isAdmin },
  );
}

export function noSuchPool(name: string): never {
  return refuse("not_found", `No pool is named ${quote(name)}.`);
}

export function poolId(db: Db, name: string): number {
  return db.column<number>("SELECT id FROM pools WHERE name = $name", { name })[0] ?? noSuchPool(name);
}

export function ensurePool(app: App, name: string): void {
  requirePlainName(name);
  app.db.run("INSERT OR IGNORE INTO pools (name, createdAt) VALUES ($name, $now)", { name, now: app.now() });
}

export function deletePool(db: Db, { id, name }: Pool): void {
  if (db.get("SELECT 1 FROM queues WHERE poolId = $id", { id })) {
    refuse("conflict", `The pool ${quote(name)} still has queues. Delete them first.`);
  }
  db.run("DELETE FROM pools WHERE id = $id", { id });
}

export function repositoriesServed(db: Db, { id }: Pool): number[] {
  return db.column("SELECT repositoryId FROM pool_repositories WHERE poolId = $id", { id });
}

export function setPoolServes(app: App, pool: string, repositoryId: number, serves: boolean): void {
  const sql = serves
    ? "INSERT OR IGNORE INTO pool_repositories (poolId, repositoryId) VALUES ($poolId, $repositoryId)"
    : "DELETE FROM pool_repositories WHERE poolId = $poolId AND repositoryId = $repositoryId";
  app.db.run(sql, { poolId: poolId(app.db, pool), repositoryId });
  announce(app, "work", "fleet");
}

/** A pool that names no repository serves them all, so this takes the place of its last. */
const NO_REPOSITORY = -1;

/** For a repository that changes hands. It stays in the pools to which that user could have added it. Returns the others. */
export function leavePools(app: App, repositoryId: number, by: Account): string[] {
  const kept = poolsManagedBy(app.db, by).map(({ id }) => id);
  const sql = "SELECT id, name FROM pools JOIN pool_repositories ON poolId = id WHERE repositoryId = $repositoryId";
  const left = app.db.all<Pool>(sql, { repositoryId }).filter(({ id }) => !kept.includes(id));
  for (const pool of left) {
    if (repositoriesServed(app.db, pool).length === 1) setPoolServes(app, pool.name, NO_REPOSITORY, true);
    setPoolServes(app, pool.name, repositoryId, false);
  }
  return left.map(({ name }) => name);
}

export function openPoolToAll(app: App, { id }: Pool): void {
  app.db.run("DELETE FROM pool_repositories WHERE poolId = $id", { id });
  announce(app, "work", "fleet");
}

export function setPoolRequiresSignatures(db: Db, pool: string, isRequired: boolean): void {
  db.update("pools", { id: poolId(db, pool) }, { requiresSignatures: isRequired });
}

export type PoolDetails = {
  requiresSignatures: boolean;
  repositories: string[];
  maintainers: string[];
  servesAll: boolean;
};

const SELECT_DETAILS = `
  SELECT id, requiresSignatures, NOT EXISTS (SELECT 1 FROM pool_repositories WHERE poolId = pools.id) AS servesAll,
    (SELECT json_group_array(fullName ORDER BY id) FROM (${SELECT_REPOSITORIES})
     WHERE id IN (SELECT repositoryId FROM pool_repositories WHERE poolId = pools.id)) AS repositories,
    (SELECT json_group_array(name ORDER BY name) FROM pool_maintainers JOIN accounts ON accounts.id = userId
     WHERE poolId = pools.id) AS maintainers
  FROM pools`;

export function detailsOfPools(db: Db, ids: number[]): Map<number, PoolDetails> {
  type Row = { id: number; requiresSignatures: Bit; servesAll: Bit; repositories: string; maintainers: string };
  const detailsOf = (row: Row): PoolDetails => ({
    requiresSignatures: row.requiresSignatures === 1,
    servesAll: row.servesAll === 1,
    repositories: JSON.parse(row.repositories),
    maintainers: JSON.parse(row.maintainers),
  });
  return new Map(selectIn<Row>(db, SELECT_DETAILS, "pools.id", ids).map((row) => [row.id, detailsOf(row)]));
}

export function setMaintainer(db: Db, pool: Pool, user: Account, maintains: boolean): void {
  const sql = maintains
    ? "INSERT OR IGNORE INTO pool_maintainers (userId, poolId) VALUES ($userId, $poolId)"
    : "DELETE FROM pool_maintainers WHERE userId = $userId AND poolId = $poolId";
  db.run(sql, { userId: user.id, poolId: pool.id });
}

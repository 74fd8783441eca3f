import { Database, SQLiteError } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { refuse } from "../common/refusal.ts";
import { HOUR } from "../common/time.ts";

/** One server to a data folder. */
export function lockFolder(folder: string): Disposable {
  const refusal = `Another server is using ${resolve(folder)}. Stop it, or give this one its own --data.`;
  return lockOrRefuse(folder, "server.lock", refusal);
}

/** It is SQLite's file lock, which the system releases however the process ends. */
export function lockOrRefuse(folder: string, name: string, refusal: string): Disposable {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = new Database(join(folder, name), { create: true });
  try {
    lock.run("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    lock.close();
    if (!(error instanceof SQLiteError && error.code === "SQLITE_BUSY")) throw error;
    return refuse("conflict", refusal);
  }
}

const LONGEST_WAIT_FOR_SWEEPS = HOUR;

/** While a backup holds this, no sweep removes a file. It waits for those that have begun, and for another backup. */
export function lockForBackup(folder: string): Disposable {
  const lock = new Database(join(folder, "backup.lock"), { create: true });
  lock.run(`PRAGMA busy_timeout = ${LONGEST_WAIT_FOR_SWEEPS}; BEGIN EXCLUSIVE`);
  return lock;
}

/** For a sweep that removes files. Its next pass makes up for one that is left out. */
export async function unlessBackingUp(folder: string, work: () => Promise<void>): Promise<void> {
  using lock = new Database(join(folder, "backup.lock"), { create: true });
  try {
    lock.run("BEGIN; SELECT 1 FROM sqlite_schema");
  } catch (error) {
    if (error instanceof SQLiteError && error.code === "SQLITE_BUSY") return;
    throw error;
  }
  await work();
}

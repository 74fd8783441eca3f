import { Database, SQLiteError } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { refuse } from "../common/refusal.ts";

/** One server to a data folder. It is SQLite's file lock, which the system releases however the process ends. */
export function lockFolder(folder: string): Disposable {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = new Database(join(folder, "server.lock"), { create: true });
  try {
    lock.run("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    lock.close();
    if (!(error instanceof SQLiteError && error.code === "SQLITE_BUSY")) throw error;
    return refuse("conflict", `Another server is using ${resolve(folder)}. Stop it, or give this one its own --data.`);
  }
}

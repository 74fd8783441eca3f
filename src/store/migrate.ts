import { chmodSync, renameSync, rmSync } from "node:fs";
import { MIGRATIONS } from "../../migrations/index.ts";
import { messageOf, refuse } from "../common/refusal.ts";
import type { Db } from "./database.ts";

export const CURRENT_FORMAT: number = MIGRATIONS.length;

/** All of the way, or not at all. `file` is the database's, and a copy is left beside it for going back. */
export function migrate(db: Db, file: string, migrations: string[] = MIGRATIONS): void {
  const before = readableFormat(db, migrations.length);
  if (before === migrations.length) return;
  try {
    if (before > 0) keepCopy(db, `${file}.format-${before}`);
    db.transaction(() => {
      // Read again under the lock: another process may have just done this.
      for (const migration of migrations.slice(readableFormat(db, migrations.length))) db.script(migration);
      db.script(`PRAGMA user_version = ${migrations.length}`);
    });
  } catch (error) {
    const step = `from format ${before} to ${migrations.length}`;
    refuse("conflict", `${file} could not be brought ${step}, and is as it was: ${messageOf(error)}`);
  }
}

export function readableFormat(db: Db, newest: number = CURRENT_FORMAT): number {
  return requireReadable("The data folder", db.column<number>("PRAGMA user_version")[0] ?? 0, newest);
}

export function requireReadable(what: string, format: number, newest: number = CURRENT_FORMAT): number {
  if (format <= newest) return format;
  const versions = `format ${format}, and this one reads up to ${newest}`;
  return refuse("conflict", `${what} was written by a newer reviewos (${versions}). Upgrade reviewos.`);
}

function keepCopy(db: Db, file: string): void {
  const draft = `${file}.${process.pid}`;
  try {
    // A start that was killed may have left one, and in a container the next start has the same process id.
    rmSync(draft, { force: true });
    db.copyTo(draft);
    chmodSync(draft, 0o600);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

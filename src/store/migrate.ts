import { MIGRATIONS } from "../../migrations/index.ts";
import { refuse } from "../common/refusal.ts";
import type { Db } from "./database.ts";

export function migrate(db: Db): void {
  if (formatVersion(db) === MIGRATIONS.length) return;
  db.transaction(() => {
    // Read again under the lock: another process may have just done this.
    const version = formatVersion(db);
    if (version > MIGRATIONS.length) {
      const versions = `format ${version}, and this one reads up to ${MIGRATIONS.length}`;
      refuse("conflict", `The data folder was written by a newer reviewos (${versions}). Upgrade reviewos.`);
    }
    for (const migration of MIGRATIONS.slice(version)) db.script(migration);
    db.script(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
}

function formatVersion(db: Db): number {
  return db.column<number>("PRAGMA user_version")[0] ?? 0;
}

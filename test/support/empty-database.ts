// Migrating a new database is most of what starting a server costs, so tests copy one that has been migrated.
import { copyFileSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { MIGRATIONS } from "../../migrations/index.ts";
import { DATABASE_FILE } from "../../src/store/app.ts";
import { Db } from "../../src/store/database.ts";
import { migrate } from "../../src/store/migrate.ts";
import { PROJECT } from "./shell.ts";

const TEMPLATE = join(PROJECT, "node_modules/.cache/reviewos", `${Bun.hash(MIGRATIONS.join("\n")).toString(36)}.db`);

function buildTemplate() {
  // Another test process may be building it too.
  const draft = `${TEMPLATE}.${crypto.randomUUID()}`;
  mkdirSync(dirname(draft), { recursive: true });
  const db = new Db(draft);
  migrate(db, draft);
  db.close();
  renameSync(draft, TEMPLATE);
}

/** Makes the data folder, with a database that has every table and no rows. */
export function makeDataFolder(folder) {
  if (!existsSync(TEMPLATE)) buildTemplate();
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  copyFileSync(TEMPLATE, join(folder, DATABASE_FILE));
}

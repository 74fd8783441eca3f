// Migrating a new database is most of what starting a throwaway server costs, so it copies one that has been migrated.
import { copyFileSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { MIGRATIONS } from "../../migrations/index.ts";
import { DATABASE_FILE } from "./app.ts";
import { Db } from "./database.ts";
import { migrate } from "./migrate.ts";

/** Makes the data folder, with a database that has every table and no rows. The model is kept in `cacheFolder`. */
export function makeDataFolder(folder: string, cacheFolder: string): void {
  const model = join(cacheFolder, `${Bun.hash(MIGRATIONS.join("\n")).toString(36)}.db`);
  if (!existsSync(model)) buildModel(model);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  copyFileSync(model, join(folder, DATABASE_FILE));
}

function buildModel(model: string): void {
  // Another process may be building it too.
  const draft = `${model}.${crypto.randomUUID()}`;
  mkdirSync(dirname(draft), { recursive: true });
  const db = new Db(draft);
  migrate(db, draft);
  db.close();
  renameSync(draft, model);
}

import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { checkNameAndValue } from "./names.ts";

export type Variable = { name: string; value: string; updatedAt: number };

export function setVariable(app: App, repositoryId: number, written: string, value: string): void {
  app.db.run(
    `INSERT OR REPLACE INTO variables (repositoryId, name, value, updatedAt)
     VALUES ($repositoryId, $name, $value, $now)`,
    { repositoryId, name: checkNameAndValue(written, value), value, now: app.now() },
  );
}

export function deleteVariable(db: Db, repositoryId: number, name: string): void {
  const sql = "DELETE FROM variables WHERE repositoryId = $repositoryId AND name = upper($name)";
  if (db.run(sql, { repositoryId, name }) === 0) refuse("not_found", `There is no variable named ${quote(name)}.`);
}

export function listVariables(db: Db, repositoryId: number): Variable[] {
  const sql = "SELECT name, value, updatedAt FROM variables WHERE repositoryId = $repositoryId ORDER BY name";
  return db.all(sql, { repositoryId });
}

/** The `vars` context. */
export function variablesOf(db: Db, repositoryId: number): Record<string, string> {
  return Object.fromEntries(listVariables(db, repositoryId).map(({ name, value }) => [name, value]));
}

import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { type Holder, narrowest } from "./holders.ts";
import { checkNameAndValue } from "./names.ts";

export type Variable = Holder & { name: string; value: string; createdAt: number; updatedAt: number };

export function setVariable(app: App, holder: Holder, written: string, value: string): void {
  app.db.run(
    `INSERT INTO variables (level, holderId, name, value, createdAt, updatedAt)
     VALUES ($level, $holderId, $name, $value, $now, $now)
     ON CONFLICT DO UPDATE SET value = $value, updatedAt = $now`,
    { ...holder, name: checkNameAndValue(written, value), value, now: app.now() },
  );
}

export function deleteVariable(db: Db, holder: Holder, name: string): void {
  const sql = "DELETE FROM variables WHERE level = $level AND holderId = $holderId AND name = upper($name)";
  if (db.run(sql, { ...holder, name }) === 0) refuse("not_found", `There is no variable named ${quote(name)}.`);
}

/** Jobs and the page that explains them both read this, so they cannot disagree. */
export function listVariables(db: Db, holders: Holder[]): (Variable & { overrides: Variable[] })[] {
  const sql = "SELECT * FROM variables WHERE level = $level AND holderId = $holderId";
  return narrowest(holders.flatMap((holder) => db.all<Variable>(sql, holder)));
}

/** The `vars` context. */
export function variablesOf(db: Db, holders: Holder[]): Record<string, string> {
  return Object.fromEntries(listVariables(db, holders).map(({ name, value }) => [name, value]));
}

/** How many holders under this one have a value of their own for the name. */
export function countOverrides(db: Db, holder: Holder, name: string): number {
  const [overrides = 0] = db.column<number>(
    `SELECT count(*) FROM variables
     LEFT JOIN environments ON environments.id = variables.environmentId
     LEFT JOIN repositories ON repositories.id = coalesce(variables.repositoryId, environments.repositoryId)
     WHERE variables.name = upper($name) AND level <> $level
       AND $holderId = CASE $level
         WHEN 'instance' THEN 0
         WHEN 'owner' THEN repositories.ownerId
         WHEN 'repository' THEN repositories.id
       END`,
    { ...holder, name },
  );
  return overrides;
}

import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { type Holder, narrowest } from "./holders.ts";
import { checkNameAndValue } from "./names.ts";
import { isReference, parseReference } from "./stores.ts";

export type SecretRow = Holder & { name: string; sealed: string; createdAt: number; updatedAt: number };

/** A value that is copied to another row, even under the same name, does not open there. */
function placeOf({ level, holderId }: Holder, name: string): string {
  return `secret/${level}/${holderId}/${name}`;
}

export function setSecret(app: App, holder: Holder, written: string, value: string): void {
  const name = checkNameAndValue(written, value);
  if (isReference(value)) parseReference(app.settings, value);
  app.db.run(
    `INSERT INTO secrets (level, holderId, name, sealed, createdAt, updatedAt)
     VALUES ($level, $holderId, $name, $sealed, $now, $now)
     ON CONFLICT DO UPDATE SET sealed = $sealed, updatedAt = $now`,
    { ...holder, name, sealed: app.key.seal(placeOf(holder, name), value), now: app.now() },
  );
}

export function deleteSecret(db: Db, holder: Holder, name: string): void {
  const sql = "DELETE FROM secrets WHERE level = $level AND holderId = $holderId AND name = upper($name)";
  if (db.run(sql, { ...holder, name }) === 0) refuse("not_found", `There is no secret named ${quote(name)}.`);
}

export function listSecrets(db: Db, holders: Holder[]): SecretRow[] {
  const sql = "SELECT * FROM secrets WHERE level = $level AND holderId = $holderId";
  return narrowest(holders.flatMap((holder) => db.all<SecretRow>(sql, holder)));
}

/** The values, or only the wanted ones, for a job that is being claimed, or for its key for reuse. */
export function openSecrets(app: App, holders: Holder[], wanted?: string[]): Record<string, string> {
  const rows = listSecrets(app.db, holders).filter(({ name }) => wanted?.includes(name) ?? true);
  const entries = rows.map(({ name, sealed, ...holder }) => {
    const value = app.key.tryOpen(placeOf(holder, name), sealed);
    if (value === undefined) {
      refuse("conflict", `The ${holder.level}'s secret ${name} cannot be decrypted. Set it again.`);
    }
    return [name, value];
  });
  return Object.fromEntries(entries);
}

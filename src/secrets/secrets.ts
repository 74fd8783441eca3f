import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { checkNameAndValue } from "./names.ts";

function placeOf(repositoryId: number, name: string): string {
  return `secret/repository/${repositoryId}/${name}`;
}

export function setSecret(app: App, repositoryId: number, written: string, value: string): void {
  const name = checkNameAndValue(written, value);
  const sealed = app.key.seal(placeOf(repositoryId, name), value);
  app.db.run(
    `INSERT OR REPLACE INTO secrets (repositoryId, name, sealed, updatedAt)
     VALUES ($repositoryId, $name, $sealed, $now)`,
    { repositoryId, name, sealed, now: app.now() },
  );
}

export function deleteSecret(db: Db, repositoryId: number, name: string): void {
  const sql = "DELETE FROM secrets WHERE repositoryId = $repositoryId AND name = upper($name)";
  if (db.run(sql, { repositoryId, name }) === 0) refuse("not_found", `There is no secret named ${quote(name)}.`);
}

export function listSecrets(db: Db, repositoryId: number): { name: string; updatedAt: number }[] {
  return db.all("SELECT name, updatedAt FROM secrets WHERE repositoryId = $repositoryId ORDER BY name", {
    repositoryId,
  });
}

/** The values, for a job that is being claimed. Nothing else reads them. */
export function openSecrets(app: App, repositoryId: number): Record<string, string> {
  const sql = "SELECT name, sealed FROM secrets WHERE repositoryId = $repositoryId";
  const entries = app.db.all<{ name: string; sealed: string }>(sql, { repositoryId }).map(({ name, sealed }) => {
    try {
      return [name, app.key.open(placeOf(repositoryId, name), sealed)];
    } catch {
      return refuse("conflict", `The secret ${name} cannot be decrypted. Set it again.`);
    }
  });
  return Object.fromEntries(entries);
}

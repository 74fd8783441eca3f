// Whose an SSH key is: a user's, or as a deploy key a repository's.
import type { Actor } from "../../accounts/actor.ts";
import { findSshKey, sshKeyHolder } from "../../accounts/ssh-keys.ts";
import { deployKeyActor, findDeployKey } from "../../forge/deploy-keys.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";

export type KeyId = { table: "ssh_keys" | "deploy_keys"; id: number };

export function findKey(db: Db, fingerprint: string): { keyId: KeyId; publicKey: string } | undefined {
  const own = findSshKey(db, fingerprint);
  const key = own ?? findDeployKey(db, fingerprint);
  return key && { keyId: { table: own ? "ssh_keys" : "deploy_keys", id: key.id }, publicKey: key.publicKey };
}

/** Nobody, once the key is removed or its user disabled. */
export function keyActor(db: Db, { table, id }: KeyId): Exclude<Actor, { kind: "anonymous" | "job" }> | undefined {
  if (table === "deploy_keys") return deployKeyActor(db, id);
  const user = sshKeyHolder(db, id);
  return user && { kind: "user", user };
}

export function noteKeyUsed(app: App, { table, id }: KeyId): void {
  app.db.update(table, { id }, { usedAt: app.now() });
}

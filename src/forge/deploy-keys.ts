// A deploy key is an SSH key that belongs to one repository, and to no person.
import type { BotActor } from "../accounts/actor.ts";
import { createBot, DEPLOY_KEY_BOT, findBot } from "../accounts/bots.ts";
import { keyColumns, type PublicKey } from "../accounts/ssh-keys.ts";
import { refuse } from "../common/refusal.ts";
import type { Bit, Db } from "../store/database.ts";
import { isOpenToBots } from "./access.ts";
import type { ChangeContext } from "./change-context.ts";
import { type Repository, repositoryById } from "./repositories.ts";

export type DeployKey = {
  id: number;
  repositoryId: number;
  name: string;
  fingerprint: string;
  /** The type and the key, as in `authorized_keys`. */
  publicKey: string;
  canWrite: Bit;
  addedBy: string;
  createdAt: number;
  usedAt: number | null;
};

const MOST_KEYS = 100;

export function addDeployKey(
  { app, repository, sender }: ChangeContext,
  key: PublicKey,
  { name, canWrite }: { name?: string; canWrite: boolean },
): DeployKey {
  const { db } = app;
  if (!isOpenToBots(db, repository)) {
    refuse("conflict", `${repository.fullName} is a fork of a private repository, so it cannot have deploy keys.`);
  }
  if (listDeployKeys(db, repository).length >= MOST_KEYS) {
    refuse("conflict", `${repository.fullName} is at the limit of ${MOST_KEYS} deploy keys. Delete one first.`);
  }
  if (!findBot(db, DEPLOY_KEY_BOT)) createBot(app, DEPLOY_KEY_BOT);
  const row = { ...keyColumns(app, key, name), repositoryId: repository.id, canWrite, addedBy: sender.name };
  return requireDeployKey(db, repository, db.insert("deploy_keys", row));
}

export function listDeployKeys(db: Db, { id }: Repository): DeployKey[] {
  return db.all("SELECT * FROM deploy_keys WHERE repositoryId = $id ORDER BY id DESC", { id });
}

export function requireDeployKey(db: Db, repository: Repository, id: number): DeployKey {
  const key = deployKeyById(db, id);
  return key?.repositoryId === repository.id ? key : refuse("not_found", `${repository.fullName} has no such key.`);
}

function deployKeyById(db: Db, id: number): DeployKey | undefined {
  return db.get("SELECT * FROM deploy_keys WHERE id = $id", { id });
}

export function findDeployKey(db: Db, fingerprint: string): DeployKey | undefined {
  return db.get("SELECT * FROM deploy_keys WHERE fingerprint = $fingerprint", { fingerprint });
}

export function removeDeployKey(db: Db, { id }: DeployKey): void {
  db.run("DELETE FROM deploy_keys WHERE id = $id", { id });
}

/** It has none of the rights of whoever added it. Nobody, once the key is removed. */
export function deployKeyActor(db: Db, id: number): BotActor | undefined {
  const key = deployKeyById(db, id);
  const repository = key && repositoryById(db, key.repositoryId);
  const bot = findBot(db, DEPLOY_KEY_BOT);
  if (!key || !repository || !bot) return undefined;
  return {
    kind: "bot",
    bot,
    credential: { kind: "deploy-key" },
    reach: { ownerId: repository.ownerId, repositoryIds: [repository.id] },
    token: { id: 0, repositoryId: repository.id, scopes: { contents: key.canWrite ? "write" : "read" } },
    lacksWorkflows: false,
  };
}

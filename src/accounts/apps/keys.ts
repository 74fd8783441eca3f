// An app's keys. Only the public half is kept, so neither the database nor a backup can sign as an app.
import { createHash, generateKeyPair } from "node:crypto";
import { promisify } from "node:util";
import { refuse } from "../../common/refusal.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import type { BotApp } from "./apps.ts";

export type AppKey = { id: number; publicKey: string; fingerprint: string; createdAt: number; usedAt: number | null };
export type KeyPair = { privateKey: string; publicKey: string; fingerprint: string };

// Each one is tried on every JWT, which does not say which key signed it.
const MOST_KEYS = 25;

/** In the forms that GitHub uses: PKCS #1, and a digest of the public key's DER. */
export async function generateAppKey(): Promise<KeyPair> {
  const { privateKey, publicKey } = await promisify(generateKeyPair)("rsa", { modulusLength: 2048 });
  const der = publicKey.export({ type: "spki", format: "der" });
  return {
    privateKey: String(privateKey.export({ type: "pkcs1", format: "pem" })),
    publicKey: String(publicKey.export({ type: "spki", format: "pem" })),
    fingerprint: `SHA256:${createHash("sha256").update(der).digest("base64")}`,
  };
}

export function addAppKey(app: App, botApp: BotApp, { publicKey, fingerprint }: KeyPair): number {
  if (listAppKeys(app.db, botApp).length >= MOST_KEYS) {
    refuse("conflict", `${botApp.name} is at the limit of ${MOST_KEYS} keys. Delete one first.`);
  }
  return app.db.insert("app_keys", { appId: botApp.id, publicKey, fingerprint, createdAt: app.now() });
}

export function listAppKeys(db: Db, { id }: BotApp): AppKey[] {
  return db.all("SELECT * FROM app_keys WHERE appId = $id ORDER BY id DESC", { id });
}

/** The tokens that were made with it go too. Returns its fingerprint. */
export function removeAppKey(db: Db, botApp: BotApp, id: number): string {
  const sql = "DELETE FROM app_keys WHERE id = $id AND appId = $appId RETURNING fingerprint";
  return db.column<string>(sql, { id, appId: botApp.id })[0] ?? refuse("not_found", `${botApp.name} has no key ${id}.`);
}

import { createHash, createPublicKey } from "node:crypto";
import { refuse } from "../common/refusal.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { type Account, enabledUser } from "./accounts.ts";

export type SshKey = {
  id: number;
  userId: number;
  name: string;
  fingerprint: string;
  /** The type and the key, as in `authorized_keys`. */
  publicKey: string;
  createdAt: number;
  usedAt: number | null;
};

const KEY_TYPES = /^(ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp(256|384|521))$/;
const FEWEST_RSA_BITS = 2048;

/** As `ssh-keygen -l` prints it. */
export function fingerprintOf(key: Uint8Array): string {
  return `SHA256:${createHash("sha256").update(key).digest("base64").replace(/=+$/, "")}`;
}

export type PublicKey = { type: string; comment: string; bytes: Buffer };

/** What a user's key and a deploy key both keep. Without a name, the key's own comment is its name. */
export function keyColumns(
  app: App,
  { type, comment, bytes }: PublicKey,
  name?: string,
): Pick<SshKey, "name" | "fingerprint" | "publicKey" | "createdAt"> {
  const fingerprint = fingerprintOf(bytes);
  const isDeployed = app.db.get("SELECT 1 FROM deploy_keys WHERE fingerprint = $fingerprint", { fingerprint });
  if (isDeployed || findSshKey(app.db, fingerprint)) {
    refuse("conflict", "This key is in use already. A key belongs to one user, or to one repository.");
  }
  const publicKey = `${type} ${bytes.toString("base64")}`;
  return { name: name ?? (comment.slice(0, 255) || type), fingerprint, publicKey, createdAt: app.now() };
}

export function addSshKey(app: App, user: Account, key: PublicKey, name?: string): SshKey {
  const row = { userId: user.id, ...keyColumns(app, key, name), usedAt: null };
  return { id: app.db.insert("ssh_keys", row), ...row };
}

/** `text` is the content of a `.pub` file. */
export async function parsePublicKey(text: string): Promise<PublicKey> {
  if (/PRIVATE KEY|^PuTTY-User-Key-File/.test(text)) {
    refuse("invalid", "This is a private key, which must stay with you. Give the file whose name ends in .pub.");
  }
  const key = (await import("ssh2")).default.utils.parseKey(text);
  if (key instanceof Error || !KEY_TYPES.test(key.type)) {
    refuse("invalid", "This is not an Ed25519, ECDSA or RSA public key. Give a line like: ssh-ed25519 AAAAC3Nz…");
  }
  if (key.type === "ssh-rsa" && rsaBits(key.getPublicPEM()) < FEWEST_RSA_BITS) {
    refuse("invalid", `An RSA key needs ${FEWEST_RSA_BITS} bits or more. Make another: ssh-keygen -t ed25519`);
  }
  return { type: key.type, comment: key.comment, bytes: key.getPublicSSH() };
}

function rsaBits(pem: string): number {
  return createPublicKey(pem).asymmetricKeyDetails?.modulusLength ?? 0;
}

export function findSshKey(db: Db, fingerprint: string): SshKey | undefined {
  return db.get("SELECT * FROM ssh_keys WHERE fingerprint = $fingerprint", { fingerprint });
}

/** Nobody, once the key is removed or its user disabled. */
export function sshKeyHolder(db: Db, id: number): Account | undefined {
  return enabledUser(db, db.column<number>("SELECT userId FROM ssh_keys WHERE id = $id", { id })[0]);
}

export function listSshKeys(db: Db, { id }: Account): SshKey[] {
  return db.all("SELECT * FROM ssh_keys WHERE userId = $id ORDER BY id DESC", { id });
}

/** Returns the name that it had. */
export function removeSshKey(db: Db, user: Account, id: number): string {
  const sql = "DELETE FROM ssh_keys WHERE id = $id AND userId = $userId RETURNING name";
  return db.column<string>(sql, { id, userId: user.id })[0] ?? refuse("not_found", "You have no such key.");
}

// Codes that work once, for one purpose, and are kept only as digests.
import { DAY, HOUR, MINUTE } from "../common/time.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { newCredential } from "../store/key.ts";
import { type Account, enabledUser } from "./accounts.ts";

const LIFETIMES = {
  "sign-in": DAY,
  "password reset": HOUR,
  // Held by a browser that has passed the first factor.
  "second factor": 10 * MINUTE,
  // Belongs to the administrator who invited, since the newcomer has no account yet.
  "sign-up": 7 * DAY,
};

export type Purpose = keyof typeof LIFETIMES;
export type OneTimeCode = { id: number; note: string; expiresAt: number };

export function issueCode(app: App, purpose: Purpose, user: Account, note = ""): string {
  const code = newCredential("rvl");
  const digest = app.key.digest(purpose, code);
  app.db.insert("passes", { digest, purpose, note, userId: user.id, expiresAt: app.now() + LIFETIMES[purpose] });
  return code;
}

/** Leaves the pass unspent. */
export function codeHolder(app: App, purpose: Purpose, code: string): Account | undefined {
  const sql = "SELECT userId FROM passes WHERE digest = $digest AND expiresAt > $now";
  const [userId] = app.db.column<number>(sql, { digest: app.key.digest(purpose, code), now: app.now() });
  return enabledUser(app.db, userId);
}

export function noteOnCode(app: App, purpose: Purpose, code: string): string | undefined {
  const digest = app.key.digest(purpose, code);
  return app.db.column<string>("SELECT note FROM passes WHERE digest = $digest", { digest })[0];
}

export function redeemCode(app: App, purpose: Purpose, code: string): Account | undefined {
  const holder = codeHolder(app, purpose, code);
  if (holder) app.db.run("DELETE FROM passes WHERE digest = $digest", { digest: app.key.digest(purpose, code) });
  return holder;
}

export function listCodes(app: App, purpose: Purpose): OneTimeCode[] {
  const sql = "SELECT id, note, expiresAt FROM passes WHERE purpose = $purpose AND expiresAt > $now ORDER BY id DESC";
  return app.db.all(sql, { purpose, now: app.now() });
}

/** Returns whether there was such a pass. */
export function revokeCode(db: Db, purpose: Purpose, id: number): boolean {
  return db.run("DELETE FROM passes WHERE purpose = $purpose AND id = $id", { purpose, id }) > 0;
}

/** Those that lead into the user's own account. The invitations that they sent lead into other people's. */
export function revokeCodes(db: Db, { id }: Account): void {
  db.run("DELETE FROM passes WHERE userId = $id AND purpose <> 'sign-up'", { id });
}

/** What the user made as an administrator: invitations, and links that reset other people's passwords. */
export function revokeLinksMadeBy(db: Db, { id }: Account): void {
  db.run("DELETE FROM passes WHERE userId = $id AND purpose = 'sign-up'", { id });
  db.run("DELETE FROM passes WHERE purpose = 'password reset' AND note = $note", { note: String(id) });
}

import { DAY } from "../common/time.ts";
import type { App } from "../store/app.ts";
import { newCredential } from "../store/key.ts";
import { type Account, accountById } from "./accounts.ts";

export const SESSION_LIFETIME = 30 * DAY;
const LINK_LIFETIME = DAY;

/** Returns the value for the cookie. */
export function startSession(app: App, user: Account): string {
  const session = newCredential("rvs");
  const digest = app.key.digest("session", session);
  app.db.insert("sessions", { digest, userId: user.id, expiresAt: app.now() + SESSION_LIFETIME });
  return session;
}

export function sessionUser(app: App, session: string): Account | undefined {
  const sql = "SELECT userId FROM sessions WHERE digest = $digest AND expiresAt > $now";
  const [userId] = app.db.column<number>(sql, { digest: app.key.digest("session", session), now: app.now() });
  return userId === undefined ? undefined : accountById(app.db, userId);
}

export function endSession(app: App, session: string): void {
  app.db.run("DELETE FROM sessions WHERE digest = $digest", { digest: app.key.digest("session", session) });
}

export function endAllSessions(app: App, user: Account): void {
  app.db.run("DELETE FROM sessions WHERE userId = $id", { id: user.id });
}

/** What a form must carry to show that it came from a page served to this session. */
export function csrfToken(app: App, session: string): string {
  return app.key.digest("csrf", session);
}

/** A link that signs the user in once, within a day. */
export function createSignInLink(app: App, user: Account): string {
  const code = newCredential("rvl");
  const digest = app.key.digest("sign-in", code);
  app.db.insert("sign_in_links", { digest, userId: user.id, expiresAt: app.now() + LINK_LIFETIME });
  return `${app.url}/sign-in/${code}`;
}

export function redeemSignInLink(app: App, code: string): Account | undefined {
  const sql = "DELETE FROM sign_in_links WHERE digest = $digest AND expiresAt > $now RETURNING userId";
  const [userId] = app.db.column<number>(sql, { digest: app.key.digest("sign-in", code), now: app.now() });
  return userId === undefined ? undefined : accountById(app.db, userId);
}

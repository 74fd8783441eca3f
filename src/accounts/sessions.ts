import { DAY } from "../common/time.ts";
import type { App } from "../store/app.ts";
import { newCredential } from "../store/key.ts";
import { type Account, enabledUser } from "./accounts.ts";
import { issueCode, revokeCodes } from "./one-time-codes.ts";

export const SESSION_LIFETIME = 30 * DAY;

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
  return enabledUser(app.db, userId);
}

export function endSession(app: App, session: string): void {
  app.db.run("DELETE FROM sessions WHERE digest = $digest", { digest: app.key.digest("session", session) });
}

/** Also voids every link that would start one. */
export function endAllSessions(app: App, user: Account): void {
  app.db.run("DELETE FROM sessions WHERE userId = $id", { id: user.id });
  revokeCodes(app.db, user);
}

/** What a form must carry to show that it came from a page served to this session. */
export function csrfToken(app: App, session: string): string {
  return app.key.digest("csrf", session);
}

/** A link that signs the user in once, within a day. */
export function createSignInLink(app: App, user: Account): string {
  return `${app.url}/sign-in/${issueCode(app, "sign-in", user)}`;
}

export function forgetExpiredSessions(app: App): void {
  for (const table of ["sessions", "passes", "tries", "invitations"]) {
    app.db.run(`DELETE FROM ${table} WHERE expiresAt <= $now`, { now: app.now() });
  }
}

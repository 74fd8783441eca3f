import { refuse } from "../common/refusal.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { type Account, findAccount } from "./accounts.ts";
import { recordFailedSignIn } from "./failed-sign-ins.ts";
import { countLoginAttempt } from "./login-throttle.ts";
import { endAllSessions } from "./sessions.ts";

const SHORTEST_PASSWORD = 10;

export function hashPassword(password: string): Promise<string> {
  if (password.length < SHORTEST_PASSWORD) {
    refuse("invalid", `A password needs ${SHORTEST_PASSWORD} characters or more.`);
  }
  return Bun.password.hash(password);
}

/** Whoever got in with the old password is signed out. */
export function setPasswordHash(app: App, user: Account, passwordHash: string): void {
  app.db.transaction(() => {
    app.db.update("accounts", { id: user.id }, { passwordHash });
    endAllSessions(app, user);
  });
}

export function hasPassword(db: Db, user: Account): boolean {
  return hashOf(db, user) !== undefined;
}

/** `address` is where the try came from. One address runs out long before it could lock the real user out. */
export async function authenticatePassword(
  app: App,
  name: string,
  password: string,
  address: string,
): Promise<Account> {
  const user = findAccount(app.db, name);
  // A user's former names share one count.
  const target = (user?.name ?? name).toLowerCase();
  const forgive = countLoginAttempt(app, [
    { subject: `password from ${address} for ${target}`, most: 10 },
    { subject: `password for ${target}`, most: 50 },
    { subject: `password from ${address}`, most: 100 },
  ]);
  const isRight = await matches(password, user && hashOf(app.db, user));
  if (!user || !isRight) {
    recordFailedSignIn(app, { reason: "password", user, address });
    refuse("unauthenticated", "That name and password do not match.");
  }
  forgive();
  return user;
}

/** Asked before a change that would let whoever borrowed a session keep the account. */
export async function confirmPassword(app: App, user: Account, password: string): Promise<void> {
  const hash = hashOf(app.db, user);
  if (!hash) return;
  const forgive = countLoginAttempt(app, [{ subject: `confirmation by ${user.id}`, most: 10 }]);
  if (!(await matches(password, hash))) refuse("forbidden", "The current password is wrong.");
  forgive();
}

async function matches(password: string, hash: string | undefined): Promise<boolean> {
  if (hash) return Bun.password.verify(password || " ", hash);
  // The same work either way, so that the time taken does not say which names exist.
  await Bun.password.hash("no such user");
  return false;
}

function hashOf(db: Db, { id }: Account): string | undefined {
  return db.column<string | null>("SELECT passwordHash FROM accounts WHERE id = $id", { id })[0] ?? undefined;
}

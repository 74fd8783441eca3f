// Links that let somebody choose a password: for a new account, or for one whose password is forgotten.
import { logFault } from "../common/log.ts";
import { refuse } from "../common/refusal.ts";
import { canSendMail, sendMail } from "../outbound/mail.ts";
import type { App } from "../store/app.ts";
import { type Account, createAccount, findAccount } from "./accounts.ts";
import { countLoginAttempt } from "./login-throttle.ts";
import { codeHolder, issueCode, noteOnCode, type Purpose, redeemCode } from "./one-time-codes.ts";
import { hashPassword, setPasswordHash } from "./passwords.ts";
import { emailOf, setEmail } from "./users.ts";

/** One that an administrator makes ends when they stop being one. */
export function createResetLink(app: App, user: Account, administrator?: Account): string {
  return `${app.url}/reset-password/${issueCode(app, "password reset", user, administrator && String(administrator.id))}`;
}

/** Answers alike, and as quickly, whether or not there is such a user. */
export function mailResetLink(app: App, name: string, address: string): void {
  if (!canSendMail(app)) refuse("conflict", "This server sends no mail. Ask an administrator for a link.");
  const user = findAccount(app.db, name);
  countLoginAttempt(app, [
    { subject: `reset for ${(user?.name ?? name).toLowerCase()}`, most: 3 },
    { subject: `reset from ${address}`, most: 20 },
  ]);
  const to = user && !user.isDisabled && emailOf(app.db, user);
  if (!to) return;
  const text = [
    `Choose a new password for ${user.name} at this link. It works once, within an hour.`,
    createResetLink(app, user),
    "If you did not ask for this, ignore it. Your password has not changed.",
  ].join("\n\n");
  sendMail(app, { to, subject: "Reset your reviewos password", text }).catch((error) => {
    logFault(`mailing a password reset to ${user.name}`, error);
  });
}

export async function resetPassword(app: App, code: string, password: string): Promise<Account> {
  requireCode(app, "password reset", code);
  const hash = await hashPassword(password);
  const user = redeemCode(app, "password reset", code) ?? refuseSpent();
  setPasswordHash(app, user, hash);
  return user;
}

export function createJoinLink(app: App, inviter: Account, email: string): string {
  return `${app.url}/join/${issueCode(app, "sign-up", inviter, email)}`;
}

/** A name that is taken leaves the invitation unspent. */
export async function join(app: App, code: string, name: string, password: string): Promise<Account> {
  requireCode(app, "sign-up", code);
  const hash = await hashPassword(password);
  return app.db.transaction(() => {
    const email = noteOnCode(app, "sign-up", code);
    if (!redeemCode(app, "sign-up", code)?.isAdmin) refuseSpent();
    const user = createAccount(app, name, "user");
    setEmail(app.db, user, email || null);
    setPasswordHash(app, user, hash);
    return user;
  });
}

export function requireCode(app: App, purpose: Purpose, code: string): Account {
  return codeHolder(app, purpose, code) ?? refuseSpent();
}

function refuseSpent(): never {
  return refuse("gone", "This link has been used, or has expired. Ask for another.");
}

// Every way of signing in ends here, so none of them skips the second factor.
import type { Account } from "../../../accounts/accounts.ts";
import { recordAudit } from "../../../accounts/audit.ts";
import { type FailedSignIn, recordFailedSignIn } from "../../../accounts/failed-sign-ins.ts";
import { issueCode } from "../../../accounts/one-time-codes.ts";
import { hasSecondFactor } from "../../../accounts/second-factor.ts";
import { startSession } from "../../../accounts/sessions.ts";
import { Refusal, refuse } from "../../../common/refusal.ts";
import { MINUTE } from "../../../common/time.ts";
import type { App } from "../../../store/app.ts";
import { clientAddress } from "../../http/client-address.ts";
import { redirect } from "../../http/responses.ts";
import { cookieHeader, type PageContext, sessionCookie } from "../context.ts";

export const FIRST_FACTOR_COOKIE = "reviewos_first_factor";

/** For a user who has shown a first factor. `next` is where they were going. */
export function admit(app: App, user: Account, next?: string): Response {
  if (user.isDisabled) {
    recordFailedSignIn(app, { reason: "disabled", user });
    refuse("forbidden", `${user.name} has been disabled. Ask an administrator.`);
  }
  if (!hasSecondFactor(app.db, user)) return openSession(app, user, next);
  const cookie = cookieHeader(app, FIRST_FACTOR_COOKIE, issueCode(app, "second factor", user), 10 * MINUTE);
  return redirect(`/sign-in/second-factor?${new URLSearchParams({ next: localPath(next) })}`, cookie);
}

export function openSession(app: App, user: Account, next?: string): Response {
  auditAs(app, user, "user.signed_in");
  return redirect(localPath(next), sessionCookie(app, startSession(app, user)));
}

/** For what a user does before there is a session for an operation to be called with. */
export function auditAs(app: App, user: Account, verb: string): void {
  recordAudit(app, { verb, actor: { kind: "user", user }, detail: {} });
}

/** Records the check's refusal as a failed sign-in. */
export function auditingRefusal<Result>(context: PageContext, failure: FailedSignIn, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    if (error instanceof Refusal) recordFailedSignIn(context.app, { ...failure, address: clientAddress(context) });
    throw error;
  }
}

/** "//host" and "/\host" both lead to another server. */
function localPath(next = ""): string {
  return /^\/(?![/\\])[!-~]*$/.test(next) ? next : "/";
}

import { ForgottenPage, JoinPage, NewPasswordPage } from "../../../../views/accounts/recovery.tsx";
import { SecondFactorPage, SignInPage } from "../../../../views/accounts/sign-in.tsx";
import type { Account } from "../../../accounts/accounts.ts";
import { codeHolder, redeemCode } from "../../../accounts/one-time-codes.ts";
import { authenticatePassword } from "../../../accounts/passwords.ts";
import { join, mailResetLink, requireCode, resetPassword } from "../../../accounts/recovery.ts";
import { prepareCode } from "../../../accounts/second-factor.ts";
import { endSession } from "../../../accounts/sessions.ts";
import { refuse } from "../../../common/refusal.ts";
import { canSendMail } from "../../../outbound/mail.ts";
import { clientAddress } from "../../http/client-address.ts";
import { isHead } from "../../http/head.ts";
import { redirect } from "../../http/responses.ts";
import { cookieOf, type PageContext, sessionCookie } from "../context.ts";
import { type Page, page } from "../page.ts";
import { UNSENT_FIELD } from "../respond.tsx";
import { admit, auditAs, auditingRefusal, FIRST_FACTOR_COOKIE, openSession } from "./start-session.ts";

function firstFactorHolder(context: PageContext, find = codeHolder): Account {
  const user = find(context.app, "second factor", cookieOf(context, FIRST_FACTOR_COOKIE) ?? "");
  return user ?? refuse("gone", "This sign-in took too long. Sign in again.");
}

export const SIGN_IN_PAGES: Page[] = [
  page({
    path: "/sign-in",
    render: ({ app: { settings }, query }) => (
      <SignInPage
        provider={settings.sso_issuer && settings.sso_name}
        next={query.next}
        hasUnsentForm={query.next?.includes(`${UNSENT_FIELD}=`) ?? false}
      />
    ),
    forms: {
      "sign-in": async (context, { name, password }) => {
        const { app, query } = context;
        const user = await authenticatePassword(app, String(name).trim(), String(password), clientAddress(context));
        return admit(app, user, query.next);
      },
      "sign-out": async ({ app, session }) => {
        if (session) endSession(app, session);
        return redirect("/", sessionCookie(app));
      },
    },
  }),

  page({
    path: "/sign-in/second-factor",
    render: (context) => <SecondFactorPage name={firstFactorHolder(context).name} />,
    forms: {
      verify: async (context, { code }) => {
        const user = firstFactorHolder(context);
        const spendCode = await prepareCode(context.app, user, String(code));
        auditingRefusal(context, { reason: "second factor", user }, () => context.app.db.transaction(spendCode));
        return openSession(context.app, firstFactorHolder(context, redeemCode), context.query.next);
      },
    },
  }),

  page({
    path: "/sign-in/:code",
    render: ({ app, request, params, query }) => {
      // Mail and chat programs look at a link in this way before anybody has clicked it.
      if (isHead(request)) return new Response();
      const advice = "Get another on the server with: reviewos admin sign-in-link NAME";
      const user = redeemCode(app, "sign-in", params.code ?? "");
      return admit(app, user ?? refuse("gone", `This link has been used, or has expired. ${advice}`), query.next);
    },
  }),

  page({
    path: "/reset-password",
    render: ({ app, query }) => <ForgottenPage canMail={canSendMail(app)} isSent={"sent" in query} />,
    forms: {
      send: async (context, { name }) => {
        mailResetLink(context.app, String(name).trim(), clientAddress(context));
        return "/reset-password?sent";
      },
    },
  }),

  page({
    path: "/reset-password/:code",
    render: ({ app, params: { code = "" } }) => (
      <NewPasswordPage name={requireCode(app, "password reset", code).name} />
    ),
    forms: {
      reset: async ({ app, params: { code = "" } }, { password = "" }) => {
        const user = await resetPassword(app, code, String(password));
        auditAs(app, user, "password.reset");
        return admit(app, user);
      },
    },
  }),

  page({
    path: "/join/:code",
    render: ({ app, params: { code = "" } }) => <JoinPage inviter={requireCode(app, "sign-up", code).name} />,
    forms: {
      join: async ({ app, params: { code = "" } }, { name = "", password = "" }) => {
        const user = await join(app, code, String(name).trim(), String(password));
        auditAs(app, user, "user.joined");
        return admit(app, user);
      },
    },
  }),
];

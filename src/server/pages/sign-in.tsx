import { SignInPage } from "../../../views/pages/sign-in.tsx";
import type { Account } from "../../accounts/accounts.ts";
import { redeemPass } from "../../accounts/passes.ts";
import { checkPassword } from "../../accounts/passwords.ts";
import { endSession, startSession } from "../../accounts/sessions.ts";
import { refuse } from "../../common/refusal.ts";
import { redirect } from "../http/responses.ts";
import type { Route } from "../http/route.ts";
import { page } from "./page.tsx";
import { sessionCookie, type Visit } from "./visit.ts";

function signIn({ app, query }: Visit, user: Account): Response {
  // Only a path on this server: "//host" and "/\host" both lead elsewhere.
  const next = /^\/(?![/\\])[!-~]*$/.test(query.next ?? "") ? query.next : undefined;
  return redirect(next ?? "/", sessionCookie(app, startSession(app, user)));
}

export const SIGN_IN_PAGES: Route[] = [
  ...page({
    path: "/sign-in",
    render: () => <SignInPage />,
    forms: {
      "sign-in": async (visit, { name, password }) => {
        const user = await checkPassword(visit.app.db, String(name).trim(), String(password));
        return signIn(visit, user ?? refuse("unauthenticated", "That name and password do not match."));
      },
      "sign-out": async ({ app, session }) => {
        if (session) endSession(app, session);
        return redirect("/", sessionCookie(app));
      },
    },
  }),

  ...page({
    path: "/sign-in/:code",
    render: (visit) => {
      const advice = "Get another on the server with: reviewos admin sign-in-link NAME";
      const user = redeemPass(visit.app, "sign-in", visit.params.code ?? "");
      return signIn(visit, user ?? refuse("gone", `This link has been used, or has expired. ${advice}`));
    },
  }),
];

import { connectIdentity, userForIdentity } from "../../../accounts/identities.ts";
import { refuse } from "../../../common/refusal.ts";
import { MINUTE } from "../../../common/time.ts";
import { authorisationUrl, type Challenge, identify, newChallenge, type Provider } from "../../../outbound/openid.ts";
import type { App } from "../../../store/app.ts";
import { redirect } from "../../http/responses.ts";
import { cookieHeader, cookieOf, type PageContext } from "../context.ts";
import { type Page, page } from "../page.ts";
import { admit, auditAs, auditingRefusal } from "./start-session.ts";

/** Kept, sealed, by the browser while it is away at the provider. `connect` is set by a user who is signed in. */
type PendingSignIn = Challenge & { until: number; next?: string; connect?: string };

const COOKIE = "reviewos_sso";
const LONGEST_SIGN_IN = 10 * MINUTE;

/** A link, since a form may not lead to another site. What it carries shows that it came from this session's page. */
export function connectAddress(context: PageContext): string {
  return `/sign-in/sso?${new URLSearchParams({ connect: sessionProof(context) })}`;
}

function sessionProof({ app, session = "" }: PageContext): string {
  return app.key.digest("connect identity", session);
}

function providerOf({ url, settings }: App): Provider {
  const { sso_issuer: issuer, sso_client_id: clientId, sso_client_secret: clientSecret } = settings;
  if (!issuer || !clientId) refuse("not_found", "Single sign-on needs the settings sso_issuer and sso_client_id.");
  return { issuer, clientId, clientSecret, redirectUri: `${url}/sign-in/sso/callback` };
}

function pendingSignInOf(context: PageContext): PendingSignIn {
  const { app, query } = context;
  const pending = unsealSignIn(app, cookieOf(context, COOKIE) ?? "");
  if (pending && pending.state === query.state && pending.until > app.now()) return pending;
  return refuse("gone", "This sign-in took too long, or was begun in another browser. Sign in again.");
}

function unsealSignIn(app: App, sealed: string): PendingSignIn | undefined {
  try {
    return JSON.parse(app.key.open(COOKIE, sealed));
  } catch {
    return undefined;
  }
}

export const SINGLE_SIGN_ON_PAGES: Page[] = [
  page({
    path: "/sign-in/sso",
    render: async ({ app, query: { next, connect } }) => {
      const pending: PendingSignIn = { ...newChallenge(), until: app.now() + LONGEST_SIGN_IN, next, connect };
      const cookie = cookieHeader(app, COOKIE, app.key.seal(COOKIE, JSON.stringify(pending)), LONGEST_SIGN_IN);
      return redirect(await authorisationUrl(providerOf(app), pending), cookie);
    },
  }),

  page({
    path: "/sign-in/sso/callback",
    render: async (context) => {
      const { app, actor, query } = context;
      const pending = pendingSignInOf(context);
      if (!query.code) refuse("forbidden", `The provider refused: ${query.error_description ?? query.error}`);
      const identity = await identify(providerOf(app), pending, query);
      if (pending.connect === undefined) {
        const user = auditingRefusal(context, { reason: "single sign-on" }, () => userForIdentity(app, identity));
        return admit(app, user, pending.next);
      }

      if (actor.kind !== "user" || pending.connect !== sessionProof(context)) {
        refuse("forbidden", "Connect an identity from your own settings page.");
      }
      connectIdentity(app.db, actor.user, identity);
      auditAs(app, actor.user, "identity.connected");
      return redirect("/settings");
    },
  }),
];

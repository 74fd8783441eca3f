import type { VNode } from "preact";
import { AccountPage } from "../../../../views/people/account.tsx";
import { SshKeysPage } from "../../../../views/people/ssh-keys.tsx";
import { TokensPage } from "../../../../views/people/tokens.tsx";
import { startSession } from "../../../accounts/sessions.ts";
import { createToken, listTokens, revokeToken } from "../../../operations/people/account.ts";
import * as security from "../../../operations/people/security.ts";
import { addSshKey, deleteSshKey, listSshKeys } from "../../../operations/people/ssh-keys.ts";
import { redirect } from "../../http/responses.ts";
import type { Route } from "../../http/route.ts";
import { submits } from "../forms.ts";
import { page } from "../page.tsx";
import { sessionCookie, type Visit } from "../visit.ts";
import { connectAddress } from "./single-sign-on.ts";

async function renderAccount(visit: Visit, recoveryCodes?: string[]): Promise<VNode> {
  const { sso_issuer, sso_name } = visit.app.settings;
  const account = await visit.call(security.showSecurity);
  return (
    <AccountPage
      account={account}
      provider={sso_issuer ? { name: sso_name, connectAddress: connectAddress(visit) } : undefined}
      qrCode={account.enrolment ? (await import("uqr")).renderSVG(account.enrolment.uri, { border: 4 }) : undefined}
      recoveryCodes={recoveryCodes}
      saved={visit.query.saved}
    />
  );
}

async function renderTokens({ call }: Visit, created?: string): Promise<VNode> {
  return <TokensPage tokens={(await call(listTokens)).tokens} created={created} />;
}

export const ACCOUNT_PAGES: Route[] = [
  ...page({
    path: "/settings",
    render: (visit) => renderAccount(visit),
    forms: {
      password: async ({ app, actor, call }, fields) => {
        await call(security.changePassword, fields);
        // That signed every browser out, and this one stays.
        const session = actor.kind === "user" ? startSession(app, actor.user) : undefined;
        return redirect("/settings?saved=password", sessionCookie(app, session));
      },
      email: submits(security.changeEmail, () => "/settings?saved=email"),
      "begin-factor": submits(security.beginSecondFactor, () => "/settings#second-factor"),
      "confirm-factor": submits(security.confirmSecondFactor, (made, visit) =>
        renderAccount(visit, made.recovery_codes),
      ),
      "remove-factor": submits(security.removeSecondFactor, () => "/settings"),
      disconnect: submits(security.removeIdentity, () => "/settings"),
    },
  }),

  ...page({
    path: "/settings/keys",
    render: async ({ app, call }) => {
      const { keys } = await call(listSshKeys);
      const hostKey = app.settings.ssh_listen && (await import("../../git/ssh/host-key.ts")).hostFingerprint(app);
      return <SshKeysPage keys={keys} hostKey={hostKey} />;
    },
    forms: { add: submits(addSshKey), remove: submits(deleteSshKey) },
  }),

  ...page({
    path: "/settings/tokens",
    render: (visit) => renderTokens(visit),
    forms: {
      create: async (visit, fields) => {
        const chosen = Object.entries(fields.scopes ?? {}).filter(([, level]) => level !== "");
        const { token } = await visit.call(createToken, { ...fields, scopes: chosen.map((pair) => pair.join(":")) });
        return renderTokens(visit, token);
      },
      revoke: submits(revokeToken),
    },
  }),
];

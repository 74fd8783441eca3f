import type { VNode } from "preact";
import { AccountPage } from "../../../../views/accounts/account.tsx";
import { SshKeysPage } from "../../../../views/accounts/ssh-keys.tsx";
import { TokensPage } from "../../../../views/accounts/tokens.tsx";
import { startSession } from "../../../accounts/sessions.ts";
import { emailOf } from "../../../accounts/users.ts";
import { createToken, listTokens, revokeToken } from "../../../operations/accounts/account.ts";
import { renameUser } from "../../../operations/accounts/renaming.ts";
import * as security from "../../../operations/accounts/security.ts";
import { addSshKey, deleteSshKey, listSshKeys } from "../../../operations/accounts/ssh-keys.ts";
import { redirect } from "../../http/responses.ts";
import { type PageContext, sessionCookie } from "../context.ts";
import { edits, submits } from "../forms.ts";
import { type Page, page } from "../page.ts";
import { connectAddress } from "./single-sign-on.ts";

async function renderAccount(context: PageContext, recoveryCodes?: string[]): Promise<VNode> {
  const { sso_issuer, sso_name } = context.app.settings;
  const account = await context.call(security.showSecurity);
  return (
    <AccountPage
      account={account}
      provider={sso_issuer ? { name: sso_name, connectAddress: connectAddress(context) } : undefined}
      qrCode={account.enrolment ? (await import("uqr")).renderSVG(account.enrolment.uri, { border: 4 }) : undefined}
      recoveryCodes={recoveryCodes}
      saved={context.query.saved}
    />
  );
}

async function renderTokens({ call }: PageContext, created?: string): Promise<VNode> {
  return <TokensPage tokens={(await call(listTokens)).tokens} created={created} />;
}

export const ACCOUNT_PAGES: Page[] = [
  page({
    path: "/settings",
    render: (context) => renderAccount(context),
    forms: {
      password: async ({ app, actor, call }, fields) => {
        await call(security.changePassword, fields);
        // That signed every browser out, and this one stays.
        const session = actor.kind === "user" ? startSession(app, actor.user) : undefined;
        return redirect("/settings?saved=password", sessionCookie(app, session));
      },
      email: edits(
        security.changeEmail,
        ({ app, actor }) => (actor.kind === "user" ? { email: emailOf(app.db, actor.user) } : undefined),
        () => "/settings",
      ),
      "begin-factor": submits(security.beginSecondFactor, () => "/settings#second-factor"),
      "confirm-factor": submits(security.confirmSecondFactor, (made, context) =>
        renderAccount(context, made.recovery_codes),
      ),
      "remove-factor": submits(security.removeSecondFactor, () => "/settings"),
      rename: submits(renameUser, () => "/settings"),
      disconnect: submits(security.removeIdentity, () => "/settings"),
    },
  }),

  page({
    path: "/settings/keys",
    render: async ({ app, call }) => {
      const { keys } = await call(listSshKeys);
      const hostKey = app.settings.ssh_listen && (await import("../../git/ssh/host-key.ts")).hostFingerprint(app);
      return <SshKeysPage keys={keys} hostKey={hostKey} />;
    },
    forms: { add: submits(addSshKey), remove: submits(deleteSshKey) },
  }),

  page({
    path: "/settings/tokens",
    render: (context) => renderTokens(context),
    forms: {
      create: async (context, fields) => {
        const chosen = Object.entries(fields.scopes ?? {}).filter(([, level]) => level !== "");
        const { token } = await context.call(createToken, { ...fields, scopes: chosen.map((pair) => pair.join(":")) });
        return renderTokens(context, token);
      },
      revoke: submits(revokeToken),
    },
  }),
];

import type { VNode } from "preact";
import { AppPage, savedApp } from "../../../views/bots/app.tsx";
import { AppsPage } from "../../../views/bots/apps.tsx";
import { KeysAndAppsPage } from "../../../views/bots/deploy-keys.tsx";
import { InstallationPage, savedInstallation } from "../../../views/bots/installation.tsx";
import { BotPage } from "../../../views/bots/profile.tsx";
import type { SettingsOwner } from "../../../views/components/owner-layout.tsx";
import { PERMISSION_NAMES } from "../../accounts/apps/permissions.ts";
import { refuse } from "../../common/refusal.ts";
import { showUser } from "../../operations/accounts/account.ts";
import * as apps from "../../operations/bots/apps.ts";
import { addDeployKey, deleteDeployKey, listDeployKeys } from "../../operations/bots/deploy-keys.ts";
import * as installations from "../../operations/bots/installations.ts";
import type { OwnInstallation } from "../../operations/bots/shapes.ts";
import type { PageContext } from "./context.ts";
import { edits, type FormHandler, submits } from "./forms.ts";
import { ownerPages, settingsOwner } from "./owner-pages.ts";
import { type Page, page, repositoryPage } from "./page.ts";
import { possibleOwners } from "./repositories/settings.tsx";

/** A form has a field for each permission. */
function withPermissions(handler: FormHandler): FormHandler {
  return (context, fields) => {
    const permissions = Object.entries(fields).filter(([name]) => PERMISSION_NAMES.includes(name));
    return handler(context, { ...fields, permissions: Object.fromEntries(permissions) });
  };
}

function appsPath({ actor }: PageContext, { name, kind }: SettingsOwner): string {
  if (kind === "organisation") return `/organisations/${name}/apps`;
  return actor.kind === "user" && actor.user.name === name ? "/settings/apps" : `/${name}`;
}

/** For a form that removes what its page is about. */
function thenToApps(handler: FormHandler): FormHandler {
  return async (context, fields) => {
    await handler(context, fields);
    return appsPath(context, await settingsOwner(context, String(fields.owner)));
  };
}

async function renderApp(context: PageContext, privateKey?: string): Promise<VNode> {
  const { call, query } = context;
  await call(showUser);
  const { app } = await call(apps.showApp);
  const keys = await call(apps.listAppKeys, { owner: app.owner });
  const installed = await call(apps.listAppInstallations, { owner: app.owner, cursor: query.cursor });
  const owner = await settingsOwner(context, app.owner);
  return <AppPage owner={owner} app={app} {...keys} {...installed} privateKey={privateKey} />;
}

function installationOf({ readNow, params }: PageContext): OwnInstallation | undefined {
  const all = readNow(installations.listInstallations, { owner: params.account }).installations;
  const { name } = readNow(apps.showApp).app;
  return all.find(({ app }) => app === name);
}

/** A bot's profile, which has the address that a user's would. */
export async function renderBot(context: PageContext, name: string): Promise<VNode> {
  const shown = await context.call(apps.showBot, { bot: name });
  const { app } = shown;
  const owners = app && context.actor.kind === "user" ? await possibleOwners(context) : [];
  return <BotPage {...shown} owners={app && !app.public ? [app.owner] : owners} />;
}

export const BOT_PAGES: Page[] = [
  ...ownerPages("apps", {
    render: async ({ call }, owner) => (
      <AppsPage
        owner={owner}
        {...(await call(apps.listApps, { owner: owner.name }))}
        {...(await call(installations.listInstallations, { owner: owner.name }))}
      />
    ),
    forms: { create: withPermissions(submits(apps.createApp, ({ app }) => `/settings/apps/${app.name}`)) },
  }),

  page({
    path: "/settings/apps/:app",
    render: (context) => renderApp(context),
    forms: {
      update: withPermissions(edits(apps.updateApp, ({ readNow }) => savedApp(readNow(apps.showApp).app))),
      rename: submits(apps.renameApp, ({ app }) => `/settings/apps/${app.name}`),
      delete: thenToApps(submits(apps.deleteApp)),
      "create-key": submits(apps.createAppKey, ({ private_key }, context) => renderApp(context, private_key)),
      "delete-key": submits(apps.deleteAppKey),
      withdraw: submits(apps.removeAppInstallation),
    },
  }),

  page({
    path: "/settings/installations/:account/:app",
    async render(context) {
      const installation = installationOf(context);
      const { app } = await context.call(apps.showApp);
      const owner = await settingsOwner(context, context.params.account ?? "");
      return <InstallationPage owner={owner} app={app} installation={installation} />;
    },
    forms: {
      install: async (context, fields) => {
        await context.forward(installations.saveInstallation, fields, () => {
          if (installationOf(context)) refuse("conflict", "It has been installed meanwhile. Change it here.");
        });
        return undefined;
      },
      agree: edits(installations.saveInstallation, (context) => installationOf(context) && {}),
      repositories: edits(installations.saveInstallation, (context) => {
        const installation = installationOf(context);
        return installation && savedInstallation(installation);
      }),
      suspend: submits(installations.suspendInstallation),
      uninstall: thenToApps(submits(installations.deleteInstallation)),
    },
  }),

  repositoryPage({
    path: "/settings/keys",
    ability: "repository:settings",
    render: async ({ app, header, call }) => (
      <KeysAndAppsPage
        header={header}
        hasSsh={Boolean(app.settings.ssh_listen)}
        {...(await call(listDeployKeys))}
        {...(await call(installations.listRepositoryApps))}
      />
    ),
    forms: { add: submits(addDeployKey), remove: submits(deleteDeployKey) },
  }),
];

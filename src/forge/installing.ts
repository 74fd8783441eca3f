// Changes to apps and their installations. Taking away acts at once, and giving more takes the installation's owner.
import type { Account } from "../accounts/accounts.ts";
import { type AppDetails, appById, type BotApp, requireFreeAppName } from "../accounts/apps/apps.ts";
import { revokeInstallationTokens } from "../accounts/apps/installation-tokens.ts";
import { findInstallation, type Installation, listInstallations } from "../accounts/apps/installations.ts";
import {
  type AppPermissions,
  commonPermissions,
  formatPermissions,
  permissionsBeyond,
} from "../accounts/apps/permissions.ts";
import { botName } from "../accounts/bots.ts";
import { refuse } from "../common/refusal.ts";
import { allOf, count, quote } from "../common/words.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { isOpenToBots } from "./access.ts";
import { dropUninstalledBots } from "./bypass.ts";
import { changeName } from "./rename-account.ts";
import { findRepository } from "./repositories.ts";

export function updateApp(app: App, botApp: BotApp, details: AppDetails): BotApp {
  const { db } = app;
  const { id, name, ownerId } = botApp;
  const installations = listInstallations(db, { appId: id });
  const elsewhere = installations.filter((each) => each.ownerId !== ownerId).length;
  if (!details.isPublic && elsewhere > 0) {
    refuse("conflict", `${name} is installed by ${count(elsewhere, "other owner")}. Remove those installations first.`);
  }
  db.update("apps", { id }, { ...details, permissions: JSON.stringify(details.permissions), updatedAt: app.now() });
  for (const installation of installations) {
    setPermissions(app, installation, commonPermissions(installation.permissions, details.permissions));
  }
  return appById(db, id) as BotApp;
}

export function renameApp(db: Db, botApp: BotApp, name: string): BotApp {
  requireFreeAppName(db, name, botApp);
  changeName(db, { id: botApp.botId, name: botName(botApp.name) }, botName(name));
  return { ...botApp, name };
}

export function deleteApp(db: Db, botApp: BotApp): void {
  for (const installation of listInstallations(db, { appId: botApp.id })) uninstall(db, installation);
  db.run("DELETE FROM apps WHERE id = $id", { id: botApp.id });
}

/** `repositoryIds` is null for all of the owner's. */
export type Terms = Pick<Installation, "permissions" | "repositoryIds">;

export function saveInstallation(app: App, botApp: BotApp, owner: Account, terms: Terms): Installation {
  const { db } = app;
  const unasked = formatPermissions(permissionsBeyond(terms.permissions, botApp.permissions));
  if (unasked.length > 0) refuse("conflict", `${botApp.name} does not ask for ${allOf(unasked)}.`);
  const [id] = db.column<number>(
    `INSERT INTO installations (appId, ownerId, permissions, coversAll, createdAt, updatedAt)
     VALUES ($appId, $ownerId, $permissions, $coversAll, $now, $now)
     ON CONFLICT DO UPDATE SET permissions = $permissions, coversAll = $coversAll, updatedAt = $now RETURNING id`,
    {
      appId: botApp.id,
      ownerId: owner.id,
      permissions: JSON.stringify(terms.permissions),
      coversAll: terms.repositoryIds === null,
      now: app.now(),
    },
  );
  db.run("DELETE FROM installation_repositories WHERE installationId = $id", { id });
  for (const repositoryId of new Set(terms.repositoryIds)) {
    db.insert("installation_repositories", { installationId: id, repositoryId });
  }
  dropUninstalledBots(db, owner.id);
  return findInstallation(db, { id }) as Installation;
}

function setPermissions(app: App, { id, permissions: held }: Installation, permissions: AppPermissions): void {
  if (Bun.deepEquals(held, permissions)) return;
  app.db.update("installations", { id }, { permissions: JSON.stringify(permissions), updatedAt: app.now() });
}

/** The id of one of the owner's repositories, by its name alone or its full one. */
export function chooseRepository(db: Db, owner: Account, written: string): number {
  const [name = "", ownerName = owner.name] = written.split(/\/(.*)/s, 2).reverse();
  const repository = findRepository(db, ownerName, name);
  if (repository?.ownerId !== owner.id) {
    refuse("invalid", `repositories: ${owner.name} has no repository ${quote(written)}.`);
  }
  if (!isOpenToBots(db, repository)) {
    refuse("invalid", `repositories: ${repository.fullName} is a fork of a private repository, so no app can use it.`);
  }
  return repository.id;
}

/** `by` is the user who acts for the installation's owner. Without one it is the app's own doing. */
export function setSuspended(app: App, installation: Installation, isSuspended: boolean, by?: Account): void {
  const { id, suspendedAt, suspendedByAppAt } = installation;
  if (isSuspended === ((by ? suspendedAt : suspendedByAppAt) !== null)) return;
  const at = isSuspended ? app.now() : null;
  const changes = by ? { suspendedAt: at, suspendedById: isSuspended ? by.id : null } : { suspendedByAppAt: at };
  app.db.update("installations", { id }, { ...changes, updatedAt: app.now() });
  if (isSuspended) revokeInstallationTokens(app.db, id);
}

export function uninstall(db: Db, { id, ownerId }: Installation): void {
  db.run("DELETE FROM installations WHERE id = $id", { id });
  dropUninstalledBots(db, ownerId);
}

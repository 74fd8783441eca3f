import { randomBytes } from "node:crypto";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { App } from "../../store/app.ts";
import type { Bit, Db } from "../../store/database.ts";
import type { Account } from "../accounts.ts";
import { JOB_ACTOR_NAME } from "../actor.ts";
import { botName, createBot, DEPLOY_KEY_BOT, findBot } from "../bots.ts";
import { accountIdNamed } from "../names.ts";
import type { AppPermissions } from "./permissions.ts";

/** What GitHub calls an app. `App` alone is the running server. */
export type BotApp = {
  id: number;
  name: string;
  botId: number;
  clientId: string;
  ownerId: number;
  owner: string;
  ownerKind: Account["kind"];
  isOwnerDisabled: Bit;
  description: string;
  /** Other owners can see it and install it. */
  isPublic: Bit;
  /** What it asks for. An installation has what its owner agreed to. */
  permissions: AppPermissions;
  createdAt: number;
  updatedAt: number;
};

const MOST_APPS = 100;

const SELECT_APPS = `
  SELECT apps.*, replace(bots.name, '[bot]', '') AS name,
         owners.name AS owner, owners.kind AS ownerKind, owners.isDisabled AS isOwnerDisabled
  FROM apps JOIN accounts AS bots ON bots.id = botId JOIN accounts AS owners ON owners.id = ownerId`;

function selectApps(db: Db, test: string, value: string | number): BotApp[] {
  const sql = `${SELECT_APPS} WHERE ${test} ORDER BY bots.name`;
  const rows = db.all<Omit<BotApp, "permissions"> & { permissions: string }>(sql, { value });
  return rows.map((row) => ({ ...row, permissions: JSON.parse(row.permissions) }));
}

/** By its name, or by one that it used to have. */
export function findApp(db: Db, name: string): BotApp | undefined {
  return selectApps(db, `botId = ${accountIdNamed("$value")}`, botName(name))[0];
}

export function appById(db: Db, id: number): BotApp | undefined {
  return selectApps(db, "apps.id = $value", id)[0];
}

export function appsById(db: Db, ids: number[]): Map<number, BotApp> {
  const found = selectApps(db, "apps.id IN (SELECT value FROM json_each($value))", JSON.stringify(ids));
  return new Map(found.map((each) => [each.id, each]));
}

export function appsOfBots(db: Db, botIds: number[]): BotApp[] {
  return selectApps(db, "botId IN (SELECT value FROM json_each($value))", JSON.stringify(botIds));
}

export function appByClientId(db: Db, clientId: string): BotApp | undefined {
  return selectApps(db, "clientId = $value", clientId)[0];
}

export function appsOf(db: Db, owner: Account): BotApp[] {
  return selectApps(db, "ownerId = $value", owner.id);
}

export function requireOwnApp(db: Db, owner: Account, name: string): BotApp {
  const found = findApp(db, name);
  return found?.ownerId === owner.id ? found : refuse("not_found", `${owner.name} has no app named ${quote(name)}.`);
}

/** Workflows trust a bot by its name, so one that has been used is never given out again. */
export function requireFreeAppName(db: Db, name: string, holder?: BotApp): void {
  if (!/^[a-z\d][a-z\d-]{0,33}$/.test(name)) {
    refuse("invalid", `name: ${quote(name)} is not valid. Use up to 34 lower-case letters, digits and hyphens.`);
  }
  if ([JOB_ACTOR_NAME, DEPLOY_KEY_BOT].includes(botName(name))) {
    refuse("invalid", `name: ${quote(name)} is reserved. Choose another name.`);
  }
  const existing = findBot(db, botName(name));
  if (existing && existing.id !== holder?.botId) {
    refuse("conflict", `name: an app is or was called ${quote(name)}. Choose another name.`);
  }
}

export type AppDetails = { description: string; isPublic: boolean; permissions: AppPermissions };

export function createApp(app: App, owner: Account, name: string, details: AppDetails): BotApp {
  const { db } = app;
  requireFreeAppName(db, name);
  if (appsOf(db, owner).length >= MOST_APPS) {
    refuse("conflict", `${owner.name} is at the limit of ${MOST_APPS} apps. Delete one first.`);
  }
  const id = db.insert("apps", {
    ...details,
    permissions: JSON.stringify(details.permissions),
    botId: createBot(app, botName(name)).id,
    ownerId: owner.id,
    clientId: `Iv23${randomBytes(8).toString("hex")}`,
    createdAt: app.now(),
    updatedAt: app.now(),
  });
  return appById(db, id) as BotApp;
}

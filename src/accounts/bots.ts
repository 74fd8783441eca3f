// The accounts that apps and deploy keys act as. No lookup of users or owners finds one, so none can sign in or own.
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { accountIdNamed } from "./names.ts";

export type Bot = { id: number; name: string; createdAt: number };

const SUFFIX = "[bot]";
const SELECT_BOTS = "SELECT id, name, createdAt FROM accounts WHERE kind = 'bot'";

export const DEPLOY_KEY_BOT = "deploy-key[bot]";

export function botName(appName: string): string {
  return appName + SUFFIX;
}

/** A job's name is one too. No user's can be. */
export function isBotName(name: string): boolean {
  return name.endsWith(SUFFIX);
}

/** By its name, or by one that it used to have. */
export function findBot(db: Db, name: string): Bot | undefined {
  return db.get(`${SELECT_BOTS} AND id = ${accountIdNamed("$name")}`, { name });
}

export function createBot(app: App, name: string): Bot {
  const createdAt = app.now();
  return { id: app.db.insert("accounts", { name, kind: "bot", createdAt }), name, createdAt };
}

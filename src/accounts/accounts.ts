import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { App } from "../store/app.ts";
import type { Bit, Db } from "../store/database.ts";
import { loadMany } from "../store/query.ts";
import { accountIdNamed } from "./names.ts";

export type Account = {
  id: number;
  name: string;
  kind: "user" | "organisation";
  isAdmin: Bit;
  isDisabled: Bit;
  createdAt: number;
};

export const ACCOUNT_COLUMNS =
  "accounts.id, accounts.name, accounts.kind, accounts.isAdmin, accounts.isDisabled, accounts.createdAt";

/** First path segments that belong to the server, and the name under which jobs act. */
const RESERVED_NAMES = [
  "actions",
  "api",
  "assets",
  "healthz",
  "inbox",
  "insight",
  "instance",
  "invitations",
  "issues",
  "join",
  "new",
  "organisations",
  "pulls",
  "reset-password",
  "search",
  "settings",
  "sign-in",
  "sign-out",
  "twirp",
  "github-actions",
];

// A bot has a row too, and is found only through bots.ts.
const SELECT_ACCOUNTS = `SELECT ${ACCOUNT_COLUMNS} FROM accounts WHERE kind <> 'bot'`;

/** By its name, or by one that it used to have. */
export function findAccount(db: Db, name: string): Account | undefined {
  return db.get(`${SELECT_ACCOUNTS} AND id = ${accountIdNamed("$name")}`, { name });
}

export function accountById(db: Db, id: number): Account | undefined {
  return db.get(`${SELECT_ACCOUNTS} AND id = $id`, { id });
}

/** Every credential leads to its user through this, so disabling a user stops them all. */
export function enabledUser(db: Db, id: number | null | undefined): Account | undefined {
  const user = accountById(db, id ?? 0);
  return user?.isDisabled ? undefined : user;
}

export function requireAccount(db: Db, name: string): Account {
  return findAccount(db, name) ?? refuse("not_found", `There is no user or organisation named ${quote(name)}.`);
}

export function requireUser(db: Db, name: string): Account {
  const account = findAccount(db, name);
  return account?.kind === "user" ? account : refuse("not_found", `There is no user named ${quote(name)}.`);
}

export function hasAccounts(db: Db): boolean {
  return db.get("SELECT 1 FROM accounts LIMIT 1") !== undefined;
}

/** `holder` is an account that may have the name already, or have had it. */
export function requireFreeAccountName(db: Db, name: string, holder?: Account): void {
  if (!/^[a-z\d][\w-]{0,38}$/i.test(name)) {
    refuse("invalid", `${quote(name)} is not a valid name. Use up to 39 letters, digits, - and _.`);
  }
  if (RESERVED_NAMES.includes(name.toLowerCase())) {
    refuse("invalid", `${quote(name)} is reserved. Choose another name.`);
  }
  const existing = findAccount(db, name);
  if (existing && existing.id !== holder?.id) refuse("conflict", `The name ${quote(name)} is taken.`);
}

export function createAccount(app: App, name: string, kind: Account["kind"], isAdmin = false): Account {
  requireFreeAccountName(app.db, name);
  const account = { name, kind, isAdmin: isAdmin ? 1 : 0, isDisabled: 0, createdAt: app.now() } as const;
  return { id: app.db.insert("accounts", account), ...account };
}

export function accountsById(db: Db, ids: number[]): Map<number, Account> {
  return loadMany(db, `SELECT ${ACCOUNT_COLUMNS} FROM accounts`, "id", ids);
}

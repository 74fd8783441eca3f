import { refuse } from "../common/refusal.ts";
import type { App } from "../store/app.ts";
import type { Bit, Db } from "../store/database.ts";
import { type ListQuery, type Page, type PageRequest, selectPage } from "../store/query.ts";
import { ACCOUNT_COLUMNS, type Account } from "./accounts.ts";
import { revokeCodes, revokeLinksMadeBy } from "./one-time-codes.ts";
import { endAllSessions } from "./sessions.ts";

export type UserDetails = Account & { email: string | null; hasSecondFactor: Bit };

export function emailOf(db: Db, { id }: Account): string | null {
  return db.column<string | null>("SELECT email FROM accounts WHERE id = $id", { id })[0] ?? null;
}

/** Links that were mailed to the old address stop working. */
export function setEmail(db: Db, user: Account, email: string | null): void {
  db.update("accounts", { id: user.id }, { email });
  revokeCodes(db, user);
}

const USERS: ListQuery<{ search: string }> = {
  select: `SELECT ${ACCOUNT_COLUMNS}, email,
             EXISTS (SELECT 1 FROM second_factors WHERE userId = accounts.id AND lastStep NOT NULL) AS hasSecondFactor
           FROM accounts`,
  where: "kind = 'user'",
  filters: { search: "instr(lower(name || ' ' || coalesce(email, '')), lower($search))" },
  key: "accounts.id",
};

/** `search` is part of a name or address. */
export function pageOfUsers(db: Db, search: string, request: PageRequest): Page<UserDetails> {
  return selectPage(db, USERS, { search }, request);
}

export function onlyAdministrator(db: Db): string | undefined {
  const names = db.column<string>("SELECT name FROM accounts WHERE isAdmin AND NOT isDisabled LIMIT 2");
  return names.length === 1 ? names[0] : undefined;
}

export function setStanding(app: App, user: Account, standing: { isAdmin: boolean; isDisabled: boolean }): void {
  app.db.transaction(() => {
    app.db.update("accounts", { id: user.id }, standing);
    if (standing.isDisabled) endAllSessions(app, user);
    if (standing.isDisabled || !standing.isAdmin) revokeLinksMadeBy(app.db, user);
    if (app.db.get("SELECT 1 FROM accounts WHERE isAdmin AND NOT isDisabled")) return;
    refuse("conflict", `${user.name} is the only administrator. Make someone else one first.`);
  });
}

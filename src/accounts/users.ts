import { refuse } from "../common/refusal.ts";
import type { App } from "../store/app.ts";
import type { Bit, Db } from "../store/database.ts";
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

/** Newest first. `search` is part of a name or address. */
export function listUsers(db: Db, search: string, before: number | undefined, limit: number): UserDetails[] {
  return db.all(
    `SELECT ${ACCOUNT_COLUMNS}, email,
            EXISTS (SELECT 1 FROM second_factors WHERE userId = accounts.id AND lastStep NOT NULL) AS hasSecondFactor
     FROM accounts
     WHERE kind = 'user' AND ($before IS NULL OR id < $before)
       AND instr(lower(name || ' ' || coalesce(email, '')), lower($search))
     ORDER BY id DESC LIMIT $limit`,
    { search, before: before ?? null, limit },
  );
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

// Finding accounts by name. Only an administrator may list them all.
import type { Db } from "../store/database.ts";
import { type ListQuery, type Page, type PageRequest, selectPage } from "../store/query.ts";
import { ACCOUNT_COLUMNS, type Account } from "./accounts.ts";
import type { Actor } from "./actor.ts";
import { whyNotAsUser, whyNotOnInstance } from "./owner-access.ts";

export type AccountSearch = { words: string[]; kind?: Account["kind"] };

const OWN_ORGANISATIONS = "SELECT organisationId FROM members WHERE userId = $userId";

const ACCOUNTS: ListQuery<AccountSearch> = {
  select: `SELECT ${ACCOUNT_COLUMNS} FROM accounts`,
  where: `kind <> 'bot' AND NOT isDisabled AND ($seesAll OR name IN (SELECT value FROM json_each($words)) OR id IN (
            SELECT $userId UNION ${OWN_ORGANISATIONS}
            UNION SELECT userId FROM members WHERE organisationId IN (${OWN_ORGANISATIONS})))`,
  filters: {
    words: "NOT EXISTS (SELECT 1 FROM json_each($words) WHERE NOT instr(lower(name), lower(value)))",
    kind: "kind = $kind",
  },
  key: "accounts.id",
};

/** Anybody else finds their organisations and colleagues, and a name that they give in full. The shortest come first. */
export function searchAccounts(db: Db, actor: Actor, search: AccountSearch, request: PageRequest): Page<Account> {
  const knowsColleagues = actor.kind === "user" && !whyNotAsUser(actor, { scope: "administration", level: "read" });
  const reader = { userId: knowsColleagues ? actor.user.id : null, seesAll: !whyNotOnInstance(actor, "instance:read") };
  return selectPage(db, ACCOUNTS, { ...search, ...reader }, { ...request, sort: "length(name)", direction: "asc" });
}

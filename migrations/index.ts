import store from "./0001-store.sql" with { type: "text" };
import accounts from "./0002-accounts.sql" with { type: "text" };
import repositories from "./0003-repositories.sql" with { type: "text" };
import fleet from "./0004-fleet.sql" with { type: "text" };
import runs from "./0005-runs.sql" with { type: "text" };
import checks from "./0006-checks.sql" with { type: "text" };
import secrets from "./0007-secrets.sql" with { type: "text" };

/** In order. A data folder's format version is the number of these that it has had. */
export const MIGRATIONS: string[] = [store, accounts, repositories, fleet, runs, checks, secrets];

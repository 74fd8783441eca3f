// Whether a job's token can write where its workflow has no `permissions`.
import type { Account } from "../../accounts/accounts.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { Db } from "../../store/database.ts";
import { isCausedByFork } from "./fork-origin.ts";
import { type DefaultToken, runSettingsOf } from "./run-settings.ts";
import type { Run } from "./runs.ts";

export function ownerDefaultToken(db: Db, ownerId: number): DefaultToken {
  return db.column<DefaultToken>("SELECT defaultToken FROM accounts WHERE id = $ownerId", { ownerId })[0] ?? "unset";
}

export function setOwnerDefaultToken(db: Db, { id }: Account, defaultToken: DefaultToken): void {
  db.update("accounts", { id }, { defaultToken });
}

/** Either of the repository and its owner can choose to write, and either's choice to read wins. */
export function defaultTokenOf(db: Db, { id, ownerId }: Repository): "read" | "write" {
  const choices = [ownerDefaultToken(db, ownerId), runSettingsOf(db, id).default_token];
  return choices.includes("write") && !choices.includes("read") ? "write" : "read";
}

/** Asked as each attempt begins. A run that a fork set off never does, even a trusted one such as `pull_request_target`. */
export function writesByDefault(db: Db, repository: Repository, run: Run): boolean {
  return defaultTokenOf(db, repository) === "write" && !isCausedByFork(db, run);
}

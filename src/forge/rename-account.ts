// Renames a user or an organisation, with the copies of its name that other tables keep.
import { type Account, requireFreeAccountName } from "../accounts/accounts.ts";
import type { Db } from "../store/database.ts";

/** Each has `authorId` and `author`. */
export const AUTHORED_TABLES: string[] = [
  ...["issues", "comments", "reactions", "reviews", "timeline_entries", "issue_references"],
  ...["milestones", "attachments", "releases", "release_assets"],
];

const OTHER_COPIES = [
  "UPDATE pulls SET mergedBy = $name WHERE mergedById = $id",
  "UPDATE pulls SET headOwner = $name WHERE headRepositoryId IN (SELECT id FROM repositories WHERE ownerId = $id)",
  "UPDATE merge_queue_entries SET addedBy = $name WHERE addedById = $id",
  "UPDATE deploy_keys SET addedBy = $name WHERE addedBy = $oldName",
  "UPDATE threads SET resolvedBy = $name WHERE resolvedBy = $oldName",
  `UPDATE environments
   SET reviewers = (SELECT json_group_array(iif(value = $oldName, $name, value)) FROM json_each(reviewers))
   WHERE $oldName IN (SELECT value FROM json_each(reviewers))`,
];

/** Runs, deployments and the audit log keep the name of their time, which still leads to the account. */
export function renameAccount(db: Db, account: Account, name: string): Account {
  requireFreeAccountName(db, name, account);
  changeName(db, account, name);
  return { ...account, name };
}

/** For a bot too. The name has to be free. */
export function changeName(db: Db, { id, name: oldName }: Pick<Account, "id" | "name">, name: string): void {
  db.transaction(() => {
    db.run("REPLACE INTO former_account_names (name, accountId) VALUES ($oldName, $id)", { oldName, id });
    db.run("DELETE FROM former_account_names WHERE name = $name", { name });
    db.update("accounts", { id }, { name });
    for (const table of AUTHORED_TABLES) db.update(table, { authorId: id }, { author: name });
    for (const sql of OTHER_COPIES) db.run(sql, { id, name, oldName });
  });
}

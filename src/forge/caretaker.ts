// The person who answers for what a repository does by itself, such as a schedule whose author has left.
import { type Account, enabledUser } from "../accounts/accounts.ts";
import { reaches } from "../accounts/scopes.ts";
import type { Db } from "../store/database.ts";
import { userRole } from "./access.ts";
import type { Repository } from "./repositories.ts";

/** The first who can write to it, of: the preferred user, its owner, its organisation's owners, the administrators. */
export function caretakerOf(db: Db, repository: Repository, preferredId?: number | null): Account | undefined {
  const { ownerId } = repository;
  const sql = "SELECT userId FROM members WHERE organisationId = $ownerId AND role = 'owner' ORDER BY userId";
  const owners = db.column<number>(sql, { ownerId });
  const administrators = db.column<number>("SELECT id FROM accounts WHERE isAdmin ORDER BY id");
  for (const id of [preferredId ?? ownerId, ownerId, ...owners, ...administrators]) {
    const user = enabledUser(db, id);
    if (user?.kind === "user" && reaches(userRole(db, user, repository), "write")) return user;
  }
  return undefined;
}

import { ACCOUNT_COLUMNS, type Account } from "../accounts/accounts.ts";
import type { Sender } from "../accounts/actor.ts";
import { BRANCHES, copyRefs, listRefs, setHead } from "../git/refs.ts";
import type { Preparation, PreparedChange } from "../store/changes.ts";
import type { Db } from "../store/database.ts";
import { mayReadParent } from "./access.ts";
import { copyLfsObjects } from "./lfs.ts";
import { adoptRefs, knownSha } from "./refs.ts";
import {
  draftRepository,
  gitDirectory,
  type Repository,
  requireRepository,
  SELECT_REPOSITORIES,
} from "./repositories.ts";

declare module "../store/outbox.ts" {
  interface Events {
    "repository.forked": { forkId: number; sender: Sender };
  }
}

/** A fork is a whole repository of its own. */
export async function prepareFork(
  preparation: Preparation & { sender: Sender },
  parent: Repository,
  owner: Account,
  name: string,
  isDefaultBranchOnly = false,
): Promise<PreparedChange<Repository>> {
  const { app } = preparation;
  const { directory, create } = await draftRepository(preparation, owner, name);
  const defaultRef = BRANCHES + parent.defaultBranch;
  const only = isDefaultBranchOnly && knownSha(app.db, parent, defaultRef) ? [defaultRef] : undefined;
  await copyRefs(directory, gitDirectory(app, parent), only);
  await setHead(directory, parent.defaultBranch);
  const refs = await listRefs(directory);
  return () => {
    // Read again, in case it was made private during the copy.
    const { isPrivate, description, pushedAt } = requireRepository(app.db, parent.id);
    const { id } = create({ name, description, isPrivate: isPrivate === 1 });
    app.db.update("repositories", { id }, { forkOfId: parent.id, defaultBranch: parent.defaultBranch, pushedAt });
    adoptRefs(app.db, id, refs);
    copyLfsObjects(app.db, parent.id, id);
    app.outbox.emit(parent.id, "repository.forked", { forkId: id, sender: preparation.sender });
    return requireRepository(app.db, id);
  };
}

/** Before a repository is deleted. If it is private, its forks stay closed to whoever it is closed to now. */
export function keepForksClosed(db: Db, parent: Repository): void {
  if (!parent.isPrivate) return;
  const people = peopleOf(db, parent);
  for (const fork of db.all<Repository>(`${SELECT_REPOSITORIES} WHERE forkOfId = $id`, { id: parent.id })) {
    const readers = people.filter((user) => mayReadParent(db, user, fork));
    db.run("DELETE FROM deleted_parent_readers WHERE repositoryId = $id", { id: fork.id });
    for (const user of readers) db.insert("deleted_parent_readers", { repositoryId: fork.id, userId: user.id });
    // It moves up a generation, so that losing access to the original still closes a fork of a fork.
    const deletedParentOwnerId = parent.deletedParentOwnerId ?? parent.ownerId;
    db.update("repositories", { id: fork.id }, { forkOfId: parent.forkOfId, deletedParentOwnerId });
  }
}

/** Everybody who may have a role in it, leaving aside the instance's administrators. */
function peopleOf(db: Db, { id, ownerId }: Repository): Account[] {
  return db.all(
    `SELECT ${ACCOUNT_COLUMNS} FROM accounts
     WHERE kind = 'user' AND id IN (
       SELECT $ownerId
       UNION SELECT userId FROM members WHERE organisationId = $ownerId
       UNION SELECT userId FROM collaborators WHERE repositoryId = $id
     )`,
    { id, ownerId },
  );
}

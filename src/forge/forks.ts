import { randomUUID } from "node:crypto";
import { renameSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { ACCOUNT_COLUMNS, type Account } from "../accounts/accounts.ts";
import { copyRefs, initBare, listRefs, setHead } from "../git/refs.ts";
import type { App } from "../store/app.ts";
import { scratchFolder } from "../store/blobs.ts";
import type { Db } from "../store/database.ts";
import { mayReadParent } from "./access.ts";
import { copyLfsObjects } from "./lfs.ts";
import { adoptRefs } from "./refs.ts";
import {
  gitDirectory,
  insertRepository,
  type Repository,
  requireFreeName,
  requireRepository,
  SELECT_REPOSITORIES,
} from "./repositories.ts";

/** A fork is a whole repository of its own. It is copied aside first, so nobody sees or pushes to half of one. */
export async function createFork(app: App, parent: Repository, owner: Account, name: string): Promise<Repository> {
  requireFreeName(app.db, owner.name, name);
  const draft = join(scratchFolder(app), randomUUID());
  try {
    await initBare(draft);
    await copyRefs(draft, gitDirectory(app, parent));
    await setHead(draft, parent.defaultBranch);
    const refs = await listRefs(draft);

    const id = app.db.transaction(() => {
      // Read again, in case it was made private during the copy.
      const { isPrivate, description, pushedAt } = requireRepository(app.db, parent.id);
      const id = insertRepository(app, owner, { name, description, isPrivate: isPrivate === 1 });
      app.db.update("repositories", { id }, { forkOfId: parent.id, defaultBranch: parent.defaultBranch, pushedAt });
      adoptRefs(app.db, id, refs);
      copyLfsObjects(app.db, parent.id, id);
      return id;
    });
    renameSync(draft, gitDirectory(app, { id }));
    return requireRepository(app.db, id);
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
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

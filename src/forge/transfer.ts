// What becomes of a repository's access and pull requests when it gets another owner.

import { type Account, accountById } from "../accounts/accounts.ts";
import { refuse } from "../common/refusal.ts";
import type { Db } from "../store/database.ts";
import { mayReadParent, roleOf } from "./access.ts";
import { moveRepository } from "./addresses.ts";
import { cancelAutoMerge } from "./auto-merge/cancel.ts";
import { awaitingAutoMerge } from "./auto-merge/records.ts";
import { dropUninstalledBots } from "./bypass.ts";
import type { ChangeContext } from "./change-context.ts";
import { waitingEntries } from "./queue/entries.ts";
import { eject } from "./queue/membership.ts";
import { type Repository, requireRepository } from "./repositories.ts";

export const TRANSFERRED = "The repository was transferred to another owner.";

const OPEN_ISSUES = "SELECT id FROM issues WHERE repositoryId = $id AND state = 'open'";

/** Call it in a transaction, holding the repository's lock so that nothing is being merged. */
export function changeOwner(context: ChangeContext, to: Account, name: string): Repository {
  const { app, repository } = context;
  const { db } = app;
  const { id, ownerId } = repository;
  requireRecipient(db, repository, to);
  moveRepository(context, to, name);
  db.run("REPLACE INTO former_owners (repositoryId, ownerId) VALUES ($id, $ownerId)", { id, ownerId });
  db.run("DELETE FROM team_grants WHERE repositoryId = $id", { id });
  db.run("DELETE FROM collaborators WHERE repositoryId = $id AND userId = $userId", { id, userId: to.id });
  db.run("DELETE FROM installation_repositories WHERE repositoryId = $id", { id });
  dropUninstalledBots(db, to.id);
  db.update("pulls", { headRepositoryId: id }, { headOwner: to.name });

  const moved = requireRepository(db, id);
  stopMerges({ ...context, repository: moved });
  releaseOutsiders(db, moved);
  return moved;
}

function requireRecipient(db: Db, repository: Repository, to: Account): void {
  if (to.id === repository.ownerId) refuse("conflict", `${to.name} owns ${repository.fullName} already.`);
  if (to.isDisabled) refuse("conflict", `${to.name} is disabled. Enable them first, or choose another owner.`);
  if (to.kind === "user" && !to.isAdmin && !mayReadParent(db, to, repository)) {
    refuse("conflict", `This is a fork of a private repository that ${to.name} cannot read, so it cannot be theirs.`);
  }
}

/** A reviewer who loses their role takes their objection with them, and that must not set a merge off. */
function stopMerges(context: ChangeContext): void {
  const { app, repository } = context;
  for (const id of awaitingAutoMerge(app.db, repository.id)) cancelAutoMerge(context, { id }, TRANSFERRED);
  for (const entry of waitingEntries(app.db, repository.id)) eject(context, entry, TRANSFERRED, "clearing");
}

/** What is open no longer waits for the old owner's teams, or for people who can no longer see it. */
function releaseOutsiders(db: Db, repository: Repository): void {
  const { id } = repository;
  db.run(`DELETE FROM review_requests WHERE teamId NOT NULL AND issueId IN (${OPEN_ISSUES})`, { id });
  const involved = db.column<number>(
    `SELECT userId FROM issue_assignees WHERE issueId IN (${OPEN_ISSUES})
     UNION SELECT userId FROM review_requests WHERE issueId IN (${OPEN_ISSUES})`,
    { id },
  );
  const outsiders = involved.filter((userId) => {
    const user = accountById(db, userId);
    return !user || !roleOf(db, { kind: "user", user }, repository);
  });
  const where = `userId IN (SELECT value FROM json_each($outsiders)) AND issueId IN (${OPEN_ISSUES})`;
  for (const table of ["issue_assignees", "review_requests"]) {
    db.run(`DELETE FROM ${table} WHERE ${where}`, { id, outsiders: JSON.stringify(outsiders) });
  }
}

// A repository's entries in the audit log.
import { type AuditEntry, recordAudit } from "../accounts/audit.ts";
import type { Db } from "../store/database.ts";
import type { ChangeContext } from "./change-context.ts";
import { type Repository, repositoryById } from "./repositories.ts";

export type AuditPlace = Pick<AuditEntry, "repository" | "ownerId">;

/** A fork of a private repository may be closed to the owners of its own organisation, so it stays out of their log. */
export function placeOfRepository(db: Db, repository: Repository): AuditPlace {
  const { ownerId, forkOfId, deletedParentOwnerId } = repository;
  const mayBeClosed = deletedParentOwnerId !== null || (forkOfId !== null && repositoryById(db, forkOfId)?.isPrivate);
  return { repository, ownerId: mayBeClosed ? undefined : ownerId };
}

/** For what is done in somebody's name with no operation to record it, such as a push or an automatic merge. */
export function auditDeed(
  { app, repository, sender }: ChangeContext,
  verb: string,
  detail: AuditEntry["detail"],
): void {
  recordAudit(app, { verb, sender, detail, ...placeOfRepository(app.db, repository) });
}

// Whose audit logs an operation's entry belongs in, besides the instance's.
import { findAccount } from "../accounts/accounts.ts";
import { type Actor, actorName } from "../accounts/actor.ts";
import type { AuditEntry } from "../accounts/audit.ts";
import { findRepository, type Repository, repositoryById } from "../forge/repositories.ts";
import type { Db } from "../store/database.ts";

type AuditPlace = Pick<AuditEntry, "repository" | "ownerId">;

/** A fork of a private repository may be closed to the owners of its own organisation, so it stays out of their log. */
export function placeOfRepository(db: Db, repository: Repository): AuditPlace {
  const { ownerId, forkOfId, deletedParentOwnerId } = repository;
  const mayBeClosed = deletedParentOwnerId !== null || (forkOfId !== null && repositoryById(db, forkOfId)?.isPrivate);
  return { repository, ownerId: mayBeClosed ? undefined : ownerId };
}

/** For an operation that is on no repository, or that has just created one. */
export function placeNamedBy(
  db: Db,
  actor: Actor,
  input: { organisation?: string; owner?: string; repo?: string },
): AuditPlace {
  const { organisation, owner = organisation, repo } = input;
  const repository = repo && findRepository(db, owner || actorName(actor), repo);
  if (repository) return placeOfRepository(db, repository);
  return { ownerId: owner ? findAccount(db, owner)?.id : undefined };
}

// Whose audit logs an operation's entry belongs in, besides the instance's.
import { findAccount } from "../accounts/accounts.ts";
import { type Actor, actorName } from "../accounts/actor.ts";
import { type AuditPlace, placeOfRepository } from "../forge/audit.ts";
import { findRepository } from "../forge/repositories.ts";
import type { Db } from "../store/database.ts";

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

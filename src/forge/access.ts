import { ABILITIES, type Ability, type Requirement } from "../accounts/abilities.ts";
import type { Account } from "../accounts/accounts.ts";
import { type Actor, tokenOf } from "../accounts/actor.ts";
import { type Level, reaches } from "../accounts/scopes.ts";
import { Refusal, refuse } from "../common/refusal.ts";
import type { Db } from "../store/database.ts";
import { findRepository, type Repository } from "./repositories.ts";

/** Finds the repository and checks the ability. One that the actor may not see is refused as if it did not exist. */
export function authorise(db: Db, actor: Actor, owner: string, name: string, ability: Ability): Repository {
  const repository = findRepository(db, owner, name);
  if (!repository || !roleOf(db, actor, repository)) {
    refuse("not_found", `There is no repository ${owner}/${name}, or you do not have access to it.`);
  }
  const refusal = whyNot(db, actor, repository, ability);
  if (refusal) throw refusal;
  return repository;
}

export function can(db: Db, actor: Actor, repository: Repository, ability: Ability): boolean {
  return whyNot(db, actor, repository, ability) === undefined;
}

function whyNot(db: Db, actor: Actor, repository: Repository, ability: Ability): Refusal | undefined {
  const { role, scope, level }: Requirement = ABILITIES[ability];
  // A token can never read less of a public repository than no token does.
  if (!repository.isPrivate && role === "read" && level === "read") return undefined;
  if (actor.kind === "anonymous") return new Refusal("unauthenticated", "Sign in, or send a token.");
  if (!isInReach(actor, repository)) return new Refusal("forbidden", "The token is for another repository.");
  if (!reaches(roleOf(db, actor, repository), role)) {
    return new Refusal("forbidden", `This needs ${role} access to ${repository.fullName}.`);
  }
  if (!actor.token || !scope || reaches(actor.token.scopes[scope], level)) return undefined;
  const hint = actor.kind === "job" ? ` Grant it under "permissions" in the workflow.` : "";
  return new Refusal("forbidden", `The token lacks the scope ${scope}:${level}.${hint}`);
}

function isInReach(actor: Actor, repository: Repository): boolean {
  return (tokenOf(actor)?.repositoryId ?? repository.id) === repository.id;
}

export function roleOf(db: Db, actor: Actor, repository: Repository): Level | undefined {
  const everyone = repository.isPrivate ? undefined : "read";
  if (actor.kind === "anonymous" || !isInReach(actor, repository)) return everyone;
  return actor.kind === "job" ? "write" : (userRole(db, actor.user, repository) ?? everyone);
}

function userRole(_db: Db, user: Account, repository: Repository): Level | undefined {
  return user.isAdmin || user.id === repository.ownerId ? "admin" : undefined;
}

/** Checks that the actor may create a repository under this owner. */
export function authoriseCreation(actor: Actor, owner: Account): void {
  if (actor.kind !== "user") refuse("unauthenticated", "Sign in, or send a user's token.");
  if (actor.user.id !== owner.id && !actor.user.isAdmin) {
    refuse("forbidden", `You cannot create repositories under ${owner.name}. Use ${actor.user.name}.`);
  }
  if (actor.token && (actor.token.repositoryId !== null || !reaches(actor.token.scopes.contents, "write"))) {
    refuse(
      "forbidden",
      "Creating a repository needs a token with contents:write that is not limited to one repository.",
    );
  }
}

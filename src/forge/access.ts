import {
  type InstanceAbility,
  type OwnerAbility,
  REPOSITORY_ABILITIES,
  type RepositoryAbility,
  type Requirement,
} from "../accounts/abilities.ts";
import { ACCOUNT_COLUMNS, type Account, accountById } from "../accounts/accounts.ts";
import { type Actor, type BotActor, tokenOf } from "../accounts/actor.ts";
import { botsThatWrite, IS_OPEN_TO_BOTS } from "../accounts/apps/installations.ts";
import { actsFor } from "../accounts/organisations.ts";
import { whyNotOnInstance, whyNotOnOwner } from "../accounts/owner-access.ts";
import { LEVELS, type Level, reaches, type Scope } from "../accounts/scopes.ts";
import { Refusal, refuse } from "../common/refusal.ts";
import type { Db } from "../store/database.ts";
import { grantedRoles } from "./grants.ts";
import { findRepository, type Repository, repositoryById } from "./repositories.ts";

export const INSTANCE = "instance";

/** A resource, and one of the abilities that its kind has. */
type Permission = [Repository, RepositoryAbility] | [Account, OwnerAbility] | [typeof INSTANCE, InstanceAbility];

export function authorise(db: Db, actor: Actor, ...request: Permission): void {
  const refusal = whyNot(db, actor, request);
  if (refusal) throw refusal;
}

export function can(db: Db, actor: Actor, ...request: Permission): boolean {
  return whyNot(db, actor, request) === undefined;
}

/** Finds the repository and checks the ability. One that the actor may not see is refused as if it did not exist. */
export function authorisedRepository(
  db: Db,
  actor: Actor,
  owner: string,
  name: string,
  ability: RepositoryAbility,
): Repository {
  const repository = findRepository(db, owner, name);
  if (!repository || !roleOf(db, actor, repository)) {
    refuse("not_found", `There is no repository ${owner}/${name}, or you do not have access to it.`);
  }
  authorise(db, actor, repository, ability);
  return repository;
}

export function whyNot(db: Db, actor: Actor, [resource, ability]: Permission): Refusal | undefined {
  if (resource === INSTANCE) return whyNotOnInstance(actor, ability);
  if ("fullName" in resource) return whyNotOnRepository(db, actor, resource, ability as RepositoryAbility);
  return whyNotOnOwner(db, actor, resource, ability as OwnerAbility);
}

function whyNotOnRepository(
  db: Db,
  actor: Actor,
  repository: Repository,
  ability: RepositoryAbility,
): Refusal | undefined {
  const { role, scope, level }: Requirement = REPOSITORY_ABILITIES[ability];
  // A token can never read less of a public repository than no token does.
  if (!repository.isPrivate && role === "read" && level === "read") return undefined;
  if (actor.kind === "anonymous") return new Refusal("unauthenticated", "Sign in, or send a token.");
  if (!isInReach(actor, repository)) return new Refusal("forbidden", "The token is for another repository.");
  if (actor.kind === "bot" && scope && !reaches(actor.token.scopes[scope], level)) return lackOf(actor, scope, level);
  if (!reaches(roleOf(db, actor, repository), role)) {
    return new Refusal("forbidden", `This needs ${role} access to ${repository.fullName}.`);
  }
  const frozen = whyReadOnly(repository, REPOSITORY_ABILITIES[ability]);
  if (frozen) return new Refusal("forbidden", frozen);
  if (!actor.token || !scope || reaches(actor.token.scopes[scope], level)) return undefined;
  const hint = actor.kind === "job" ? adviceForJob(scope) : "";
  return new Refusal("forbidden", `The token lacks the scope ${scope}:${level}.${hint}`);
}

function adviceForJob(scope: Scope): string {
  const isBeyondJobs = scope === "secrets" || scope === "administration";
  if (isBeyondJobs) return " No job has it. Use an app's token.";
  const permission = scope.replace("_logs", "").replace("_", "-");
  return ` Grant ${permission} under "permissions" in the workflow. The token of a fork's run, of a try, or of a job that somebody has had a shell in, only reads.`;
}

function lackOf({ credential }: BotActor, scope: Scope, level: Level): Refusal {
  if (credential.kind === "deploy-key") return new Refusal("forbidden", "This deploy key is read-only.");
  const isGrantable = level !== "admin" && scope !== "account";
  const reason = isGrantable
    ? `The token lacks the permission ${scope.replace("_logs", "")}=${level}.`
    : "This takes a user.";
  return new Refusal("forbidden", reason);
}

function whyReadOnly(
  { fullName, isArchived, isMirror }: Repository,
  { scope, level, evenIfArchived }: Requirement,
): string | undefined {
  if (level === "read" || scope === "administration") return undefined;
  if (isArchived && !evenIfArchived) {
    return `${fullName} is archived, so it is read-only. An administrator can unarchive it in its settings.`;
  }
  return isMirror && scope === "contents" ? `${fullName} is a mirror. Push to its source instead.` : undefined;
}

export function isInReach(actor: Actor, repository: Repository): boolean {
  if (actor.kind === "bot") {
    const { ownerId, repositoryIds } = actor.reach;
    if (ownerId !== repository.ownerId || repositoryIds?.includes(repository.id) === false) return false;
  }
  return (tokenOf(actor)?.repositoryId ?? repository.id) === repository.id;
}

export function roleOf(db: Db, actor: Actor, repository: Repository): Level | undefined {
  const everyone = repository.isPrivate ? undefined : "read";
  if (actor.kind === "anonymous" || !isInReach(actor, repository)) return everyone;
  if (actor.kind === "bot") return isOpenToBots(db, repository) ? botRole(actor) : everyone;
  return actor.kind === "job" ? "write" : (userRole(db, actor.user, repository) ?? everyone);
}

/** As for a job, its scopes are what limits it. */
function botRole({ token: { scopes } }: BotActor): Level {
  return scopes.administration || scopes.secrets === "write" ? "admin" : "write";
}

export function isOpenToBots(db: Db, { id, forkOfId, deletedParentOwnerId }: Repository): boolean {
  if (forkOfId === null) return deletedParentOwnerId === null;
  return db.get(`SELECT 1 FROM repositories WHERE id = $id AND ${IS_OPEN_TO_BOTS}`, { id }) !== undefined;
}

/** What the user has been given, leaving aside what a public repository gives everyone. */
export function userRole(db: Db, user: Account, repository: Repository): Level | undefined {
  if (user.isAdmin) return "admin";
  if (!mayReadParent(db, user, repository)) return undefined;
  if (actsFor(db, user, repository.ownerId)) return "admin";
  const granted = grantedRoles(db, user, repository);
  return LEVELS.findLast((level) => granted.includes(level));
}

/**
 * The enabled users to whom `userRole` gives write or more, and the apps that can push. It is one query, but for a
 * fork, whose parent has a say.
 */
export function writersAmong(db: Db, repository: Repository, userIds: number[]): Set<number> {
  const granted = db.all<Account>(
    `SELECT ${ACCOUNT_COLUMNS} FROM accounts
     WHERE id IN (SELECT value FROM json_each($userIds)) AND NOT isDisabled AND (
       isAdmin OR id = $ownerId OR kind = 'bot' AND id IN (${botsThatWrite("$id")})
       OR EXISTS (SELECT 1 FROM members WHERE organisationId = $ownerId AND userId = accounts.id AND role = 'owner')
       OR EXISTS (SELECT 1 FROM collaborators
                  WHERE repositoryId = $id AND userId = accounts.id AND role IN ('write', 'admin'))
       OR EXISTS (SELECT 1 FROM team_grants JOIN team_members USING (teamId)
                  WHERE repositoryId = $id AND userId = accounts.id AND role IN ('write', 'admin')))`,
    { id: repository.id, ownerId: repository.ownerId, userIds: JSON.stringify(userIds) },
  );
  return new Set(granted.filter((user) => user.isAdmin || mayReadParent(db, user, repository)).map(({ id }) => id));
}

/** A fork holds its parent's history, so it is closed to whoever the parent is closed to, or was when it was deleted. */
export function mayReadParent(db: Db, user: Account, { id, forkOfId, deletedParentOwnerId }: Repository): boolean {
  const parent = forkOfId === null ? undefined : repositoryById(db, forkOfId);
  if (parent?.isPrivate && !userRole(db, user, parent)) return false;
  const sql = "SELECT 1 FROM deleted_parent_readers WHERE repositoryId = $id AND userId = $userId";
  return deletedParentOwnerId === null || db.get(sql, { id, userId: user.id }) !== undefined;
}

/** Whether runs in `running` may read `other` as their owner's. A fork that is closed to that owner is closed to them. */
export function sharesOwner(db: Db, running: Repository, other: Repository): boolean {
  if (other.ownerId !== running.ownerId) return false;
  const user = other.ownerKind === "user" && other.id !== running.id ? accountById(db, other.ownerId) : undefined;
  return !user || userRole(db, user, other) !== undefined;
}

// `can`, for reading many repositories at once. It says in SQL what access.ts says of one, and a test compares the two.

import { REPOSITORY_ABILITIES, type Requirement } from "../accounts/abilities.ts";
import type { Actor, BotActor } from "../accounts/actor.ts";
import { IS_OPEN_TO_BOTS } from "../accounts/apps/installations.ts";
import { accountIdNamed } from "../accounts/names.ts";
import { reaches } from "../accounts/scopes.ts";
import type { Db } from "../store/database.ts";
import { type ListQuery, type Page, type PageRequest, selectAll, selectPage } from "../store/query.ts";
import { type Repository, SELECT_REPOSITORIES } from "./repositories.ts";

export type ReadAbility = "repository:see" | "repository:read" | "workflow:read" | "pull:read" | "issue:read";

/** The values that `IS_READABLE` needs. */
export type Reader = {
  readerId: number | null;
  readsAll: boolean;
  onlyRepositoryId: number | null;
  reachOwnerId: number | null;
  /** As JSON. */
  reachIds: string | null;
};

// A fork of a private repository is open only to those to whom its parent is.
const OPEN_TO_READER = `
  WITH RECURSIVE granted AS (
    SELECT id, forkOfId FROM repositories
    WHERE id IN (
        SELECT id FROM repositories WHERE ownerId = $readerId
        UNION SELECT id FROM members JOIN repositories ON ownerId = organisationId
              WHERE userId = $readerId AND role = 'owner'
        UNION SELECT repositoryId FROM collaborators WHERE userId = $readerId
        UNION SELECT repositoryId FROM team_grants JOIN team_members USING (teamId) WHERE userId = $readerId
      )
      AND (deletedParentOwnerId IS NULL OR id IN (SELECT repositoryId FROM deleted_parent_readers WHERE userId = $readerId))
  ), open AS (
    SELECT id FROM granted
    WHERE NOT EXISTS (SELECT 1 FROM repositories parent WHERE parent.id = granted.forkOfId AND parent.isPrivate)
    UNION SELECT granted.id FROM granted JOIN open ON open.id = granted.forkOfId
  )
  SELECT id FROM open`;

const IS_IN_REACH = `repositories.ownerId IS $reachOwnerId AND ${IS_OPEN_TO_BOTS}
  AND ($reachIds IS NULL OR repositories.id IN (SELECT value FROM json_each($reachIds)))`;

/** A test of a row of `repositories`. */
export const IS_READABLE: string = `(
  NOT repositories.isPrivate
  OR coalesce(repositories.id = $onlyRepositoryId, true) AND
    ($readsAll OR ${IS_IN_REACH} OR repositories.id IN (${OPEN_TO_READER}))
)`;

export function readerOf(actor: Actor, ability: ReadAbility): Reader {
  const { scope }: Requirement = REPOSITORY_ABILITIES[ability];
  const nobody = { readerId: null, readsAll: false, onlyRepositoryId: null, reachOwnerId: null, reachIds: null };
  if (actor.kind === "anonymous") return nobody;
  if (actor.token && scope && !reaches(actor.token.scopes[scope], "read")) return nobody;
  const onlyRepositoryId = actor.token?.repositoryId ?? null;
  if (actor.kind === "job") return { ...nobody, readsAll: true, onlyRepositoryId };
  if (actor.kind === "bot") {
    const { ownerId, repositoryIds } = actor.reach;
    return { ...nobody, reachOwnerId: ownerId, reachIds: repositoryIds && JSON.stringify(repositoryIds) };
  }
  return { ...nobody, readerId: actor.user.id, readsAll: actor.user.isAdmin === 1, onlyRepositoryId };
}

const REPOSITORIES: ListQuery<{ owner?: string; ids?: number[] }> = {
  select: SELECT_REPOSITORIES,
  where: IS_READABLE,
  filters: {
    owner: `ownerId = ${accountIdNamed("$owner")}`,
    ids: "repositories.id IN (SELECT value FROM json_each($ids))",
  },
  key: "repositories.id",
};

/** Most recently pushed first. */
export function pageOfRepositories(db: Db, actor: Actor, request: PageRequest & { owner?: string }): Page<Repository> {
  const filter = { ...readerOf(actor, "repository:see"), owner: request.owner };
  return selectPage(db, REPOSITORIES, filter, { ...request, sort: "coalesce(pushedAt, repositories.createdAt)" });
}

/** Those that a bot works on, which leaves out other public ones. Oldest first. */
export function pageInReach(db: Db, actor: BotActor, request: PageRequest): Page<Repository> {
  const query: typeof REPOSITORIES = { ...REPOSITORIES, where: IS_IN_REACH };
  const filter = { ...readerOf(actor, "repository:see"), owner: undefined };
  return selectPage(db, query, filter, { ...request, direction: "asc" });
}

export function readableIds(db: Db, actor: Actor, ability: ReadAbility): number[] {
  return db.column(`SELECT id FROM repositories WHERE deletedAt IS NULL AND ${IS_READABLE}`, readerOf(actor, ability));
}

/** By id, those of them on which the actor has the ability. */
export function readableRepositories(
  db: Db,
  actor: Actor,
  ability: ReadAbility,
  ids: number[],
): Map<number, Repository> {
  const filter = { ...readerOf(actor, ability), ids };
  const found: Repository[] = ids.length > 0 ? selectAll(db, REPOSITORIES, filter) : [];
  return new Map(found.map((repository) => [repository.id, repository]));
}

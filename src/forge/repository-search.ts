// Choosing among the repositories that somebody may see.
import type { Account } from "../accounts/accounts.ts";
import type { Actor } from "../accounts/actor.ts";
import type { Db } from "../store/database.ts";
import { countRows, type ListQuery, type Page, type PageRequest, selectPage } from "../store/query.ts";
import { IS_READABLE, readerOf } from "./readable.ts";
import { type Repository, SELECT_REPOSITORIES } from "./repositories.ts";

export const AFFILIATIONS = ["owner", "collaborator", "organization_member"] as const;

export type RepositoryFilter = {
  ownerIds?: number[];
  ids?: number[];
  isPrivate?: boolean;
  isFork?: boolean;
  isArchived?: boolean;
  forkOfId?: number;
  teamId?: number;
  /** How the reader has to be tied to it. Any one will do. */
  affiliations?: (typeof AFFILIATIONS)[number][];
  since?: number;
  before?: number;
  /** Each has to be part of the name or the description. */
  words?: string[];
  wordsInName?: string[];
  wordsInDescription?: string[];
};

const CHANGED_AT = "coalesce(pushedAt, repositories.createdAt)";

export const REPOSITORY_SORTS = {
  created: "repositories.createdAt",
  updated: CHANGED_AT,
  pushed: CHANGED_AT,
  full_name: "fullName COLLATE NOCASE",
};

function holdsEvery(text: string, words: string): string {
  return `NOT EXISTS (SELECT 1 FROM json_each(${words}) WHERE NOT instr(lower(${text}), lower(value)))`;
}

const REPOSITORIES: ListQuery<RepositoryFilter> = {
  select: SELECT_REPOSITORIES,
  where: IS_READABLE,
  filters: {
    ownerIds: "ownerId IN (SELECT value FROM json_each($ownerIds))",
    ids: "repositories.id IN (SELECT value FROM json_each($ids))",
    isPrivate: "isPrivate = $isPrivate",
    isFork: "(forkOfId IS NOT NULL) = $isFork",
    isArchived: "isArchived = $isArchived",
    forkOfId: "forkOfId = $forkOfId",
    teamId: "repositories.id IN (SELECT repositoryId FROM team_grants WHERE teamId = $teamId)",
    affiliations: `EXISTS (SELECT 1 FROM json_each($affiliations) WHERE CASE value
      WHEN 'owner' THEN ownerId = $readerId
      WHEN 'collaborator' THEN repositories.id IN (SELECT repositoryId FROM collaborators WHERE userId = $readerId)
      ELSE ownerId IN (SELECT organisationId FROM members WHERE userId = $readerId) END)`,
    since: `${CHANGED_AT} > $since`,
    before: `${CHANGED_AT} < $before`,
    words: holdsEvery("repositories.name || ' ' || description", "$words"),
    wordsInName: holdsEvery("repositories.name", "$wordsInName"),
    wordsInDescription: holdsEvery("description", "$wordsInDescription"),
  },
  key: "repositories.id",
};

export type RepositoryOrder = { sort: keyof typeof REPOSITORY_SORTS; direction?: "asc" | "desc" };

/** Names run from A to Z unless asked otherwise, and times from the latest. */
export function findRepositories(
  db: Db,
  actor: Actor,
  filter: RepositoryFilter,
  { sort, direction = sort === "full_name" ? "asc" : "desc", ...request }: PageRequest & RepositoryOrder,
): Page<Repository> {
  const values = { ...filter, ...readerOf(actor, "repository:see") };
  return selectPage(db, REPOSITORIES, values, { ...request, sort: REPOSITORY_SORTS[sort], direction });
}

export function countPublicRepositories(db: Db, { id }: Account): number {
  const nobody = readerOf({ kind: "anonymous" }, "repository:see");
  return countRows(db, REPOSITORIES, { ownerIds: [id], ...nobody });
}

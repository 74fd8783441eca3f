// Names that complete what is being typed. Each list is short, and holds only what the caller could find on other pages.
import { ACCOUNT_COLUMNS, type Account } from "../accounts/accounts.ts";
import type { Actor } from "../accounts/actor.ts";
import { BRANCHES, TAGS } from "../git/refs.ts";
import type { Db } from "../store/database.ts";
import { can } from "./access.ts";
import type { Repository } from "./repositories.ts";

const MOST_SUGGESTIONS = 20;
const LATEST_AUTHORS = 1000;

export const REPOSITORY_SUGGESTIONS = [
  "branches",
  "tags",
  "refs",
  "labels",
  "milestones",
  "people",
  "teams",
  "reviewers",
] as const;
type RepositorySuggestion = (typeof REPOSITORY_SUGGESTIONS)[number];
export type SuggestionKind = RepositorySuggestion | "users";

type Bindings = Record<string, string | number>;

/** `source` selects a column called `name`. Those that start with the text come first. */
function matching(db: Db, source: string, text: string, bindings: Bindings): string[] {
  return db.column(
    `SELECT DISTINCT name FROM (${source}) WHERE instr(lower(name), lower($text)) > 0
     ORDER BY instr(lower(name), lower($text)) > 1, name COLLATE NOCASE LIMIT ${MOST_SUGGESTIONS}`,
    { ...bindings, text },
  );
}

const USERS = "SELECT name FROM accounts WHERE kind = 'user' AND NOT isDisabled";
const OWN_ORGANISATIONS = "SELECT organisationId FROM members WHERE userId = $userId";

/** Only an administrator may list every user. Anybody else gets their colleagues, and a name that they have typed in full. */
export function suggestUsers(db: Db, user: Account, text: string): string[] {
  if (user.isAdmin) return matching(db, USERS, text, {});
  const colleagues = `SELECT userId FROM members WHERE organisationId IN (${OWN_ORGANISATIONS})`;
  return matching(db, `${USERS} AND (id = $userId OR name = $text OR id IN (${colleagues}))`, text, {
    userId: user.id,
  });
}

export function suggestInRepository(
  db: Db,
  actor: Actor,
  repository: Repository,
  kind: RepositorySuggestion,
  text: string,
): string[] {
  const { id } = repository;
  if (kind === "labels") return matching(db, "SELECT name FROM labels WHERE repositoryId = $id", text, { id });
  if (kind === "milestones") {
    return matching(db, "SELECT title AS name FROM milestones WHERE repositoryId = $id AND state = 'open'", text, {
      id,
    });
  }
  if (kind === "branches" || kind === "tags" || kind === "refs") {
    const prefixes = { branches: [BRANCHES], tags: [TAGS], refs: [BRANCHES, TAGS] }[kind];
    return matching(db, prefixes.map(refsUnder).join(" UNION ALL "), text, { id });
  }
  const bindings = viewerBindings(db, actor, repository);
  return matching(db, { teams: TEAMS, people: PEOPLE, reviewers: REVIEWERS }[kind], text, bindings);
}

function refsUnder(prefix: string): string {
  // "0" is the character after the slash.
  return `SELECT substr(name, ${prefix.length + 1}) AS name FROM refs
          WHERE repositoryId = $id AND name > '${prefix}' AND name < '${prefix.slice(0, -1)}0'`;
}

const SEES_MEMBERS = `($isAdmin OR $ownerId IN (${OWN_ORGANISATIONS}))`;

const TEAMS = `SELECT name FROM teams WHERE organisationId = $ownerId
  AND (${SEES_MEMBERS} OR ($seesAccess AND id IN (SELECT teamId FROM team_grants WHERE repositoryId = $id)))`;

const PEOPLE = `${USERS} AND id IN (
  SELECT $userId UNION SELECT $ownerId
  UNION SELECT authorId FROM (SELECT authorId FROM issues WHERE repositoryId = $id ORDER BY number DESC LIMIT ${LATEST_AUTHORS})
  UNION SELECT userId FROM collaborators WHERE repositoryId = $id AND $seesAccess
  UNION SELECT userId FROM members WHERE organisationId = $ownerId AND ${SEES_MEMBERS})`;

const REVIEWERS = `${PEOPLE}
  UNION SELECT (SELECT name FROM accounts WHERE id = $ownerId) || '/' || name
        FROM (${TEAMS} AND id IN (SELECT teamId FROM team_grants WHERE repositoryId = $id))`;

/** Those whom `people` suggests, as accounts and all of them. */
export function knownPeople(db: Db, actor: Actor, repository: Repository): Account[] {
  const sql = `SELECT ${ACCOUNT_COLUMNS} FROM accounts WHERE kind <> 'bot' AND name IN (${PEOPLE}) ORDER BY name`;
  return db.all(sql, viewerBindings(db, actor, repository));
}

function viewerBindings(db: Db, actor: Actor, repository: Repository): Bindings {
  const user = actor.kind === "user" ? actor.user : undefined;
  const seesAccess = Number(can(db, actor, repository, "repository:people"));
  return {
    id: repository.id,
    ownerId: repository.ownerId,
    seesAccess,
    userId: user?.id ?? 0,
    isAdmin: user?.isAdmin ?? 0,
  };
}

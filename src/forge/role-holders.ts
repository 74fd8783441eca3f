// Everybody who has been given a role in a repository, in whatever way.
import { ACCOUNT_COLUMNS, type Account } from "../accounts/accounts.ts";
import { LEVELS, type Level } from "../accounts/scopes.ts";
import type { Team } from "../accounts/teams.ts";
import type { Bit, Db } from "../store/database.ts";
import { mayReadParent } from "./access.ts";
import type { Repository } from "./repositories.ts";

/** `isDirect` is for a collaborator, and `isInside` for the owner and its members. */
export type Person = Account & { role: Level; isDirect: Bit; isInside: Bit };

/** By name, each with the highest of their roles. The instance's administrators are not listed for being that. */
export function peopleWithRoles(db: Db, repository: Repository): Person[] {
  const grants = db.all<Person>(
    `SELECT ${ACCOUNT_COLUMNS}, role, isDirect,
            id = $ownerId OR id IN (SELECT userId FROM members WHERE organisationId = $ownerId) AS isInside
     FROM accounts JOIN (
       SELECT $ownerId AS userId, 'admin' AS role, true AS isDirect
       UNION ALL SELECT userId, 'admin', false FROM members WHERE organisationId = $ownerId AND role = 'owner'
       UNION ALL SELECT userId, role, true FROM collaborators WHERE repositoryId = $id
       UNION ALL SELECT userId, role, false FROM team_grants JOIN team_members USING (teamId) WHERE repositoryId = $id
     ) ON userId = id
     WHERE kind = 'user' AND NOT isDisabled ORDER BY name, isDirect DESC`,
    { id: repository.id, ownerId: repository.ownerId },
  );
  const people = [...Map.groupBy(grants, ({ id }) => id).values()].map((held) => {
    return {
      ...(held[0] as Person),
      role: LEVELS.findLast((level) => held.some(({ role }) => role === level)) as Level,
    };
  });
  return people.filter((person) => mayReadParent(db, person, repository));
}

export function teamsWithRoles(db: Db, { id }: Repository): (Team & { role: Level })[] {
  return db.all(
    "SELECT teams.*, role FROM team_grants JOIN teams ON id = teamId WHERE repositoryId = $id ORDER BY name",
    { id },
  );
}

// An organisation's members and teams as records, each read in one statement.
import type { Db } from "../store/database.ts";
import { ACCOUNT_COLUMNS, type Account } from "./accounts.ts";
import type { MemberRole } from "./organisations.ts";
import type { Team } from "./teams.ts";

export type Member = Account & { role: MemberRole };

export type CountedTeam = Team & { members: number; repositories: number };

const SELECT_TEAMS = `
  SELECT teams.*, (SELECT count(*) FROM team_members WHERE teamId = teams.id) AS members,
         (SELECT count(*) FROM team_grants JOIN repositories ON repositories.id = repositoryId
          WHERE teamId = teams.id AND deletedAt IS NULL) AS repositories
  FROM teams`;

/** With a team, only those who are in it. */
export function membersOf(db: Db, { id }: Account, team?: Team): Member[] {
  return db.all(
    `SELECT ${ACCOUNT_COLUMNS}, role FROM members JOIN accounts ON id = userId
     WHERE organisationId = $id AND ($teamId IS NULL OR userId IN (SELECT userId FROM team_members WHERE teamId = $teamId))
     ORDER BY name`,
    { id, teamId: team?.id ?? null },
  );
}

/** The organisations that a user is in, each with the user's role. */
export function membershipsOf(db: Db, { id }: Account): Member[] {
  return db.all(
    `SELECT ${ACCOUNT_COLUMNS}, role FROM members JOIN accounts ON id = organisationId WHERE userId = $id ORDER BY name`,
    { id },
  );
}

/** Those that an organisation has, or that a user is in. */
export function teamsOf(db: Db, { id, kind }: Account): CountedTeam[] {
  const test = kind === "user" ? "id IN (SELECT teamId FROM team_members WHERE userId = $id)" : "organisationId = $id";
  return db.all(`${SELECT_TEAMS} WHERE ${test} ORDER BY name, id`, { id });
}

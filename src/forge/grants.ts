// The roles that a repository gives to collaborators and to teams.

import type { Account } from "../accounts/accounts.ts";
import { accountIdNamed } from "../accounts/names.ts";
import type { Level } from "../accounts/scopes.ts";
import type { Team } from "../accounts/teams.ts";
import { refuse } from "../common/refusal.ts";
import type { Db } from "../store/database.ts";
import type { Repository } from "./repositories.ts";

export type RoleHolder = { name: string; role: Level };

export function grantedRoles(db: Db, user: Account, { id }: Repository): Level[] {
  return db.column(
    `SELECT role FROM collaborators WHERE repositoryId = $id AND userId = $userId
     UNION
     SELECT role FROM team_grants JOIN team_members USING (teamId) WHERE repositoryId = $id AND userId = $userId`,
    { id, userId: user.id },
  );
}

export function listCollaborators(db: Db, { id }: Repository): RoleHolder[] {
  const sql =
    "SELECT name, role FROM collaborators JOIN accounts ON id = userId WHERE repositoryId = $id ORDER BY name";
  return db.all(sql, { id });
}

export function setCollaborator(db: Db, { id, ownerId }: Repository, user: Account, role: Level): void {
  if (user.id === ownerId) refuse("conflict", `${user.name} owns the repository, so they have every role already.`);
  const sql = "REPLACE INTO collaborators (repositoryId, userId, role) VALUES ($id, $userId, $role)";
  db.run(sql, { id, userId: user.id, role });
}

export function removeCollaborator(db: Db, { id }: Repository, user: Account): void {
  const sql = "DELETE FROM collaborators WHERE repositoryId = $id AND userId = $userId";
  if (db.run(sql, { id, userId: user.id }) === 0) refuse("not_found", `${user.name} is not a collaborator.`);
}

export function listTeamGrants(db: Db, { id }: Repository): RoleHolder[] {
  const sql = "SELECT name, role FROM team_grants JOIN teams ON id = teamId WHERE repositoryId = $id ORDER BY name";
  return db.all(sql, { id });
}

/** By `organisation/team`, if it has a role in the repository. The name comes back in that form too. */
export function grantedTeam(
  db: Db,
  { id, owner }: Repository,
  name: string,
): (RoleHolder & { id: number }) | undefined {
  const [, organisation = "", team = ""] = /^([^/]*)\/(.*)$/s.exec(name) ?? [];
  return db.get(
    `SELECT id, $owner || '/' || name AS name, role FROM team_grants JOIN teams ON id = teamId
     WHERE repositoryId = $id AND organisationId = ${accountIdNamed("$organisation")} AND teams.name = $team`,
    { id, owner, organisation, team },
  );
}

export function setTeamGrant(db: Db, { id }: Repository, team: Team, role: Level): void {
  const sql = "REPLACE INTO team_grants (repositoryId, teamId, role) VALUES ($id, $teamId, $role)";
  db.run(sql, { id, teamId: team.id, role });
}

export function removeTeamGrant(db: Db, { id }: Repository, team: Team): void {
  const sql = "DELETE FROM team_grants WHERE repositoryId = $id AND teamId = $teamId";
  if (db.run(sql, { id, teamId: team.id }) === 0) refuse("not_found", `The team ${team.name} has no role here.`);
}

import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { selectIn } from "../store/query.ts";
import type { Account } from "./accounts.ts";
import { memberRole } from "./organisations.ts";

export type Team = { id: number; organisationId: number; name: string; createdAt: number };

export function findTeam(db: Db, organisationId: number, name: string): Team | undefined {
  return db.get("SELECT * FROM teams WHERE organisationId = $organisationId AND name = $name", {
    organisationId,
    name,
  });
}

export function requireTeam(db: Db, organisationId: number, name: string): Team {
  return findTeam(db, organisationId, name) ?? refuse("not_found", `There is no team named ${quote(name)}.`);
}

export function createTeam({ db, now }: App, organisation: Account, name: string): void {
  if (!/^[\w-]{1,60}$/.test(name)) {
    refuse("invalid", `${quote(name)} is not a valid team name. Use up to 60 letters, digits, - and _.`);
  }
  if (findTeam(db, organisation.id, name)) refuse("conflict", `There is already a team named ${quote(name)}.`);
  db.insert("teams", { organisationId: organisation.id, name, createdAt: now() });
}

export function deleteTeam(db: Db, { id }: Team): void {
  db.run("DELETE FROM teams WHERE id = $id", { id });
}

export function listTeams(db: Db, { id }: Account): { name: string; members: string[] }[] {
  const teams = db.all<Team>("SELECT * FROM teams WHERE organisationId = $id ORDER BY name", { id });
  const sql = "SELECT name FROM team_members JOIN accounts ON accounts.id = userId WHERE teamId = $id ORDER BY name";
  return teams.map((team) => ({ name: team.name, members: db.column(sql, { id: team.id }) }));
}

export function joinTeam(db: Db, { id, organisationId }: Team, user: Account): void {
  if (!memberRole(db, organisationId, user)) {
    refuse("conflict", `${user.name} is not a member of the organisation. Invite them first.`);
  }
  const sql = "REPLACE INTO team_members (teamId, organisationId, userId) VALUES ($id, $organisationId, $userId)";
  db.run(sql, { id, organisationId, userId: user.id });
}

export function leaveTeam(db: Db, { id, name }: Team, user: Account): void {
  const removed = db.run("DELETE FROM team_members WHERE teamId = $id AND userId = $userId", { id, userId: user.id });
  if (removed === 0) refuse("not_found", `${user.name} is not in the team ${quote(name)}.`);
}

export function loadTeams(db: Db, ids: number[]): Team[] {
  return selectIn(db, "SELECT * FROM teams", "id", ids);
}

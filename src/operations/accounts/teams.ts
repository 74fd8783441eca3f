import * as v from "valibot";
import { requireUser } from "../../accounts/accounts.ts";
import * as teams from "../../accounts/teams.ts";
import { Name, Nothing } from "../fields.ts";
import { ownerOperation } from "../operation.ts";

const TeamName = v.object({ organisation: Name, team: Name });
const TeamMember = v.object({ ...TeamName.entries, user: Name });

export const createTeam = ownerOperation({
  route: "POST /api/organisations/teams",
  summary: "Create a team",
  ability: "organisation:manage",
  audit: "team.created",
  input: TeamName,
  output: Nothing,
  commit: ({ app, owner }, { team }) => {
    teams.createTeam(app, owner, team);
    return {};
  },
});

export const deleteTeam = ownerOperation({
  route: "POST /api/organisations/teams/delete",
  summary: "Delete a team, and the roles that it had",
  ability: "organisation:manage",
  audit: "team.deleted",
  input: TeamName,
  output: Nothing,
  commit: ({ app: { db }, owner }, { team }) => {
    teams.deleteTeam(db, teams.requireTeam(db, owner.id, team));
    return {};
  },
});

export const addTeamMember = ownerOperation({
  route: "POST /api/organisations/teams/members",
  summary: "Put one of an organisation's members in a team",
  ability: "organisation:manage",
  audit: "team.member_added",
  input: TeamMember,
  output: Nothing,
  commit: ({ app: { db }, owner }, { team, user }) => {
    teams.joinTeam(db, teams.requireTeam(db, owner.id, team), requireUser(db, user));
    return {};
  },
});

export const removeTeamMember = ownerOperation({
  route: "POST /api/organisations/teams/members/remove",
  summary: "Take a member out of a team",
  ability: "organisation:manage",
  audit: "team.member_removed",
  input: TeamMember,
  output: Nothing,
  commit: ({ app: { db }, owner }, { team, user }) => {
    teams.leaveTeam(db, teams.requireTeam(db, owner.id, team), requireUser(db, user));
    return {};
  },
});

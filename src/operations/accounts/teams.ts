import * as v from "valibot";
import { requireUser } from "../../accounts/accounts.ts";
import * as teams from "../../accounts/teams.ts";
import { Name, Nothing } from "../fields.ts";
import { type UserContext, userOperation } from "../operation.ts";
import { asOwner } from "./membership.ts";

const TeamName = v.object({ organisation: Name, team: Name });
const TeamMember = v.object({ ...TeamName.entries, user: Name });

function managedTeam(context: UserContext, { organisation, team }: v.InferOutput<typeof TeamName>): teams.Team {
  return teams.requireTeam(context.app.db, asOwner(context, organisation).id, team);
}

export const createTeam = userOperation({
  route: "POST /api/organisations/teams",
  summary: "Create a team",
  scope: "administration:write",
  audit: "team.created",
  input: TeamName,
  output: Nothing,
  perform: (context, { organisation, team }) => {
    teams.createTeam(context.app.db, asOwner(context, organisation), team);
    return {};
  },
});

export const deleteTeam = userOperation({
  route: "POST /api/organisations/teams/delete",
  summary: "Delete a team, and the roles that it had",
  scope: "administration:write",
  audit: "team.deleted",
  input: TeamName,
  output: Nothing,
  perform: (context, input) => {
    teams.deleteTeam(context.app.db, managedTeam(context, input));
    return {};
  },
});

export const addTeamMember = userOperation({
  route: "POST /api/organisations/teams/members",
  summary: "Put one of an organisation's members in a team",
  scope: "administration:write",
  audit: "team.member_added",
  input: TeamMember,
  output: Nothing,
  perform: (context, input) => {
    teams.joinTeam(context.app.db, managedTeam(context, input), requireUser(context.app.db, input.user));
    return {};
  },
});

export const removeTeamMember = userOperation({
  route: "POST /api/organisations/teams/members/remove",
  summary: "Take a member out of a team",
  scope: "administration:write",
  audit: "team.member_removed",
  input: TeamMember,
  output: Nothing,
  perform: (context, input) => {
    teams.leaveTeam(context.app.db, managedTeam(context, input), requireUser(context.app.db, input.user));
    return {};
  },
});

// Who has which role in a repository.
import * as v from "valibot";
import { requireUser } from "../../accounts/accounts.ts";
import { LEVELS } from "../../accounts/scopes.ts";
import { requireTeam } from "../../accounts/teams.ts";
import * as grants from "../../forge/grants.ts";
import { Name, Nothing } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";

const Role = v.picklist(LEVELS);
const RoleHolders = v.array(v.object({ name: v.string(), role: Role }));

export const listAccess = repositoryOperation({
  route: "GET /api/repos/collaborators",
  summary: "List a repository's collaborators, and the teams that have a role in it",
  ability: "repository:people",
  input: Nothing,
  output: v.object({ collaborators: RoleHolders, teams: RoleHolders }),
  read: ({ app, repository }) => ({
    collaborators: grants.listCollaborators(app.db, repository),
    teams: grants.listTeamGrants(app.db, repository),
  }),
});

export const setCollaborator = repositoryOperation({
  route: "POST /api/repos/collaborators",
  summary: "Give a user a role in a repository, or change it",
  ability: "repository:settings",
  audit: "collaborator.set",
  input: v.object({ user: Name, role: Role }),
  output: Nothing,
  commit: ({ app, repository }, { user, role }) => {
    grants.setCollaborator(app.db, repository, requireUser(app.db, user), role);
    return {};
  },
});

export const removeCollaborator = repositoryOperation({
  route: "POST /api/repos/collaborators/remove",
  summary: "Take away a collaborator's role",
  ability: "repository:settings",
  audit: "collaborator.removed",
  input: v.object({ user: Name }),
  output: Nothing,
  commit: ({ app, repository }, { user }) => {
    grants.removeCollaborator(app.db, repository, requireUser(app.db, user));
    return {};
  },
});

export const setTeamRole = repositoryOperation({
  route: "POST /api/repos/teams",
  summary: "Give one of the owner's teams a role in a repository, or change it",
  ability: "repository:settings",
  audit: "team_role.set",
  input: v.object({ team: Name, role: Role }),
  output: Nothing,
  commit: ({ app, repository }, { team, role }) => {
    grants.setTeamGrant(app.db, repository, requireTeam(app.db, repository.ownerId, team), role);
    return {};
  },
});

export const removeTeamRole = repositoryOperation({
  route: "POST /api/repos/teams/remove",
  summary: "Take away a team's role",
  ability: "repository:settings",
  audit: "team_role.removed",
  input: v.object({ team: Name }),
  output: Nothing,
  commit: ({ app, repository }, { team }) => {
    grants.removeTeamGrant(app.db, repository, requireTeam(app.db, repository.ownerId, team));
    return {};
  },
});

import * as v from "valibot";
import { refuse } from "../../../common/refusal.ts";
import { validate } from "../../../common/validate.ts";
import { githubFullTeam, githubTeam } from "../../../github/accounts.ts";
import type { Rest } from "../../../github/types.ts";
import { githubUser } from "../../../github/users.ts";
import * as accounts from "../../../operations/accounts/queries.ts";
import * as teams from "../../../operations/accounts/teams.ts";
import { removeTeamRole, setTeamRole } from "../../../operations/repositories/access.ts";
import { conflictAs, created, refusing, type TopLevelContext, type TopLevelEndpoints } from "../context.ts";
import { wholeListResponse } from "../pagination.ts";
import { roleNamed } from "../repositories/collaborators.ts";
import { repositoryList } from "../repositories/lists.ts";

const TEAM = "/orgs/{organisation}/teams/{team}";

/** A team here is a name and its members, which the whole organisation can see. */
const PLAIN_TEAM = {
  description: [],
  maintainers: [[]],
  repo_names: [[]],
  privacy: ["closed"],
  notification_setting: ["notifications_enabled"],
  permission: ["pull"],
  parent_team_id: [],
  parent_team_slug: [],
};

const MemberSearch = v.object({ role: v.optional(v.picklist(["all", "member", "maintainer"]), "all") });

export const TEAM_ENDPOINTS: TopLevelEndpoints = {
  "GET /user/teams": async (context) => {
    const all = await context.call(accounts.queryOwnTeams, {});
    return wholeListResponse(context, all, (team) => githubFullTeam(context.app.url, team));
  },
  "GET /orgs/{organisation}/teams": refusing({ team_type: ["all", "organization"] }, async (context) => {
    const all = await context.forward(accounts.queryTeams, context.params);
    return wholeListResponse(context, all, (team) => githubTeam(context.app.url, team.organisation.name, team));
  }),
  "POST /orgs/{organisation}/teams": refusing(PLAIN_TEAM, async (context) => {
    const named = { ...context.params, team: context.body.name };
    await context.forward(teams.createTeam, named).catch(conflictAs(422));
    return created(githubFullTeam(context.app.url, await teamOf(context, named)));
  }),
  [`GET ${TEAM}`]: async (context) => githubFullTeam(context.app.url, await teamOf(context)),
  [`DELETE ${TEAM}`]: async ({ forward, params }) => void (await forward(teams.deleteTeam, params)),

  [`GET ${TEAM}/members`]: async (context) => {
    const members = await context.forward(accounts.queryMembers, context.params);
    const { role } = validate(MemberSearch, context.query);
    const chosen = members.filter((member) => role === "all" || role === teamRoleOf(member));
    return wholeListResponse(context, chosen, (member) => githubUser(context.app.url, member));
  },
  [`GET ${TEAM}/memberships/{user}`]: showMembership,
  [`PUT ${TEAM}/memberships/{user}`]: refusing({ role: ["member"] }, async (context) => {
    await context.forward(teams.addTeamMember, context.params).catch(conflictAs(422));
    return showMembership(context);
  }),
  [`DELETE ${TEAM}/memberships/{user}`]: async ({ forward, params }) =>
    void (await forward(teams.removeTeamMember, params)),

  [`GET ${TEAM}/repos`]: async (context) => repositoryList(context, { teamId: (await teamOf(context)).id }),
  [`PUT ${TEAM}/repos/{owner}/{repo}`]: async (context) => {
    await context.forward(setTeamRole, {
      ...ownRepository(context),
      role: roleNamed(context.body.permission ?? "pull"),
    });
    return undefined;
  },
  [`DELETE ${TEAM}/repos/{owner}/{repo}`]: async (context) =>
    void (await context.forward(removeTeamRole, ownRepository(context))),
};

async function teamOf({ forward, params }: TopLevelContext, named: object = params): Promise<accounts.OwnedTeam> {
  const [team] = await forward(accounts.queryTeams, named);
  return team ?? refuse("not_found", "There is no such team.");
}

/** As on GitHub, an organisation's owners are the maintainers of the teams that they are in. */
function teamRoleOf({ role }: { role: string }): "maintainer" | "member" {
  return role === "owner" ? "maintainer" : "member";
}

async function showMembership({ app, forward, params }: TopLevelContext): Promise<Rest<"team-membership">> {
  const { organisation, team, user = "" } = params;
  const member = (await forward(accounts.queryMembers, params)).find(
    ({ name }) => name.toLowerCase() === user.toLowerCase(),
  );
  if (!member) refuse("not_found", `${user} is not in the team ${team}.`);
  const url = `${app.url}/api/v3/orgs/${organisation}/teams/${team}/memberships/${member.name}`;
  return { url, role: teamRoleOf(member), state: "active" };
}

/** The operations look for the team among those of the repository's owner, who may have one of the same name. */
function ownRepository({ params }: TopLevelContext): Record<string, string> {
  if (params.owner?.toLowerCase() === params.organisation?.toLowerCase()) return params;
  return refuse(
    "invalid",
    `A team of ${params.organisation} can have a role only in that organisation's repositories.`,
  );
}

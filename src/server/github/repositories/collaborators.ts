// Who has a role in a repository, who can be assigned, and who and what its code came from.
import * as v from "valibot";
import { type Level, reaches } from "../../../accounts/scopes.ts";
import { YesOrNo } from "../../../common/fields.ts";
import { refuse } from "../../../common/refusal.ts";
import { validate } from "../../../common/validate.ts";
import { githubCollaborator, githubRolePermissions, githubTeam, PERMISSION_NAMES } from "../../../github/accounts.ts";
import { githubUser } from "../../../github/users.ts";
import { removeCollaborator, setCollaborator } from "../../../operations/repositories/access.ts";
import * as queries from "../../../operations/repositories/queries.ts";
import { conflictAs, type Endpoints } from "../context.ts";
import { wholeListResponse } from "../pagination.ts";

const ROLES = { pull: "read", read: "read", push: "write", write: "write", admin: "admin" } as const;

const Permission = v.object({
  permission: v.picklist(
    Object.keys(ROLES) as (keyof typeof ROLES)[],
    `must be "pull", "push" or "admin", the roles that there are here`,
  ),
});

export function roleNamed(permission: unknown): Level {
  return ROLES[validate(Permission, { permission }).permission];
}

const CollaboratorSearch = v.object({ affiliation: v.optional(v.picklist(["all", "direct", "outside"]), "all") });
const ContributorSearch = v.object({ anon: v.optional(YesOrNo, false) });

export const COLLABORATOR_ENDPOINTS: Endpoints = {
  "GET /collaborators": async (context) => {
    const { people } = await context.call(queries.queryRoleHolders, {});
    const { affiliation } = validate(CollaboratorSearch, context.query);
    const least = roleNamed(context.query.permission ?? "pull");
    const chosen = people.filter(({ role, isDirect, isInside }) => {
      return reaches(role, least) && { all: true, direct: isDirect, outside: !isInside }[affiliation];
    });
    return wholeListResponse(context, chosen, (person) => githubCollaborator(context.app.url, person, person.role));
  },
  "GET /collaborators/{user}": async ({ forward, params }) => {
    const { user, given } = await forward(queries.queryRole, params);
    return given ? undefined : refuse("not_found", `${user.name} is not a collaborator.`);
  },
  "GET /collaborators/{user}/permission": async ({ app, forward, params }) => {
    const { user, role } = await forward(queries.queryRole, params);
    return { permission: role ?? "none", role_name: role ?? "", user: githubCollaborator(app.url, user, role) };
  },
  // The role is given at once, where GitHub would invite.
  "PUT /collaborators/{user}": async ({ forward, params, body }) => {
    await forward(setCollaborator, { ...params, role: roleNamed(body.permission ?? "push") }).catch(conflictAs(422));
    return undefined;
  },
  "DELETE /collaborators/{user}": async ({ forward, params }) => void (await forward(removeCollaborator, params)),
  "GET /teams": async (context) => {
    const { teams } = await context.call(queries.queryRoleHolders, {});
    return wholeListResponse(context, teams, (team) => ({
      ...githubTeam(context.app.url, context.repository.owner, team),
      permission: PERMISSION_NAMES[team.role],
      permissions: githubRolePermissions(team.role),
    }));
  },

  "GET /assignees": async (context) => {
    const users = await context.call(queries.queryAssignable, {});
    return wholeListResponse(context, users, (user) => githubUser(context.app.url, user));
  },
  "GET /assignees/{user}": async ({ forward, params }) => {
    const [user] = await forward(queries.queryAssignable, params);
    return user ? undefined : refuse("not_found", `${params.user} cannot be assigned here.`);
  },

  "GET /contributors": async (context) => {
    const { anon } = validate(ContributorSearch, context.query);
    const all = await context.call(queries.queryContributors, {});
    if (all.length === 0) return undefined;
    return wholeListResponse(context, anon ? all : all.filter(({ user }) => user), ({ user, name, email, commits }) => {
      return {
        ...(user ? githubUser(context.app.url, user) : { type: "Anonymous", name, email }),
        contributions: commits,
      };
    });
  },
  "GET /languages": ({ call }) => call(queries.queryLanguages, {}),
};

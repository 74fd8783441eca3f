// Organisations, and who is in them. Nobody outside one is told of its members.
import * as v from "valibot";
import { refuse } from "../../../common/refusal.ts";
import { validate } from "../../../common/validate.ts";
import { githubMembership, githubOrganisationProfile } from "../../../github/accounts.ts";
import type { Rest } from "../../../github/types.ts";
import { githubSimpleOrganisation, githubUser } from "../../../github/users.ts";
import { answerInvitation, inviteMember, withdrawInvitation } from "../../../operations/accounts/invitations.ts";
import { changeMemberRole, removeMember } from "../../../operations/accounts/organisations.ts";
import * as accounts from "../../../operations/accounts/queries.ts";
import { omittable } from "../../../operations/fields.ts";
import { conflictAs, refusing, type TopLevelContext, type TopLevelEndpoints } from "../context.ts";
import { wholeListResponse } from "../pagination.ts";

const ROLES = { admin: "owner", member: "member" } as const;

const MemberSearch = v.object({ role: v.optional(v.picklist(["all", "admin", "member"]), "all") });
const MembershipSearch = v.object({ state: omittable(v.picklist(["active", "pending"])) });
const NewMembership = v.object({ role: v.optional(v.picklist(["admin", "member"]), "member") });
const Acceptance = v.object({ state: v.literal("active") });

export const ORGANISATION_ENDPOINTS: TopLevelEndpoints = {
  "GET /orgs/{organisation}": async ({ app, forward, params }) => {
    return githubOrganisationProfile(app.url, await forward(accounts.queryOrganisationProfile, params));
  },
  "GET /users/{name}/orgs": ({ forward, params }) => forward(accounts.queryProfile, params).then(() => []),
  "GET /orgs/{organisation}/public_members": ({ forward, params }) => {
    return forward(accounts.queryOrganisationProfile, params).then(() => []);
  },

  "GET /orgs/{organisation}/members": refusing({ filter: ["all"] }, async (context) => {
    const members = await context.forward(accounts.queryMembers, context.params);
    const { role } = validate(MemberSearch, context.query);
    const chosen = members.filter((member) => role === "all" || member.role === ROLES[role]);
    return wholeListResponse(context, chosen, (member) => githubUser(context.app.url, member));
  }),
  "GET /orgs/{organisation}/members/{user}": async (context) => {
    return (await requireAffiliation(context)).isPending ? refuseOutsider(context) : undefined;
  },
  "DELETE /orgs/{organisation}/members/{user}": leave,

  "GET /orgs/{organisation}/memberships/{user}": showMembership,
  "PUT /orgs/{organisation}/memberships/{user}": async (context) => {
    const { forward, params, body } = context;
    const before = await forward(accounts.queryAffiliation, params);
    const role = ROLES[validate(NewMembership, body).role];
    await forward(before?.isPending === false ? changeMemberRole : inviteMember, { ...params, role }).catch(
      conflictAs(422),
    );
    return showMembership(context);
  },
  "DELETE /orgs/{organisation}/memberships/{user}": async (context) => {
    const { isPending } = await requireAffiliation(context);
    return isPending ? void (await context.forward(withdrawInvitation, context.params)) : leave(context);
  },

  "GET /user/orgs": async (context) => {
    const joined = (await context.call(accounts.queryOwnAffiliations, {})).filter(({ isPending }) => !isPending);
    return wholeListResponse(context, joined, ({ organisation }) =>
      githubSimpleOrganisation(context.app.url, organisation),
    );
  },
  "GET /user/memberships/orgs": async (context) => {
    const all = await context.call(accounts.queryOwnAffiliations, {});
    const { state } = validate(MembershipSearch, context.query);
    const chosen = all.filter(({ isPending }) => !state || isPending === (state === "pending"));
    return wholeListResponse(context, chosen, (each) => githubMembership(context.app.url, each));
  },
  "GET /user/memberships/orgs/{organisation}": async (context) => {
    return githubMembership(context.app.url, await ownAffiliation(context));
  },
  "PATCH /user/memberships/orgs/{organisation}": async (context) => {
    const affiliation = await ownAffiliation(context);
    validate(Acceptance, context.body);
    if (affiliation.isPending) await context.forward(answerInvitation, { ...context.params, accept: true });
    return githubMembership(context.app.url, { ...affiliation, isPending: false });
  },
};

function refuseOutsider({ params }: TopLevelContext): never {
  return refuse("not_found", `${params.user ?? "The caller"} is not a member of ${params.organisation}.`);
}

async function requireAffiliation(context: TopLevelContext): Promise<accounts.Affiliation> {
  return (await context.forward(accounts.queryAffiliation, context.params)) ?? refuseOutsider(context);
}

async function ownAffiliation(context: TopLevelContext): Promise<accounts.Affiliation> {
  const all = await context.call(accounts.queryOwnAffiliations, {});
  const { id } = await context.forward(accounts.queryOrganisationProfile, context.params);
  return all.find(({ organisation }) => organisation.id === id) ?? refuseOutsider(context);
}

async function showMembership(context: TopLevelContext): Promise<Rest<"org-membership">> {
  return githubMembership(context.app.url, await requireAffiliation(context));
}

async function leave({ forward, params }: TopLevelContext): Promise<undefined> {
  await forward(removeMember, params).catch(conflictAs(422));
}

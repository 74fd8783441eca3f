import * as v from "valibot";
import { type Account, requireAccount, requireUser } from "../../accounts/accounts.ts";
import * as organisations from "../../accounts/organisations.ts";
import { listTeams } from "../../accounts/teams.ts";
import { isoTime } from "../../common/time.ts";
import { Name, Nothing, Time } from "../fields.ts";
import { openOperation, type UserContext, userOperation } from "../operation.ts";
import { asMember, asOwner, InvitationSummary, MemberRole, Memberships, summariseInvitation } from "./membership.ts";

export const showProfile = openOperation({
  route: "GET /api/profile",
  summary: "Read what anybody may know of a user or organisation",
  input: v.object({ owner: v.string() }),
  output: v.object({
    profile: v.object({ name: v.string(), kind: v.picklist(["user", "organisation"]), created_at: Time }),
  }),
  perform: ({ app }, { owner }) => {
    const { name, kind, createdAt } = requireAccount(app.db, owner);
    return { profile: { name, kind, created_at: isoTime(createdAt) } };
  },
});

export const listOwnOrganisations = userOperation({
  route: "GET /api/user/organisations",
  summary: "List the organisations that the caller is in, and those that have invited them",
  scope: "account:read",
  input: Nothing,
  output: v.object({ organisations: Memberships, invitations: v.array(InvitationSummary) }),
  perform: ({ app, user }) => ({
    organisations: organisations.organisationsOf(app.db, user),
    invitations: organisations.listInvitations(app, user).map(summariseInvitation),
  }),
});

const OrganisationSummary = v.object({
  name: v.string(),
  can_manage: v.boolean(),
  members: Memberships,
  teams: v.array(v.object({ name: v.string(), members: v.array(v.string()) })),
  invitations: v.array(InvitationSummary),
});
export type OrganisationSummary = v.InferOutput<typeof OrganisationSummary>;

const OneOrganisation = v.object({ organisation: OrganisationSummary });

function summarise({ app, user }: UserContext, organisation: Account): OrganisationSummary {
  const canManage = organisations.actsFor(app.db, user, organisation.id);
  return {
    name: organisation.name,
    can_manage: canManage,
    members: organisations.listMembers(app.db, organisation),
    teams: listTeams(app.db, organisation),
    invitations: canManage ? organisations.listInvitations(app, organisation).map(summariseInvitation) : [],
  };
}

export const createOrganisation = userOperation({
  route: "POST /api/organisations",
  summary: "Create an organisation, with the caller as its owner",
  scope: "administration:write",
  audit: "organisation.created",
  input: v.object({ organisation: Name }),
  output: OneOrganisation,
  perform: (context, { organisation: name }) => ({
    organisation: summarise(context, organisations.createOrganisation(context.app, name, context.user)),
  }),
});

export const showOrganisation = userOperation({
  route: "GET /api/organisations/show",
  summary: "List an organisation's members and teams and, for an owner, its open invitations",
  scope: "administration:read",
  input: v.object({ organisation: Name }),
  output: OneOrganisation,
  perform: (context, { organisation: name }) => ({ organisation: summarise(context, asMember(context, name)) }),
});

export const changeMemberRole = userOperation({
  route: "POST /api/organisations/members/update",
  summary: "Make a member an owner, or an owner a member",
  scope: "administration:write",
  audit: "member.role_changed",
  input: v.object({ organisation: Name, user: Name, role: MemberRole }),
  output: Nothing,
  perform: (context, { organisation, user, role }) => {
    const { db } = context.app;
    organisations.changeMemberRole(db, asOwner(context, organisation), requireUser(db, user), role);
    return {};
  },
});

export const removeMember = userOperation({
  route: "POST /api/organisations/members/remove",
  summary: "Remove a member, with their teams and their roles in its repositories. Anybody may remove themselves",
  scope: "administration:write",
  audit: "member.removed",
  input: v.object({ organisation: Name, user: Name }),
  output: Nothing,
  perform: (context, input) => {
    const { db } = context.app;
    const user = requireUser(db, input.user);
    const authorised = user.id === context.user.id ? asMember : asOwner;
    organisations.removeMember(db, authorised(context, input.organisation), user);
    return {};
  },
});

import * as v from "valibot";
import { type Account, requireAccount, requireUser } from "../../accounts/accounts.ts";
import * as organisations from "../../accounts/organisations.ts";
import { listTeams } from "../../accounts/teams.ts";
import { isoTime } from "../../common/time.ts";
import { authorise } from "../../forge/access.ts";
import { Name, Nothing, Time } from "../fields.ts";
import { openOperation, ownerOperation, type UserContext, userOperation } from "../operation.ts";
import { InvitationSummary, MemberRole, Memberships, summariseInvitation } from "./membership.ts";

export const showProfile = openOperation({
  route: "GET /api/profile",
  summary: "Read what anybody may know of a user or organisation",
  input: v.object({ owner: v.string() }),
  output: v.object({
    profile: v.object({ name: v.string(), kind: v.picklist(["user", "organisation"]), created_at: Time }),
  }),
  read: ({ app }, { owner }) => {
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
  read: ({ app, user }) => ({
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
  commit: (context, { organisation: name }) => ({
    organisation: summarise(context, organisations.createOrganisation(context.app, name, context.user)),
  }),
});

export const showOrganisation = ownerOperation({
  route: "GET /api/organisations/show",
  summary: "List an organisation's members and teams and, for an owner, its open invitations",
  ability: "organisation:read",
  input: v.object({ organisation: Name }),
  output: OneOrganisation,
  read: (context) => ({ organisation: summarise(context, context.owner) }),
});

export const changeMemberRole = ownerOperation({
  route: "POST /api/organisations/members/update",
  summary: "Make a member an owner, or an owner a member",
  ability: "organisation:manage",
  audit: "member.role_changed",
  input: v.object({ organisation: Name, user: Name, role: MemberRole }),
  output: Nothing,
  commit: ({ app: { db }, owner }, { user, role }) => {
    organisations.changeMemberRole(db, owner, requireUser(db, user), role);
    return {};
  },
});

export const removeMember = ownerOperation({
  route: "POST /api/organisations/members/remove",
  summary: "Remove a member, with their teams and their roles in its repositories. Anybody may remove themselves",
  ability: "organisation:leave",
  audit: "member.removed",
  input: v.object({ organisation: Name, user: Name }),
  output: Nothing,
  commit: ({ app: { db }, actor, owner, user: caller }, input) => {
    const user = requireUser(db, input.user);
    if (user.id !== caller.id) authorise(db, actor, owner, "organisation:manage");
    organisations.removeMember(db, owner, user);
    return {};
  },
});

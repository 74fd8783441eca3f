// What the operations on an organisation share.
import * as v from "valibot";
import type { Account } from "../../accounts/accounts.ts";
import {
  actsFor,
  type Invitation,
  MEMBER_ROLES,
  memberRole,
  requireOrganisation,
} from "../../accounts/organisations.ts";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import { Time } from "../fields.ts";
import type { UserContext } from "../operation.ts";

export const MemberRole = v.picklist(MEMBER_ROLES);
export const Memberships = v.array(v.object({ name: v.string(), role: MemberRole }));

export const InvitationSummary = v.object({
  organisation: v.string(),
  user: v.string(),
  role: MemberRole,
  inviter: v.string(),
  expires_at: Time,
});
export type InvitationSummary = v.InferOutput<typeof InvitationSummary>;

export function summariseInvitation({ expiresAt, ...invitation }: Invitation): InvitationSummary {
  return { ...invitation, expires_at: isoTime(expiresAt) };
}

/** Who is in an organisation is for its members to know. */
export function asMember({ app, user }: UserContext, name: string): Account {
  const organisation = requireOrganisation(app.db, name);
  if (user.isAdmin || memberRole(app.db, organisation.id, user)) return organisation;
  return refuse("not_found", `You are not a member of ${organisation.name}.`);
}

export function asOwner(context: UserContext, name: string): Account {
  const organisation = asMember(context, name);
  if (actsFor(context.app.db, context.user, organisation.id)) return organisation;
  return refuse("forbidden", `Only an owner of ${organisation.name} can do this.`);
}

// What the operations on an organisation, or on any owner, share.
import * as v from "valibot";
import { type Account, requireAccount } from "../../accounts/accounts.ts";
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
  return managedOwner(context, asMember(context, name).name);
}

/** The caller themselves, or an organisation that they own. */
export function managedOwner({ app, user }: UserContext, name: string): Account {
  const owner = requireAccount(app.db, name);
  return actsFor(app.db, user, owner.id) ? owner : refuse("forbidden", `Only an owner of ${owner.name} can do this.`);
}

// Members and invitations as the API shows them.
import * as v from "valibot";
import { type Invitation, MEMBER_ROLES } from "../../accounts/organisations.ts";
import { isoTime } from "../../common/time.ts";
import { Time } from "../fields.ts";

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

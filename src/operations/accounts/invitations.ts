// Invitations to an organisation, and to the instance itself.

import * as v from "valibot";
import { requireUser } from "../../accounts/accounts.ts";
import { listCodes, revokeCode } from "../../accounts/one-time-codes.ts";
import { closeInvitation, invite, requireOrganisation } from "../../accounts/organisations.ts";
import { createJoinLink } from "../../accounts/recovery.ts";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { logFault } from "../../common/log.ts";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import { canSendMail, sendMail } from "../../outbound/mail.ts";
import type { App } from "../../store/app.ts";
import { Email, Name, Nothing, Time } from "../fields.ts";
import { instanceOperation, ownerOperation, userOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";
import { MemberRole } from "./membership.ts";

export const inviteMember = ownerOperation({
  route: "POST /api/organisations/invitations",
  summary: "Invite a user to an organisation. They have seven days to accept",
  ability: "organisation:manage",
  audit: "member.invited",
  input: v.object({ organisation: Name, user: Name, role: v.optional(MemberRole, "member") }),
  output: Nothing,
  commit: ({ app, owner, user: inviter }, { user, role }) => {
    invite(app, owner, requireUser(app.db, user), role, inviter);
    return {};
  },
});

export const withdrawInvitation = ownerOperation({
  route: "POST /api/organisations/invitations/withdraw",
  summary: "Withdraw an invitation to an organisation",
  ability: "organisation:manage",
  audit: "invitation.withdrawn",
  input: v.object({ organisation: Name, user: Name }),
  output: Nothing,
  commit: ({ app, owner }, { user }) => {
    closeInvitation(app, owner, requireUser(app.db, user), false);
    return {};
  },
});

export const answerInvitation = userOperation({
  route: "POST /api/user/invitations/answer",
  summary: "Accept or decline an invitation to an organisation",
  scope: "account:write",
  audit: "invitation.answered",
  input: v.object({ organisation: Name, accept: YesOrNo }),
  output: Nothing,
  commit: ({ app, user }, { organisation, accept }) => {
    closeInvitation(app, requireOrganisation(app.db, organisation), user, accept);
    return {};
  },
});

export const listNewcomers = instanceOperation({
  route: "GET /api/instance/invitations",
  summary: "List the invitations to this instance that are still open",
  ability: "instance:read",
  input: Nothing,
  output: v.object({ invitations: v.array(v.object({ id: v.number(), email: v.string(), expires_at: Time })) }),
  read: ({ app }) => ({
    invitations: listCodes(app, "sign-up").map(({ id, note, expiresAt }) => ({
      id,
      email: note,
      expires_at: isoTime(expiresAt),
    })),
  }),
});

export const inviteNewcomer = instanceOperation({
  route: "POST /api/instance/invitations",
  summary: "Make a link with which one person can create a user, and mail it if the server can",
  ability: "instance:manage-users",
  audit: "user.invited",
  input: v.object({ email: Email }),
  output: v.object({ link: v.string(), mailed: v.boolean() }),
  commit: ({ app, user }, { email }) => {
    const link = createJoinLink(app, user, email);
    const text = `${user.name} has invited you to ${app.url}. This link works once, within seven days:\n\n${link}`;
    return new FollowUp(async () => ({ link, mailed: canSendMail(app) && (await tryMailing(app, email, text)) }));
  },
});

async function tryMailing(app: App, to: string, text: string): Promise<boolean> {
  try {
    await sendMail(app, { to, subject: "You are invited to reviewos", text });
    return true;
  } catch (error) {
    logFault("mailing an invitation", error);
    return false;
  }
}

export const uninviteNewcomer = instanceOperation({
  route: "POST /api/instance/invitations/withdraw",
  summary: "Withdraw an invitation to this instance",
  ability: "instance:manage",
  audit: "user.uninvited",
  input: v.object({ invitation: Positive }),
  output: Nothing,
  commit: ({ app }, { invitation }) => {
    return revokeCode(app.db, "sign-up", invitation) ? {} : refuse("not_found", "There is no such invitation.");
  },
});

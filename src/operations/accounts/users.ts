// What administrators do to users.

import * as v from "valibot";
import { requireUser } from "../../accounts/accounts.ts";
import { createResetLink } from "../../accounts/recovery.ts";
import { removeSecondFactor } from "../../accounts/second-factor.ts";
import * as users from "../../accounts/users.ts";
import { YesOrNo } from "../../common/fields.ts";
import { isoTime } from "../../common/time.ts";
import { Name, Nothing, PAGE_FIELDS, PAGE_INFO, Time } from "../fields.ts";
import { instanceOperation } from "../operation.ts";

const UserSummary = v.object({
  name: v.string(),
  email: v.nullable(v.string()),
  admin: v.boolean(),
  disabled: v.boolean(),
  has_second_factor: v.boolean(),
  created_at: Time,
});

export const listUsers = instanceOperation({
  route: "GET /api/instance/users",
  summary: "List users. `q` is part of a name or mail address",
  ability: "instance:read",
  input: v.object({ q: v.optional(v.string(), ""), ...PAGE_FIELDS }),
  output: v.object({ users: v.array(UserSummary), ...PAGE_INFO }),
  read: ({ app }, { q, ...request }) => {
    const { rows, ...info } = users.pageOfUsers(app.db, q.trim(), request);
    const summaries = rows.map((user) => ({
      name: user.name,
      email: user.email,
      admin: user.isAdmin === 1,
      disabled: user.isDisabled === 1,
      has_second_factor: user.hasSecondFactor === 1,
      created_at: isoTime(user.createdAt),
    }));
    return { users: summaries, ...info };
  },
});

export const updateUser = instanceOperation({
  route: "POST /api/instance/users/update",
  summary: "Make a user an administrator or not, or disable them, which stops their sessions, tokens and keys",
  ability: "instance:manage-users",
  audit: "user.updated",
  input: v.object({ user: Name, admin: v.optional(YesOrNo), disabled: v.optional(YesOrNo) }),
  output: Nothing,
  commit: ({ app }, input) => {
    const user = requireUser(app.db, input.user);
    const { admin: isAdmin = user.isAdmin === 1, disabled: isDisabled = user.isDisabled === 1 } = input;
    users.setStanding(app, user, { isAdmin, isDisabled });
    return {};
  },
});

export const makeResetLink = instanceOperation({
  route: "POST /api/instance/users/reset-link",
  summary: "Make a link with which a user can choose a new password, within an hour",
  ability: "instance:manage-users",
  audit: "password.reset_link_made",
  input: v.object({ user: Name }),
  output: v.object({ link: v.string() }),
  commit: ({ app, user: maker }, { user }) => ({ link: createResetLink(app, requireUser(app.db, user), maker) }),
});

export const clearSecondFactor = instanceOperation({
  route: "POST /api/instance/users/remove-second-factor",
  summary: "Turn off the second factor of a user who has lost it",
  ability: "instance:manage-users",
  audit: "second_factor.cleared",
  input: v.object({ user: Name }),
  output: Nothing,
  commit: ({ app }, { user }) => {
    removeSecondFactor(app.db, requireUser(app.db, user));
    return {};
  },
});

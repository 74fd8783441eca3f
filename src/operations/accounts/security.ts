// How the caller gets in: password, mail address, second factor and single sign-on.
import * as v from "valibot";
import { disconnectIdentity, hasIdentity } from "../../accounts/identities.ts";
import { confirmPassword, hashPassword, hasPassword, setPasswordHash } from "../../accounts/passwords.ts";
import * as factors from "../../accounts/second-factor.ts";
import { emailOf, setEmail } from "../../accounts/users.ts";
import { Email, Name, Nothing, omittable } from "../fields.ts";
import { userOperation } from "../operation.ts";

const Password = v.pipe(v.string(), v.maxLength(1000));
const CurrentPassword = v.optional(Password, "");

export const showSecurity = userOperation({
  route: "GET /api/user/security",
  summary: "Read how the caller signs in, with the secret of a second factor that is still being set up",
  scope: "account:admin",
  input: Nothing,
  output: v.object({
    email: v.nullable(v.string()),
    has_password: v.boolean(),
    has_identity: v.boolean(),
    has_second_factor: v.boolean(),
    recovery_codes_left: v.number(),
    enrolment: v.nullable(v.object({ secret: v.string(), uri: v.string() })),
  }),
  read: async ({ app, user }) => ({
    email: emailOf(app.db, user),
    has_password: hasPassword(app.db, user),
    has_identity: hasIdentity(app.db, user),
    has_second_factor: factors.hasSecondFactor(app.db, user),
    recovery_codes_left: factors.countRecoveryCodes(app.db, user),
    enrolment: await factors.pendingEnrolment(app, user),
  }),
});

export const changePassword = userOperation({
  route: "POST /api/user/password",
  summary: "Set the caller's password, and sign their browsers out",
  scope: "account:admin",
  audit: "password.changed",
  input: v.object({ password: Password, current_password: CurrentPassword }),
  output: Nothing,
  prepare: async ({ app, user }, { password, current_password }) => {
    await confirmPassword(app, user, current_password);
    return hashPassword(password);
  },
  commit: ({ app, user }, _input, hash) => {
    setPasswordHash(app, user, hash);
    return {};
  },
});

export const changeEmail = userOperation({
  route: "POST /api/user/email",
  summary: "Set the caller's mail address, or without one remove it",
  scope: "account:admin",
  audit: "email.changed",
  input: v.object({ email: omittable(Email), current_password: CurrentPassword }),
  output: Nothing,
  prepare: ({ app, user }, { current_password }) => confirmPassword(app, user, current_password),
  commit: ({ app, user }, { email }) => {
    setEmail(app.db, user, email ?? null);
    return {};
  },
});

export const beginSecondFactor = userOperation({
  route: "POST /api/user/second-factor",
  summary: "Begin to set up an authenticator app. /api/user/security then has its secret",
  scope: "account:admin",
  audit: "second_factor.begun",
  input: v.object({ current_password: CurrentPassword }),
  output: Nothing,
  prepare: ({ app, user }, { current_password }) => confirmPassword(app, user, current_password),
  commit: ({ app, user }) => {
    factors.beginEnrolment(app, user);
    return {};
  },
});

export const confirmSecondFactor = userOperation({
  route: "POST /api/user/second-factor/confirm",
  summary: "Turn the second factor on with its first code. The recovery codes are shown this once",
  scope: "account:admin",
  audit: "second_factor.enabled",
  input: v.object({ code: Name }),
  output: v.object({ recovery_codes: v.array(v.string()) }),
  prepare: ({ app, user }, { code }) => factors.prepareCode(app, user, code),
  commit: ({ app, user }, _input, spendCode) => ({ recovery_codes: factors.finishEnrolment(app, user, spendCode) }),
});

export const removeSecondFactor = userOperation({
  route: "POST /api/user/second-factor/remove",
  summary: "Turn the second factor off with one of its codes, or give up setting it up",
  scope: "account:admin",
  audit: "second_factor.removed",
  input: v.object({ code: v.optional(Name) }),
  output: Nothing,
  prepare: ({ app, user }, { code = "" }) => factors.prepareCode(app, user, code),
  commit: ({ app, user }, _input, spendCode) => {
    if (factors.hasSecondFactor(app.db, user)) spendCode();
    factors.removeSecondFactor(app.db, user);
    return {};
  },
});

export const removeIdentity = userOperation({
  route: "POST /api/user/identity/remove",
  summary: "Disconnect the caller from single sign-on",
  scope: "account:admin",
  audit: "identity.disconnected",
  input: Nothing,
  output: Nothing,
  commit: ({ app, user }) => {
    disconnectIdentity(app.db, user);
    return {};
  },
});

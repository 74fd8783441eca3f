// What users do to their own account.
import * as v from "valibot";
import { tokenOf } from "../../accounts/actor.ts";
import { hasPassword } from "../../accounts/passwords.ts";
import { formatScopes, type Level, parseScopes, reaches, type Scope } from "../../accounts/scopes.ts";
import * as tokens from "../../accounts/tokens.ts";
import { Positive, Words } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import { authorisedRepository } from "../../forge/access.ts";
import { repositoryById } from "../../forge/repositories.ts";
import { Name, Nothing, omittable, Time } from "../fields.ts";
import { userOperation } from "../operation.ts";

export const showUser = userOperation({
  route: "GET /api/user",
  summary: "Say who the caller is",
  input: Nothing,
  output: v.object({ user: v.object({ name: v.string(), admin: v.boolean(), has_password: v.boolean() }) }),
  read: ({ app, user }) => ({
    user: { name: user.name, admin: user.isAdmin === 1, has_password: hasPassword(app.db, user) },
  }),
});

export const listTokens = userOperation({
  route: "GET /api/user/tokens",
  summary: "List the caller's tokens",
  scope: "account:read",
  input: Nothing,
  output: v.object({
    tokens: v.array(
      v.object({
        id: v.number(),
        name: v.string(),
        scopes: v.array(v.string()),
        repository: v.nullable(v.string()),
        created_at: Time,
        expires_at: v.nullable(Time),
      }),
    ),
  }),
  read: ({ app, user }) => ({
    tokens: tokens.listTokens(app.db, user).map(({ id, name, scopes, repositoryId, createdAt, expiresAt }) => ({
      id,
      name,
      scopes: formatScopes(scopes),
      repository: repositoryById(app.db, repositoryId ?? 0)?.fullName ?? null,
      created_at: isoTime(createdAt),
      expires_at: isoTime(expiresAt),
    })),
  }),
});

export const createToken = userOperation({
  route: "POST /api/user/tokens",
  summary: "Create a token, which is shown this once",
  scope: "account:admin",
  audit: "token.created",
  input: v.object({
    name: Name,
    scopes: v.pipe(Words, v.nonEmpty("must name at least one scope")),
    repository: omittable(v.pipe(v.string(), v.includes("/", "must be owner/name"))),
    days: omittable(v.pipe(Positive, v.maxValue(3650))),
  }),
  output: v.object({ token: v.string() }),
  commit: ({ app, actor, user }, { name, days, ...input }) => {
    const scopes = parseScopes(input.scopes);
    const held = tokenOf(actor)?.scopes ?? scopes;
    if (Object.entries(scopes).some(([scope, level]) => !reaches(held[scope as Scope], level as Level))) {
      refuse("forbidden", "A token cannot create one that has more scopes than itself.");
    }
    const [owner, repo = ""] = input.repository?.split("/") ?? [];
    const repositoryId =
      owner === undefined ? undefined : authorisedRepository(app.db, actor, owner, repo, "repository:see").id;
    return { token: tokens.createToken(app, user, { name, scopes, repositoryId, days }) };
  },
});

export const revokeToken = userOperation({
  route: "POST /api/user/tokens/revoke",
  summary: "Revoke one of the caller's tokens",
  scope: "account:write",
  audit: "token.revoked",
  input: v.object({ token_id: Positive }),
  output: Nothing,
  commit: ({ app, user, addToAudit }, { token_id }) => {
    addToAudit({ name: tokens.tokenName(app.db, token_id) });
    tokens.revokeToken(app.db, user, token_id);
    return {};
  },
});

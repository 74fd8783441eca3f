// What a verifier reads, and what `core.getIDToken` and `reviewos-oidc` call.
import { validate } from "../../common/validate.ts";
import { IDENTITY_CLAIMS, IDENTITY_PATH, issueIdentity, jobForIdentityAccess } from "../../engine/attempts/identity.ts";
import { type IdentityReply, IdentityRequest } from "../../protocol/messages.ts";
import { STEP_KEYS_PATH } from "../../protocol/signatures.ts";
import { publishedKeys } from "../../secrets/signing-keys.ts";
import type { App } from "../../store/app.ts";
import { credentialOf } from "../http/credentials.ts";
import type { Route } from "../http/route.ts";
import { attemptRoute } from "./protocol.ts";

const IDENTITY_KEYS_PATH = "/.well-known/jwks.json";

function published(path: string, write: (app: App) => object): Route {
  return {
    method: "GET",
    path,
    handle: ({ app }) => Response.json(write(app), { headers: { "cache-control": "no-cache" } }),
  };
}

export const IDENTITY_ROUTES: Route[] = [
  published("/.well-known/openid-configuration", ({ url }) => ({
    issuer: url,
    jwks_uri: url + IDENTITY_KEYS_PATH,
    subject_types_supported: ["public"],
    response_types_supported: ["id_token"],
    scopes_supported: ["openid"],
    id_token_signing_alg_values_supported: ["RS256"],
    claims_supported: IDENTITY_CLAIMS,
  })),
  published(IDENTITY_KEYS_PATH, (app) => publishedKeys(app, "identity")),
  published(STEP_KEYS_PATH, (app) => publishedKeys(app, "steps")),

  {
    method: "GET",
    path: IDENTITY_PATH,
    async handle({ app, request, url }) {
      const job = jobForIdentityAccess(app, credentialOf(request) ?? "");
      const { audience } = validate(IdentityRequest, Object.fromEntries(url.searchParams));
      return Response.json(
        { value: await issueIdentity(app, job, audience) },
        { headers: { "cache-control": "no-store" } },
      );
    },
  },
  attemptRoute("oidc", IdentityRequest, async ({ app }, job, { audience }): Promise<IdentityReply> => {
    return { value: await issueIdentity(app, job, audience) };
  }),
];

// What those who verify our identity tokens and signed steps read.

import { IDENTITY_CLAIMS } from "../../engine/attempts/identity.ts";
import { STEP_KEYS_PATH } from "../../protocol/signatures.ts";
import { publishedKeys } from "../../secrets/signing-keys.ts";
import type { App } from "../../store/app.ts";

const IDENTITY_KEYS_PATH = "/.well-known/jwks.json";

/** By path. */
export const KEY_DOCUMENTS: Record<string, (app: App) => object> = {
  "/.well-known/openid-configuration": ({ url }) => ({
    issuer: url,
    jwks_uri: url + IDENTITY_KEYS_PATH,
    subject_types_supported: ["public"],
    response_types_supported: ["id_token"],
    scopes_supported: ["openid"],
    id_token_signing_alg_values_supported: ["RS256"],
    claims_supported: IDENTITY_CLAIMS,
  }),
  [IDENTITY_KEYS_PATH]: (app) => publishedKeys(app, "identity"),
  [STEP_KEYS_PATH]: (app) => publishedKeys(app, "steps"),
};

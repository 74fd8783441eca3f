// The client's half of OpenID Connect's authorisation code flow, with PKCE. The provider is the operator's choice.
import { createHash, randomBytes } from "node:crypto";
import * as v from "valibot";
import { messageOf, refuse } from "../common/refusal.ts";
import { SECOND } from "../common/time.ts";

export type Provider = { issuer: string; clientId: string; clientSecret?: string; redirectUri: string };
/** Made for one sign-in, and held by the browser that began it. */
export type Challenge = { state: string; nonce: string; verifier: string };
export type Identity = { issuer: string; subject: string; username?: string; email?: string };

const TIMEOUT = 15 * SECOND;
const Address = v.pipe(v.string(), v.url());

const Configuration = v.object({
  issuer: v.string(),
  authorization_endpoint: Address,
  token_endpoint: Address,
  jwks_uri: Address,
  token_endpoint_auth_methods_supported: v.optional(v.array(v.string()), ["client_secret_basic"]),
});
type Configuration = v.InferOutput<typeof Configuration>;

const Hint = v.fallback(v.optional(v.string()), undefined);
const Claims = v.object({
  sub: v.pipe(v.string(), v.nonEmpty()),
  nonce: Hint,
  azp: Hint,
  preferred_username: Hint,
  email: Hint,
  email_verified: v.optional(v.unknown()),
});

export function newChallenge(): Challenge {
  const random = (): string => randomBytes(32).toString("base64url");
  return { state: random(), nonce: random(), verifier: random() };
}

export async function authorisationUrl(provider: Provider, { state, nonce, verifier }: Challenge): Promise<string> {
  const url = new URL((await discover(provider)).authorization_endpoint);
  const query = {
    response_type: "code",
    client_id: provider.clientId,
    redirect_uri: provider.redirectUri,
    scope: "openid profile email",
    state,
    nonce,
    code_challenge: createHash("sha256").update(verifier).digest("base64url"),
    code_challenge_method: "S256",
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url.href;
}

export async function identify(provider: Provider, challenge: Challenge, code: string): Promise<Identity> {
  const configuration = await discover(provider);
  const request = tokenRequest(provider, configuration, code, challenge.verifier);
  const { id_token } = await ask(configuration.token_endpoint, v.object({ id_token: v.string() }), request);
  const claims = await verify(provider, configuration, id_token).catch((error) => {
    return refuse("forbidden", `The provider's ID token is not valid: ${messageOf(error)}`);
  });
  if (claims.nonce !== challenge.nonce || (claims.azp ?? provider.clientId) !== provider.clientId) {
    refuse("forbidden", "The provider's ID token was issued for another sign-in.");
  }
  const email = claims.email_verified === true ? claims.email : undefined;
  return { issuer: configuration.issuer, subject: claims.sub, username: claims.preferred_username, email };
}

async function discover({ issuer }: Provider): Promise<Configuration> {
  const bare = (address: string): string => address.replace(/\/$/, "");
  const configuration = await ask(`${bare(issuer)}/.well-known/openid-configuration`, Configuration);
  if (bare(configuration.issuer) === bare(issuer)) return configuration;
  return refuse("conflict", `The provider calls itself ${configuration.issuer}, but sso_issuer is ${issuer}.`);
}

function tokenRequest(provider: Provider, configuration: Configuration, code: string, verifier: string): RequestInit {
  const { clientId, clientSecret, redirectUri } = provider;
  const grant = { grant_type: "authorization_code", code, redirect_uri: redirectUri, code_verifier: verifier };
  if (clientSecret && configuration.token_endpoint_auth_methods_supported.includes("client_secret_basic")) {
    const authorization = `Basic ${btoa([clientId, clientSecret].map(encodeURIComponent).join(":"))}`;
    return { method: "POST", headers: { authorization }, body: new URLSearchParams(grant) };
  }
  const client = { client_id: clientId, ...(clientSecret && { client_secret: clientSecret }) };
  return { method: "POST", body: new URLSearchParams({ ...grant, ...client }) };
}

async function verify(
  { clientId }: Provider,
  { issuer, jwks_uri }: Configuration,
  token: string,
): Promise<v.InferOutput<typeof Claims>> {
  const { createRemoteJWKSet, jwtVerify } = await import("jose");
  const expected = { issuer, audience: clientId, requiredClaims: ["exp"], clockTolerance: "1 minute" };
  return v.parse(Claims, (await jwtVerify(token, createRemoteJWKSet(new URL(jwks_uri)), expected)).payload);
}

async function ask<Schema extends v.GenericSchema>(
  url: string,
  schema: Schema,
  request?: RequestInit,
): Promise<v.InferOutput<Schema>> {
  try {
    const response = await fetch(url, { ...request, redirect: "error", signal: AbortSignal.timeout(TIMEOUT) });
    if (!response.ok) throw new Error(`${response.status} ${(await response.text()).slice(0, 200)}`);
    return v.parse(schema, await response.json());
  } catch (error) {
    return refuse("conflict", `Single sign-on failed at ${url}: ${messageOf(error)}. Check the sso_ settings.`);
  }
}

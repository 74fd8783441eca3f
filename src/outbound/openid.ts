// Signing in at an OpenID Connect provider: the authorisation code flow, with PKCE. The provider is the operator's choice.
import { randomBytes } from "node:crypto";
import type { ClientAuth, Configuration } from "openid-client";
import * as v from "valibot";
import { messageOf, refuse } from "../common/refusal.ts";

export type Provider = { issuer: string; clientId: string; clientSecret?: string; redirectUri: string };
/** Made for one sign-in, and held by the browser that began it. */
export type Challenge = { state: string; nonce: string; verifier: string };
export type Identity = { issuer: string; subject: string; username?: string; email?: string };

type Profile = Pick<Identity, "username" | "email">;

const TIMEOUT_SECONDS = 15;
const CLOCK_TOLERANCE_SECONDS = 60;

const Hint = v.fallback(v.optional(v.string()), undefined);
const ProfileClaims = v.object({ preferred_username: Hint, email: Hint, email_verified: v.optional(v.unknown()) });

export function newChallenge(): Challenge {
  const random = (): string => randomBytes(32).toString("base64url");
  return { state: random(), nonce: random(), verifier: random() };
}

export async function authorisationUrl(provider: Provider, { state, nonce, verifier }: Challenge): Promise<string> {
  const openid = await import("openid-client");
  return openid.buildAuthorizationUrl(await discover(provider), {
    redirect_uri: provider.redirectUri,
    scope: "openid profile email",
    state,
    nonce,
    code_challenge: await openid.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
  }).href;
}

/** `query` is what the provider sent the browser back with. */
export async function identify(
  provider: Provider,
  { state, nonce, verifier }: Challenge,
  query: Record<string, string>,
): Promise<Identity> {
  const openid = await import("openid-client");
  const configuration = await discover(provider);
  const callback = new URL(`${provider.redirectUri}?${new URLSearchParams(query)}`);
  const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
  const tokens = await openid.authorizationCodeGrant(configuration, callback, checks).catch(refuseAnswer);
  const claims = tokens.claims();
  if (!claims?.sub) return refuse("forbidden", "The provider's ID token is not valid: it names nobody.");

  const identity = { issuer: claims.iss, subject: claims.sub, ...profileOf(claims) };
  if ((identity.username && identity.email) || !configuration.serverMetadata().userinfo_endpoint) return identity;
  const more = profileOf(
    await openid.fetchUserInfo(configuration, tokens.access_token, claims.sub).catch(refuseAnswer),
  );
  return { ...identity, username: identity.username ?? more.username, email: identity.email ?? more.email };
}

function profileOf(claims: unknown): Profile {
  const { preferred_username, email, email_verified } = v.parse(ProfileClaims, claims);
  return { username: preferred_username, email: email_verified === true ? email : undefined };
}

async function discover(provider: Provider): Promise<Configuration> {
  const openid = await import("openid-client");
  const bare = (address: string): string => address.replace(/\/$/, "");
  const address = `${bare(provider.issuer)}/.well-known/openid-configuration`;
  const client = { [openid.clockTolerance]: CLOCK_TOLERANCE_SECONDS };
  // Unless it is asked to, the library trusts the connection and does not check an ID token's signature.
  const execute = [openid.enableNonRepudiationChecks];
  if (address.startsWith("http:")) execute.push(openid.allowInsecureRequests);

  const configuration = await openid
    .discovery(new URL(address), provider.clientId, client, authenticate(provider), {
      execute,
      timeout: TIMEOUT_SECONDS,
    })
    .catch((error) => {
      return refuse("conflict", `Single sign-on failed at ${address}: ${causeOf(error)}. Check the sso_ settings.`);
    });
  const { issuer } = configuration.serverMetadata();
  if (bare(issuer) === bare(provider.issuer)) return configuration;
  return refuse("conflict", `The provider calls itself ${issuer}, but sso_issuer is ${provider.issuer}.`);
}

/** The library's own Basic also escapes "-", "_" and ".", which only a provider that decodes the header would accept. */
function authenticate({ clientId, clientSecret }: Provider): ClientAuth {
  return ({ token_endpoint_auth_methods_supported: methods = ["client_secret_basic"] }, _client, body, headers) => {
    if (clientSecret && methods.includes("client_secret_basic")) {
      headers.set("authorization", `Basic ${btoa([clientId, clientSecret].map(encodeURIComponent).join(":"))}`);
      return;
    }
    body.set("client_id", clientId);
    if (clientSecret) body.set("client_secret", clientSecret);
  };
}

function refuseAnswer(error: unknown): never {
  return refuse("forbidden", `The provider's answer is not valid: ${causeOf(error)}. Check the sso_ settings.`);
}

/** The library's messages are general. What went wrong is in the cause: an error, a response, or the provider's words. */
function causeOf(error: unknown): string {
  const cause = error instanceof Error ? error.cause : undefined;
  if (cause instanceof Error) return cause.message;
  if (cause instanceof Response) return `${messageOf(error)} (${cause.status})`;
  return v.is(v.object({ error: v.string() }), cause) ? cause.error : messageOf(error);
}

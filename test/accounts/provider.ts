import { createHash, randomUUID } from "node:crypto";
import { exportJWK, generateKeyPair, SignJWT } from "jose";

export const CLIENT = { sso_client_id: "forge", sso_client_secret: "a secret/with:marks" };

/** An OpenID provider on a loopback port that signs in whoever `claims` names, and checks its client strictly. */
export async function startProvider() {
  const { privateKey, publicKey } = await generateKeyPair("RS256");
  const grants = new Map();
  const accessToken = randomUUID();
  const provider = { claims: {}, userInfo: undefined, signingKey: undefined };

  function authorise(request) {
    const query = Object.fromEntries(new URL(request.url).searchParams);
    const code = randomUUID();
    grants.set(code, query);
    return Response.redirect(`${query.redirect_uri}?${new URLSearchParams({ code, state: query.state })}`);
  }

  async function issue(request) {
    const form = Object.fromEntries(await request.formData());
    const grant = grants.get(form.code);
    grants.delete(form.code);
    const client = atob(request.headers.get("authorization").slice(6)).split(":").map(decodeURIComponent);
    const isValid =
      Bun.deepEquals(client, Object.values(CLIENT)) &&
      form.redirect_uri === grant?.redirect_uri &&
      createHash("sha256").update(form.code_verifier).digest("base64url") === grant.code_challenge;
    if (!isValid) return Response.json({ error: "invalid_grant" }, { status: 400 });
    const now = Math.floor(Date.now() / 1000);
    const standard = { iss: provider.url, aud: grant.client_id, nonce: grant.nonce, iat: now, exp: now + 300 };
    const token = new SignJWT({ ...standard, ...provider.claims }).setProtectedHeader({ alg: "RS256" });
    const id_token = await token.sign(provider.signingKey ?? privateKey);
    return Response.json({ id_token, access_token: accessToken, token_type: "Bearer" });
  }

  function describeUser(request) {
    if (request.headers.get("authorization") !== `Bearer ${accessToken}`) return new Response(null, { status: 401 });
    return Response.json({ sub: provider.claims.sub, ...provider.userInfo });
  }

  const describe = ({ url }) => ({
    issuer: url,
    authorization_endpoint: `${url}/authorise`,
    token_endpoint: `${url}/token`,
    userinfo_endpoint: `${url}/user`,
    jwks_uri: `${url}/keys`,
  });
  const routes = {
    "/.well-known/openid-configuration": () => Response.json(describe(provider)),
    "/keys": Response.json({ keys: [await exportJWK(publicKey)] }),
    "/authorise": authorise,
    "/token": issue,
    "/user": describeUser,
  };
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, routes });
  return Object.assign(provider, { url: server.url.origin, stop: () => server.stop(true) });
}

import { type Actor, ANONYMOUS } from "../../accounts/actor.ts";
import { authenticateToken } from "../../accounts/tokens.ts";
import type { App } from "../../store/app.ts";

/** From `Bearer`, GitHub's `token`, or `Basic` with the token as the password or as the whole. */
export function credentialOf(request: Request): string | undefined {
  const [scheme = "", value] = request.headers.get("authorization")?.trim().split(/\s+/) ?? [];
  if (!value || scheme.toLowerCase() !== "basic") return value;
  const [user, password] = Buffer.from(value, "base64").toString().split(/:(.*)/s);
  return password && password !== "x-oauth-basic" ? password : user;
}

/** Cookies are not read here, so another site cannot make a browser call the API as its user. */
export function tokenActor(app: App, request: Request): Actor {
  const credential = credentialOf(request);
  return credential ? authenticateToken(app, credential) : ANONYMOUS;
}

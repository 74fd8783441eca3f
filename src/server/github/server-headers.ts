// The headers from which clients learn what server this is, and what their token may do.
import type { Actor } from "../../accounts/actor.ts";
import { type Level, reaches, type Scope } from "../../accounts/scopes.ts";
import { CLASSIC_SCOPES, ENTERPRISE_VERSION } from "../../github/meta.ts";

export function withServerHeaders(response: Response, actor?: Actor): Response {
  response.headers.set("x-github-enterprise-version", ENTERPRISE_VERSION);
  const scopes = actor ? classicScopesOf(actor) : [];
  // `gh` turns down a token whose list lacks one of these. GitHub sends no list for a fine-grained token, and `gh` takes that.
  if (scopes.includes("repo") && scopes.includes("read:org")) response.headers.set("x-oauth-scopes", scopes.join(", "));
  return response;
}

function classicScopesOf(actor: Actor): string[] {
  if (actor.kind !== "user" || actor.token?.repositoryId !== null) return [];
  const held = actor.token.scopes;
  return Object.entries(CLASSIC_SCOPES).flatMap(([name, needed]) => {
    return Object.entries(needed).every(([scope, level]) => reaches(held[scope as Scope], level as Level)) ? name : [];
  });
}

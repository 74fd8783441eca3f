import { refuse } from "../common/refusal.ts";
import { oneOf, quote, suggest } from "../common/words.ts";

/** No scope implies another. */
export const SCOPES = [
  "contents",
  "issues",
  "pull_requests",
  "checks",
  "actions",
  "actions_logs",
  "shell",
  "deployments",
  "security_events",
  "secrets",
  "administration",
  "fleet",
  "account",
] as const;

/** Each level includes the ones before it. A person's role in a repository is one of the same three. */
export const LEVELS = ["read", "write", "admin"] as const;

export type Scope = (typeof SCOPES)[number];
export type Level = (typeof LEVELS)[number];
export type Scopes = Partial<Record<Scope, Level>>;

export const ALL_SCOPES: Scopes = Object.fromEntries(SCOPES.map((scope) => [scope, "admin"]));

export function reaches(held: Level | undefined, needed: Level): boolean {
  return held !== undefined && LEVELS.indexOf(held) >= LEVELS.indexOf(needed);
}

/** The scopes that GitHub's permissions come to, by a table. One that several open gets the highest of their levels. */
export function scopesOpenedBy(permissions: Record<string, Level>, table: Record<string, Scope[]>): Scopes {
  const scopes: Scopes = {};
  for (const [name, level] of Object.entries(permissions)) {
    for (const scope of table[name] ?? []) {
      if (!reaches(scopes[scope], level)) scopes[scope] = level;
    }
  }
  return scopes;
}

/** Reads words such as `contents:write`. */
export function parseScopes(words: string[]): Scopes {
  const entries = words.map((word) => {
    const [scope = "", level = ""] = word.split(":");
    if (!SCOPES.includes(scope as Scope)) {
      refuse("invalid", `There is no scope ${quote(scope)}. ${suggest(scope, SCOPES)}`);
    }
    if (!LEVELS.includes(level as Level)) {
      refuse("invalid", `${quote(word)} needs a level after a colon: ${oneOf(LEVELS)}.`);
    }
    return [scope, level];
  });
  return Object.fromEntries(entries);
}

export function formatScopes(scopes: Scopes): string[] {
  return Object.entries(scopes).map(([scope, level]) => `${scope}:${level}`);
}

// What an app may do, in GitHub's words, and the scopes that those come to here.

import { refuse } from "../../common/refusal.ts";
import { quote, suggest } from "../../common/words.ts";
import { reaches, type Scope, type Scopes, scopesOpenedBy } from "../scopes.ts";

/** None is at the admin level, so no app opens a gate, or deletes or transfers a repository. */
export type AppPermissions = Record<string, "read" | "write">;

const SCOPES_OF = {
  actions: ["actions", "actions_logs"],
  administration: ["administration"],
  checks: ["checks"],
  contents: ["contents"],
  deployments: ["deployments"],
  issues: ["issues"],
  pull_requests: ["pull_requests"],
  secrets: ["secrets"],
  security_events: ["security_events"],
  statuses: ["checks"],
  workflows: [],
} satisfies Record<string, Scope[]>;

export type EffectivePermission = keyof typeof SCOPES_OF;

/** Workflows that were written for GitHub ask for these by name. They can be held, and open nothing. */
const WITHOUT_EFFECT = [
  ...["artifact_metadata", "attestations", "code_quality", "codespaces", "dependabot_secrets"],
  ...["discussions", "environments", "members", "merge_queues", "organization_administration", "organization_hooks"],
  ...["organization_packages", "organization_projects", "organization_secrets", "organization_self_hosted_runners"],
  ...["packages", "pages", "repository_custom_properties", "repository_hooks", "repository_projects"],
  ...["secret_scanning_alerts", "vulnerability_alerts"],
];

export const PERMISSION_NAMES: string[] = [...Object.keys(SCOPES_OF), "metadata", ...WITHOUT_EFFECT];

/** A blank level, or `none`, leaves the permission out. Every app reads `metadata`, as on GitHub. */
export function parsePermissions(written: Record<string, string>): AppPermissions {
  const given = Object.entries(written).filter(([, level]) => level !== "" && level !== "none");
  const entries = given.map(([spelling, level]) => {
    const name = spelling.replaceAll("-", "_");
    if (!PERMISSION_NAMES.includes(name)) {
      refuse("invalid", `permissions: there is no permission ${quote(name)}. ${suggest(name, PERMISSION_NAMES)}`);
    }
    const levels = name === "workflows" ? ["write"] : ["read", "write"];
    if (!levels.includes(level)) refuse("invalid", `permissions: ${name} must be ${levels.join(" or ")}.`);
    return [name, level];
  });
  return { ...Object.fromEntries(entries.sort()), metadata: "read" };
}

/** What both of them allow. */
export function commonPermissions(some: AppPermissions, others: AppPermissions): AppPermissions {
  const shared = Object.entries(some).filter(([name]) => others[name]);
  return Object.fromEntries(shared.map(([name, level]) => [name, others[name] === "read" ? "read" : level]));
}

/** Those of `wanted` that `held` does not reach. */
export function permissionsBeyond(wanted: AppPermissions, held: AppPermissions): AppPermissions {
  return Object.fromEntries(Object.entries(wanted).filter(([name, level]) => !reaches(held[name], level)));
}

export function scopesOfPermissions(permissions: AppPermissions): Scopes {
  return scopesOpenedBy(permissions, SCOPES_OF);
}

/** Words such as `contents=write`. */
export function formatPermissions(permissions: AppPermissions): string[] {
  return Object.entries(permissions).map(([name, level]) => `${name}=${level}`);
}

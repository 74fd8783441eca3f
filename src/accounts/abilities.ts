import type { Level, Scope } from "./scopes.ts";

/** What a caller needs: this role in the repository and, if they use a token, this scope at this level. */
export type Requirement = { role: Level; scope?: Scope; level: Level; evenIfArchived?: true };

export const REPOSITORY_ABILITIES = {
  "repository:see": { role: "read", level: "read" },
  "repository:read": { role: "read", scope: "contents", level: "read" },
  "repository:watch": { role: "read", scope: "account", level: "write", evenIfArchived: true },
  "repository:push": { role: "write", scope: "contents", level: "write" },
  // Actions ask what role somebody has before they obey that person's comment, whatever their token's permissions.
  "repository:role-of": { role: "write", level: "read" },
  "repository:people": { role: "admin", scope: "administration", level: "read" },
  "repository:delete": { role: "admin", scope: "administration", level: "admin" },
  "repository:transfer": { role: "admin", scope: "administration", level: "admin" },
  "repository:settings": { role: "admin", scope: "administration", level: "write" },
  "check:read": { role: "read", scope: "checks", level: "read" },
  "check:write": { role: "write", scope: "checks", level: "write" },
  "issue:read": { role: "read", scope: "issues", level: "read" },
  "issue:take-part": { role: "read", scope: "issues", level: "write" },
  "issue:manage": { role: "write", scope: "issues", level: "write" },
  "pull:read": { role: "read", scope: "pull_requests", level: "read" },
  "pull:take-part": { role: "read", scope: "pull_requests", level: "write" },
  "pull:manage": { role: "write", scope: "pull_requests", level: "write" },
  "pull:merge": { role: "write", scope: "contents", level: "write" },
  "release:write": { role: "write", scope: "contents", level: "write" },
  "workflow:read": { role: "read", scope: "actions", level: "read" },
  "workflow:logs": { role: "read", scope: "actions_logs", level: "read" },
  "workflow:follow": { role: "read", scope: "actions", level: "write" },
  "workflow:dispatch": { role: "write", scope: "actions", level: "write" },
  // It runs any code with the repository's secrets, as a push does. It takes "workflow:dispatch" too.
  "workflow:try": { role: "write", scope: "contents", level: "write" },
  "workflow:control": { role: "write", scope: "actions", level: "write" },
  // The admin level, which no job token has, so that a job cannot open a gate.
  "workflow:approve": { role: "write", scope: "actions", level: "admin" },
  // A workflow that is turned off is a required check that no longer appears.
  "workflow:manage": { role: "write", scope: "actions", level: "admin" },
  "workflow:shell": { role: "write", scope: "shell", level: "write" },
  "deployment:read": { role: "read", scope: "deployments", level: "read" },
  "deployment:write": { role: "write", scope: "deployments", level: "write" },
  // A repository's findings are a map of its weaknesses, so readers see only those that a pull request introduces.
  "finding:read": { role: "write", scope: "security_events", level: "read" },
  "finding:write": { role: "write", scope: "security_events", level: "write" },
  "secret:list": { role: "write", scope: "secrets", level: "read" },
  "secret:write": { role: "admin", scope: "secrets", level: "write" },
  // Taking a credential back must not need the repository to be opened again.
  "secret:delete": { role: "admin", scope: "secrets", level: "write", evenIfArchived: true },
} as const satisfies Record<string, Requirement>;

export type RepositoryAbility = keyof typeof REPOSITORY_ABILITIES;

/** What a caller needs of an owner or the instance: this standing and, if they use a token, this scope at this level. */
export type WiderRequirement = { standing: "member" | "owner" | "administrator"; scope: Scope; level: Level };

/** An owner is a user or an organisation. Whoever is outside an organisation gets a 404 for its own abilities. */
export const OWNER_ABILITIES = {
  "organisation:read": { standing: "member", scope: "administration", level: "read" },
  "organisation:leave": { standing: "member", scope: "administration", level: "write" },
  "organisation:audit": { standing: "owner", scope: "administration", level: "read" },
  "organisation:manage": { standing: "owner", scope: "administration", level: "write" },
  "organisation:rename": { standing: "owner", scope: "administration", level: "admin" },
  "owner:read": { standing: "owner", scope: "administration", level: "read" },
  "owner:manage": { standing: "owner", scope: "administration", level: "write" },
  "owner:create-repository": { standing: "owner", scope: "contents", level: "write" },
  "owner:list-secrets": { standing: "owner", scope: "secrets", level: "read" },
  "owner:write-secrets": { standing: "owner", scope: "secrets", level: "admin" },
} as const satisfies Record<string, WiderRequirement>;

export type OwnerAbility = keyof typeof OWNER_ABILITIES;

export const INSTANCE_ABILITIES = {
  "instance:read": { standing: "administrator", scope: "administration", level: "read" },
  "instance:manage": { standing: "administrator", scope: "administration", level: "write" },
  "instance:manage-users": { standing: "administrator", scope: "administration", level: "admin" },
  "instance:insight": { standing: "administrator", scope: "fleet", level: "read" },
  "instance:list-secrets": { standing: "administrator", scope: "secrets", level: "read" },
  "instance:write-secrets": { standing: "administrator", scope: "secrets", level: "admin" },
} as const satisfies Record<string, WiderRequirement>;

export type InstanceAbility = keyof typeof INSTANCE_ABILITIES;

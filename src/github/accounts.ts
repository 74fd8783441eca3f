// Profiles, organisations, teams and keys. `githubUser` is the short form that other things embed.
import type { Account } from "../accounts/accounts.ts";
import type { Level } from "../accounts/scopes.ts";
import type { SshKey } from "../accounts/ssh-keys.ts";
import type { Team } from "../accounts/teams.ts";
import type { Affiliation, OwnedTeam, Profile } from "../operations/accounts/queries.ts";
import { nodeId } from "./node-ids.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";
import { githubSimpleOrganisation, githubUser } from "./users.ts";

export function githubAccount(url: string, account: Pick<Account, "id" | "name" | "kind">): Rest<"simple-user"> {
  return githubUser(url, account, account.kind === "user" ? "User" : "Organization");
}

function figuresOf({ publicRepositories, createdAt }: Profile): Rest<"public-user"> & Rest<"organization-full"> {
  const time = githubTime(createdAt);
  return {
    public_repos: publicRepositories,
    public_gists: 0,
    followers: 0,
    following: 0,
    created_at: time,
    updated_at: time,
  };
}

/** An account has one name. It is given as `name` too, which bots put in their commits. */
export function githubProfile(url: string, profile: Profile): Rest<"public-user"> {
  const unknown: Rest<"public-user"> = {
    company: null,
    blog: "",
    location: null,
    email: null,
    hireable: null,
    bio: null,
  };
  return {
    ...githubAccount(url, profile),
    name: profile.name,
    user_view_type: "public",
    ...unknown,
    ...figuresOf(profile),
  };
}

export function githubOrganisationProfile(
  url: string,
  profile: Profile,
): Rest<"organization-full"> & Rest<"team-organization"> {
  return {
    ...githubSimpleOrganisation(url, profile),
    ...figuresOf(profile),
    name: profile.name,
    type: "Organization",
    html_url: `${url}/${profile.name}`,
    has_organization_projects: false,
    has_repository_projects: false,
    archived_at: null,
  };
}

export function githubMembership(
  url: string,
  { organisation, user, role, isPending }: Affiliation,
): Rest<"org-membership"> {
  const described = githubSimpleOrganisation(url, organisation);
  return {
    url: `${described.url}/memberships/${user.name}`,
    state: isPending ? "pending" : "active",
    role: role === "owner" ? "admin" : "member",
    organization_url: described.url,
    organization: described,
    user: githubUser(url, user),
  };
}

export function githubTeam(
  url: string,
  organisation: string,
  team: Pick<Team, "id" | "name">,
): Rest<"team"> & Rest<"team-full"> {
  const slug = team.name.toLowerCase();
  const api = `${url}/api/v3/orgs/${organisation}/teams/${slug}`;
  return {
    id: team.id,
    node_id: nodeId("Team", team.id),
    name: team.name,
    slug,
    description: null,
    type: "organization",
    privacy: "closed",
    notification_setting: "notifications_enabled",
    permission: "pull",
    parent: null,
    url: api,
    // A team has no page of its own.
    html_url: `${url}/organisations/${organisation}/teams`,
    members_url: `${api}/members{/member}`,
    repositories_url: `${api}/repos`,
  };
}

export function githubFullTeam(url: string, team: OwnedTeam): Rest<"team-full"> {
  return {
    ...githubTeam(url, team.organisation.name, team),
    members_count: team.members,
    repos_count: team.repositories,
    created_at: githubTime(team.createdAt),
    updated_at: githubTime(team.createdAt),
    organization: githubOrganisationProfile(url, team.organisation),
  };
}

/** GitHub's older words for our roles, which its requests still use. */
export const PERMISSION_NAMES = { read: "pull", write: "push", admin: "admin" } as const;

export function githubRolePermissions(
  role: Level | undefined,
): Record<"pull" | "triage" | "push" | "maintain" | "admin", boolean> {
  const [push, admin] = [role === "write" || role === "admin", role === "admin"];
  return { pull: role !== undefined, triage: push, push, maintain: admin, admin };
}

export function githubCollaborator(
  url: string,
  user: Pick<Account, "id" | "name">,
  role: Level | undefined,
): Rest<"collaborator"> {
  return { ...githubUser(url, user), permissions: githubRolePermissions(role), role_name: role ?? "" };
}

export function githubKey(url: string, { id, name, publicKey, createdAt, usedAt }: SshKey): Rest<"key"> {
  return {
    id,
    key: publicKey,
    title: name,
    url: `${url}/api/v3/user/keys/${id}`,
    verified: true,
    read_only: false,
    created_at: githubTime(createdAt),
    last_used: githubTime(usedAt),
  };
}

// An organisation on GitHub: its people, and the roles that they have in each repository.
import * as v from "valibot";
import { count, quote } from "../../../common/words.ts";
import type { Source, SourceOrganisation } from "../../source.ts";
import type { People, Role } from "../records.ts";
import type { HostApi } from "./api.ts";
import { Repository } from "./repository.ts";
import { Named } from "./settings-reader.ts";

/** Members have no role here for being members, so a team of them all stands in for GitHub's base permission. */
const EVERYBODY = { id: 0, name: "all-members" };
const LONGEST_TEAM_NAME = 60;

/** Where there is no exact match, the role below. */
const ROLES = new Map<string, Role>([
  ["pull", "read"],
  ["read", "read"],
  ["triage", "read"],
  ["push", "write"],
  ["write", "write"],
  ["maintain", "write"],
  ["admin", "admin"],
]);
const STRONGEST_FIRST = ["admin", "write", "read"] as const;

export const Login = v.pipe(
  v.object({ login: v.string() }),
  v.transform(({ login }) => login),
);
const Profile = v.object({
  id: v.number(),
  login: v.string(),
  default_repository_permission: v.nullish(v.string(), ""),
});
const Permissions = v.optional(v.record(v.string(), v.boolean()), {});
const Team = v.object({
  id: v.number(),
  slug: v.string(),
  privacy: v.optional(v.string()),
  permission: v.optional(v.string(), ""),
  permissions: Permissions,
});
const Collaborator = v.object({ login: v.string(), permissions: Permissions });
const Variable = v.object({ name: v.string(), value: v.string(), visibility: v.string() });

function strongest(roles: (Role | undefined)[]): Role | undefined {
  return STRONGEST_FIRST.find((role) => roles.includes(role));
}

/** A custom role has a name of its own, but still says which of the standard ones it includes. */
function roleOf({ permission = "", permissions }: { permission?: string; permissions: Record<string, boolean> }) {
  const names = [permission, ...Object.keys(permissions).filter((name) => permissions[name])];
  return strongest(names.map((name) => ROLES.get(name)));
}

export function asTeamName(name: string, note: (line: string) => void): string {
  const ours = name.replace(/[^\w-]/g, "-").slice(0, LONGEST_TEAM_NAME);
  if (ours !== name) {
    note(
      `The team ${quote(name)} is ${quote(ours)} here, where a name has up to ${LONGEST_TEAM_NAME} letters, digits, - and _.`,
    );
  }
  return ours;
}

export async function openOrganisation(api: HostApi, note: (line: string) => void): Promise<SourceOrganisation> {
  const profile = await api.get("", Profile);
  const baseRole = ROLES.get(profile.default_repository_permission);
  /** By id, their members. Every member sees every team here, so these must not become teams. */
  const secretTeams = new Map<number, string[]>();

  async function people(): Promise<People> {
    // First, because GitHub refuses these to an outsider, to whom it would show the public members as if they were all.
    const listed = await api.all("/teams", Team);
    const everybody = await api.all("/members", Login);
    const owners = await api.all("/members?role=admin", Login);
    const teams: People["teams"] = baseRole ? [{ ...EVERYBODY, members: everybody }] : [];
    for (const { id, slug, privacy } of listed) {
      // With the members of its child teams, who inherit its roles.
      const members = await api.all(`/teams/${encodeURIComponent(slug)}/members`, Login);
      if (privacy === "secret") secretTeams.set(id, members);
      else teams.push({ id, name: asTeamName(slug, note), members });
    }
    if (secretTeams.size > 0) {
      note(
        `${count(secretTeams.size, "secret team")} did not come, since members see all teams here. Their members have the same roles, as collaborators.`,
      );
    }
    return { members: everybody.map((login) => ({ login, role: owners.includes(login) ? "owner" : "member" })), teams };
  }

  async function rolesIn({ api: repository }: Source): ReturnType<SourceOrganisation["rolesIn"]> {
    const users = new Map<string, Role>();
    const grant = (login: string, role: Role | undefined): void => {
      const held = strongest([role, users.get(login)]);
      if (held) users.set(login, held);
    };
    const teams = baseRole ? [{ id: EVERYBODY.id, role: baseRole }] : [];
    for (const team of await repository.all("/teams", Team)) {
      const role = roleOf(team);
      if (team.privacy === "secret") for (const login of secretTeams.get(team.id) ?? []) grant(login, role);
      else if (role) teams.push({ id: team.id, role });
    }
    for (const user of await repository.all("/collaborators?affiliation=direct", Collaborator)) {
      grant(user.login, roleOf(user));
    }
    return { teams, users: Array.from(users, ([login, role]) => ({ login, role })) };
  }

  return {
    id: profile.id,
    name: profile.login,
    repositories: () => api.pages("/repos?type=all&sort=full_name", Repository),
    people,
    rolesIn,
    async variables() {
      const variables = await api.all("/actions/variables", Variable, "variables");
      return variables.filter(({ visibility }) => visibility === "all");
    },
    secretNames: async () => (await api.all("/actions/secrets", Named, "secrets")).map(({ name }) => name),
  };
}

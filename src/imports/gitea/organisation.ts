// An organisation on Gitea or Forgejo: its people, and the roles that they have in each repository.
import * as v from "valibot";
import { quote } from "../../common/words.ts";
import type { People, Role } from "../github/records.ts";
import type { HostApi } from "../github/source/api.ts";
import { asTeamName, Login } from "../github/source/organisation.ts";
import { Named } from "../github/source/settings-reader.ts";
import type { Source, SourceOrganisation } from "../source.ts";
import { readableRepository } from "./repository.ts";
import { Variable } from "./settings.ts";

const Profile = v.object({ id: v.number(), username: v.string() });
const Team = v.object({
  id: v.number(),
  name: v.string(),
  permission: v.string(),
  units_map: v.nullish(v.record(v.string(), v.string()), {}),
});
type Team = v.InferOutput<typeof Team>;

function asRole(permission: string | undefined): Role | undefined {
  return permission === "owner" ? "admin" : (["read", "write", "admin"] as const).find((role) => role === permission);
}

/** Every role here reads the code, so a team that cannot do so there gets none. */
function roleOf({ permission, units_map }: Team): Role | undefined {
  return asRole(permission === "admin" ? permission : units_map["repo.code"]);
}

export async function openOrganisation(api: HostApi, note: (line: string) => void): Promise<SourceOrganisation> {
  const profile = await api.get("", Profile);

  async function people(): Promise<People> {
    const teams: People["teams"] = [];
    const owners: string[] = [];
    for (const team of await api.all("/teams", Team)) {
      const members = await api.at(`/teams/${team.id}`).all("/members", Login);
      if (team.permission === "owner") owners.push(...members);
      else {
        teams.push({ id: team.id, name: asTeamName(team.name, note), members });
        if (!roleOf(team)) note(`The team ${quote(team.name)} has no roles here, where each role can read the code.`);
      }
    }
    const everybody = await api.all("/members", Login);
    return { members: everybody.map((login) => ({ login, role: owners.includes(login) ? "owner" : "member" })), teams };
  }

  async function rolesIn({ api: repository }: Source): ReturnType<SourceOrganisation["rolesIn"]> {
    const teams = (await repository.get("/teams", v.array(Team))).flatMap((team) => {
      const role = roleOf(team);
      return role ? { id: team.id, role } : [];
    });
    const users: { login: string; role: Role }[] = [];
    for (const login of await repository.all("/collaborators", Login)) {
      const path = `/collaborators/${encodeURIComponent(login)}/permission`;
      const role = asRole((await repository.get(path, v.object({ permission: v.string() }))).permission);
      if (role) users.push({ login, role });
    }
    return { teams, users };
  }

  return {
    id: profile.id,
    name: profile.username,
    repositories: () => api.pages("/repos", readableRepository(api)),
    people,
    rolesIn,
    variables: () => api.all("/actions/variables", Variable),
    secretNames: async () => (await api.all("/actions/secrets", Named)).map(({ name }) => name),
  };
}

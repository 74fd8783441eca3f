import { LEVELS } from "../../../accounts/scopes.ts";
import { refuse } from "../../../common/refusal.ts";
import { oneOf } from "../../../common/words.ts";
import type { OrganisationSummary } from "../../../operations/accounts/organisations.ts";
import type { OutputOf } from "../../../operations/operation.ts";
import type { listAccess } from "../../../operations/repositories/access.ts";
import type { ApiClient } from "../../api-client.ts";
import { converge, key, named, REPOSITORY, type Resource, resource, type Values } from "../resource.ts";

const TEAMS = "/api/organisations/teams";
const SCOPES = "`administration:write`";
const ROLE = { type: "string", isRequired: true, description: "`read`, `write` or `admin`." } as const;

function requireRole({ role }: Values): void {
  if (typeof role === "string" && !LEVELS.some((level) => level === role))
    refuse("invalid", `role must be ${oneOf(LEVELS)}.`);
}

function readAccess(api: ApiClient, repository: string): Promise<OutputOf<typeof listAccess>> {
  return api.repository(repository).get("/api/repos/collaborators");
}

async function readMembers(api: ApiClient, organisation: string, team: string): Promise<string[] | undefined> {
  const shown = await api.get<{ organisation: OrganisationSummary }>("/api/organisations/show", { organisation });
  return named(shown.organisation.teams, team)?.members;
}

export const TEAM: Resource = resource({
  description: "A team of an organisation, and who is in it.",
  scopes: SCOPES,
  ids: ["{organisation}/{name}"],
  attributes: {
    organisation: key("The organisation, which has to exist."),
    name: key("The team's name."),
    members: {
      type: "set",
      ignoresCase: true,
      description: "All its members, who have to be the organisation's. Left out, they are not managed.",
    },
  },
  async read(api, { organisation, name, members: managed }) {
    const members = await readMembers(api, organisation, name);
    return members && { members: managed && members };
  },
  create: (api, { organisation, name }) => api.post(TEAMS, { organisation, team: name }),
  async update(api, { organisation, name: team, members }) {
    if (!members) return undefined;
    await converge((await readMembers(api, organisation, team)) ?? [], members, (user, isAdded) => {
      return api.post(`${TEAMS}/members${isAdded ? "" : "/remove"}`, { organisation, team, user });
    });
  },
  delete: (api, { organisation, name }) => api.post(`${TEAMS}/delete`, { organisation, team: name }),
});

export const TEAM_ACCESS: Resource = resource({
  description: "A team's role in one of its organisation's repositories.",
  scopes: SCOPES,
  ids: ["{repository}:{team}"],
  attributes: { repository: REPOSITORY, team: key("The team's name."), role: ROLE },
  validate: requireRole,
  read: async (api, { repository, team }) => named((await readAccess(api, repository)).teams, team),
  update: (api, { repository, team, role }) => api.repository(repository).post("/api/repos/teams", { team, role }),
  delete: (api, { repository, team }) => api.repository(repository).post("/api/repos/teams/remove", { team }),
});

export const COLLABORATOR: Resource = resource({
  description: "One user's role in a repository.",
  scopes: SCOPES,
  ids: ["{repository}:{user}"],
  attributes: { repository: REPOSITORY, user: key("The user's name."), role: ROLE },
  validate: requireRole,
  read: async (api, { repository, user }) => named((await readAccess(api, repository)).collaborators, user),
  update: (api, { repository, user, role }) =>
    api.repository(repository).post("/api/repos/collaborators", { user, role }),
  delete: (api, { repository, user }) => api.repository(repository).post("/api/repos/collaborators/remove", { user }),
});

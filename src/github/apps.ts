import type { BotApp } from "../accounts/apps/apps.ts";
import type { Installation } from "../accounts/apps/installations.ts";
import { botPath, installationPath } from "../common/links.ts";
import type { DeployKeySummary } from "../operations/bots/deploy-keys.ts";
import { nodeId } from "./node-ids.ts";
import { apiUrl } from "./repositories.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";
import { githubUser } from "./users.ts";

type Owned = Pick<BotApp, "ownerId" | "owner" | "ownerKind">;

/** Enough to describe what is no row of `apps`, such as the app that GitHub credits with a job's checks. */
export type DescribedApp = Owned &
  Pick<BotApp, "id" | "name" | "description" | "permissions" | "createdAt" | "updatedAt"> & { clientId?: string };

function typeOf({ ownerKind }: Owned): string {
  return ownerKind === "user" ? "User" : "Organization";
}

function ownerOf(url: string, owned: Owned): Rest<"simple-user"> {
  return githubUser(url, { id: owned.ownerId, name: owned.owner }, typeOf(owned));
}

/** An app has no webhook of its own, and so no `events`. */
export function githubApp(url: string, app: DescribedApp): NonNullable<Rest<"integration">> {
  const { id, name, clientId, description, permissions } = app;
  const page = url + botPath(`${name}[bot]`);
  return {
    id,
    node_id: nodeId("App", id),
    client_id: clientId,
    slug: name,
    name,
    owner: ownerOf(url, app),
    description,
    external_url: page,
    html_url: page,
    permissions,
    events: [],
    created_at: githubTime(app.createdAt),
    updated_at: githubTime(app.updatedAt),
  };
}

export function githubInstallation(url: string, installation: Installation): Rest<"installation"> {
  const { id, app, owner, ownerId, permissions, repositoryIds, suspendedAt, suspendedByAppAt } = installation;
  const { suspendedById, suspendedBy } = installation;
  const suspender =
    suspendedById && suspendedBy
      ? { id: suspendedById, name: suspendedBy }
      : { id: app.botId, name: `${app.name}[bot]` };
  const founded = githubTime(installation.ownerCreatedAt);
  const since = suspendedAt ?? suspendedByAppAt;
  return {
    id,
    app_id: app.id,
    app_slug: app.name,
    client_id: app.clientId,
    // GitHub's description asks for an enterprise's fields as well as a user's.
    account: { ...ownerOf(url, installation), name: owner, slug: owner, created_at: founded, updated_at: founded },
    target_id: ownerId,
    target_type: typeOf(installation),
    repository_selection: repositoryIds ? "selected" : "all",
    permissions,
    events: [],
    single_file_name: null,
    access_tokens_url: `${url}/api/v3/app/installations/${id}/access_tokens`,
    repositories_url: `${url}/api/v3/installation/repositories`,
    html_url: url + installationPath(owner, app.name),
    suspended_at: githubTime(since),
    suspended_by: since === null ? null : githubUser(url, suspender),
    created_at: githubTime(installation.createdAt),
    updated_at: githubTime(installation.updatedAt),
  };
}

export function githubDeployKey(
  url: string,
  repository: { fullName: string },
  key: DeployKeySummary,
): Rest<"deploy-key"> {
  return {
    id: key.id,
    key: key.key,
    title: key.name,
    url: apiUrl(url, repository, `keys/${key.id}`),
    read_only: !key.write,
    verified: true,
    enabled: true,
    added_by: key.added_by,
    created_at: githubTime(key.created_at),
    last_used: githubTime(key.last_used_at),
  };
}

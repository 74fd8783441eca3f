import * as v from "valibot";
import type { BotApp } from "../../accounts/apps/apps.ts";
import type { Installation } from "../../accounts/apps/installations.ts";
import { permissionsBeyond } from "../../accounts/apps/permissions.ts";
import { botName } from "../../accounts/bots.ts";
import { Pairs } from "../../common/fields.ts";
import { isoTime } from "../../common/time.ts";
import { repositoriesById } from "../../forge/repositories.ts";
import type { Db } from "../../store/database.ts";
import { Name, Time } from "../fields.ts";
import { RECORD, recordField } from "../records.ts";

export const PermissionsInput = v.pipe(Pairs, v.description("By GitHub's names, such as contents=write."));
export const Permissions = v.record(v.string(), v.picklist(["read", "write"]));

/** GitHub's limit for a token. */
export const MOST_CHOSEN_REPOSITORIES = 500;

/** For an app, `owner` owns it. For an installation, `owner` has installed it. */
export const APP_FIELDS = { owner: Name, app: Name };

export const AppSummary = v.object({
  id: v.number(),
  client_id: v.string(),
  name: v.string(),
  bot: v.string(),
  owner: v.string(),
  description: v.string(),
  public: v.boolean(),
  permissions: Permissions,
  created_at: Time,
  ...recordField<BotApp>(),
});
export type AppSummary = v.InferOutput<typeof AppSummary>;

export const OneApp = v.object({ app: AppSummary });

export function summariseApp(botApp: BotApp): AppSummary {
  const { id, clientId, name, owner, description, isPublic, permissions, createdAt } = botApp;
  return {
    id,
    client_id: clientId,
    name,
    bot: botName(name),
    owner,
    description,
    public: isPublic === 1,
    permissions,
    created_at: isoTime(createdAt),
    [RECORD]: botApp,
  };
}

export const InstallationSummary = v.object({
  id: v.number(),
  app: v.string(),
  owner: v.string(),
  permissions: Permissions,
  requested: v.pipe(Permissions, v.description("What the app asks for beyond those, and does not have.")),
  all_repositories: v.boolean(),
  suspended_by: v.array(v.picklist(["owner", "app"])),
  created_at: Time,
  ...recordField<Installation>(),
});
export type InstallationSummary = v.InferOutput<typeof InstallationSummary>;

export function summariseInstallation(installation: Installation): InstallationSummary {
  const { id, app, owner, permissions, repositoryIds, suspendedAt, suspendedByAppAt, createdAt } = installation;
  const suspensions = { owner: suspendedAt, app: suspendedByAppAt };
  return {
    id,
    app: app.name,
    owner,
    permissions,
    requested: permissionsBeyond(app.permissions, permissions),
    all_repositories: repositoryIds === null,
    suspended_by: (["owner", "app"] as const).filter((party) => suspensions[party] !== null),
    created_at: isoTime(createdAt),
    [RECORD]: installation,
  };
}

/** For its own owner, who may know the repositories' names. */
export const OwnInstallation = v.object({ ...InstallationSummary.entries, repositories: v.array(v.string()) });
export type OwnInstallation = v.InferOutput<typeof OwnInstallation>;

export function summariseOwnInstallations(db: Db, installations: Installation[]): OwnInstallation[] {
  const chosen = repositoriesById(
    db,
    installations.flatMap(({ repositoryIds }) => repositoryIds ?? []),
  );
  return installations.map((installation) => ({
    ...summariseInstallation(installation),
    repositories: (installation.repositoryIds ?? []).flatMap((id) => chosen.get(id)?.name ?? []).sort(),
  }));
}

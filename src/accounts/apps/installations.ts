// An installation is one owner's leave for one app: some permissions, on all of its repositories or on chosen ones.
import type { Bit, Db } from "../../store/database.ts";
import { type ListQuery, type Page, type PageRequest, selectAll, selectPage } from "../../store/query.ts";
import type { Account } from "../accounts.ts";
import { appsById, type BotApp } from "./apps.ts";
import type { AppPermissions } from "./permissions.ts";

export type Installation = {
  id: number;
  app: BotApp;
  ownerId: number;
  owner: string;
  ownerKind: Account["kind"];
  ownerCreatedAt: number;
  isOwnerDisabled: Bit;
  permissions: AppPermissions;
  /** Null for all of the owner's, present and future. */
  repositoryIds: number[] | null;
  suspendedAt: number | null;
  suspendedById: number | null;
  suspendedBy: string | null;
  suspendedByAppAt: number | null;
  createdAt: number;
  updatedAt: number;
};

type Row = Omit<Installation, "app" | "permissions" | "repositoryIds"> & {
  appId: number;
  permissions: string;
  repositoryIds: string | null;
};

export type InstallationFilter = { id?: number; appId?: number; ownerId?: number; since?: number };

const INSTALLATIONS: ListQuery<InstallationFilter> = {
  select: `SELECT installations.*, owners.name AS owner, owners.kind AS ownerKind, owners.isDisabled AS isOwnerDisabled,
             owners.createdAt AS ownerCreatedAt, (SELECT name FROM accounts WHERE id = suspendedById) AS suspendedBy,
             iif(coversAll, NULL, (SELECT json_group_array(repositoryId) FROM installation_repositories
                                   WHERE installationId = installations.id)) AS repositoryIds
           FROM installations JOIN accounts AS owners ON owners.id = ownerId`,
  filters: {
    id: "installations.id = $id",
    appId: "appId = $appId",
    ownerId: "ownerId = $ownerId",
    since: "updatedAt >= $since",
  },
  key: "installations.id",
};

function complete(db: Db, rows: Row[]): Installation[] {
  const apps = appsById(
    db,
    rows.map(({ appId }) => appId),
  );
  return rows.map(({ appId, permissions, repositoryIds, ...row }) => ({
    ...row,
    app: apps.get(appId) as BotApp,
    permissions: JSON.parse(permissions),
    repositoryIds: JSON.parse(repositoryIds ?? "null"),
  }));
}

export function listInstallations(db: Db, filter: InstallationFilter): Installation[] {
  return complete(db, selectAll(db, INSTALLATIONS, filter));
}

export function findInstallation(db: Db, filter: InstallationFilter): Installation | undefined {
  return listInstallations(db, filter)[0];
}

export function pageOfInstallations(db: Db, filter: InstallationFilter, request: PageRequest): Page<Installation> {
  const page: Page<Row> = selectPage(db, INSTALLATIONS, filter, request);
  return { ...page, rows: complete(db, page.rows) };
}

export function whyInactive(installation: Installation): string | undefined {
  const { app, owner, suspendedAt, suspendedByAppAt, isOwnerDisabled } = installation;
  if (suspendedAt !== null || suspendedByAppAt !== null) return "This installation has been suspended.";
  if (isOwnerDisabled || app.isOwnerDisabled) return `${isOwnerDisabled ? owner : app.owner} has been disabled.`;
  return undefined;
}

/** A test of a row of `repositories`. A private fork holds its parent's history, which its owner cannot give away. */
export const IS_OPEN_TO_BOTS = `repositories.deletedParentOwnerId IS NULL
  AND NOT EXISTS (SELECT 1 FROM repositories AS parent WHERE parent.id = repositories.forkOfId AND parent.isPrivate)`;

/** The ids of the bots that are installed on a repository. `id` is a placeholder or a column, and `test` more SQL. */
export function botsInstalledOn(id: string, test = "true"): string {
  return `SELECT botId FROM installations JOIN apps ON apps.id = appId
    JOIN (SELECT id AS coveredId, ownerId AS coveredOwnerId FROM repositories WHERE ${IS_OPEN_TO_BOTS})
      ON coveredId = ${id} AND coveredOwnerId = installations.ownerId
    WHERE ${test} AND (coversAll OR EXISTS (
      SELECT 1 FROM installation_repositories WHERE installationId = installations.id AND repositoryId = coveredId))`;
}

/** The ids of those that can use the permission there now. It says in SQL what `whyInactive` says. */
export function botsThatWrite(id: string, permission: "contents" | "workflows" = "contents"): string {
  return botsInstalledOn(
    id,
    `installations.permissions ->> '${permission}' = 'write' AND suspendedAt IS NULL AND suspendedByAppAt IS NULL
     AND NOT EXISTS (SELECT 1 FROM accounts AS owners
                     WHERE owners.id IN (installations.ownerId, apps.ownerId) AND owners.isDisabled)`,
  );
}

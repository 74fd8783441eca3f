// What an owner lets apps do to its repositories.
import * as v from "valibot";
import { findApp } from "../../accounts/apps/apps.ts";
import * as installations from "../../accounts/apps/installations.ts";
import { formatPermissions, parsePermissions } from "../../accounts/apps/permissions.ts";
import { Words, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { isOpenToBots } from "../../forge/access.ts";
import * as installing from "../../forge/installing.ts";
import { Name, Nothing } from "../fields.ts";
import { type OwnerContext, ownerOperation, repositoryOperation } from "../operation.ts";
import { refuseUnseenApp, requireMayGrant, visibleApp } from "./access.ts";
import {
  APP_FIELDS,
  InstallationSummary,
  MOST_CHOSEN_REPOSITORIES,
  OwnInstallation,
  PermissionsInput,
  summariseInstallation,
  summariseOwnInstallations,
} from "./shapes.ts";

function requireInstalled({ app: { db }, owner }: OwnerContext, name: string): installations.Installation {
  const found = installations.findInstallation(db, { appId: findApp(db, name)?.id ?? 0, ownerId: owner.id });
  return found ?? refuse("not_found", `${owner.name} has not installed an app named ${quote(name)}.`);
}

export const listInstallations = ownerOperation({
  route: "GET /api/installations",
  summary: "List the apps that a user or an organisation has installed",
  ability: "owner:read",
  input: v.object({ owner: Name }),
  output: v.object({ installations: v.array(OwnInstallation) }),
  read: ({ app: { db }, owner }) => ({
    installations: summariseOwnInstallations(db, installations.listInstallations(db, { ownerId: owner.id })),
  }),
});

export const listRepositoryApps = repositoryOperation({
  route: "GET /api/repos/apps",
  summary: "List the apps that are installed on a repository",
  ability: "repository:people",
  input: Nothing,
  output: v.object({ installations: v.array(InstallationSummary) }),
  read: ({ app: { db }, repository }) => {
    const { id, ownerId } = repository;
    const ofOwner = isOpenToBots(db, repository) ? installations.listInstallations(db, { ownerId }) : [];
    const covering = ofOwner.filter(({ repositoryIds }) => repositoryIds?.includes(id) ?? true);
    return { installations: covering.map(summariseInstallation) };
  },
});

export const saveInstallation = ownerOperation({
  route: "POST /api/installations",
  summary: "Install an app on an owner's repositories, or change its installation. What is left out stays as it is",
  ability: "owner:manage",
  audit: "installation.saved",
  input: v.object({
    ...APP_FIELDS,
    all_repositories: v.optional(v.pipe(YesOrNo, v.description("Future ones too."))),
    repositories: v.optional(v.pipe(Words, v.maxLength(MOST_CHOSEN_REPOSITORIES))),
    permissions: v.optional(
      v.pipe(PermissionsInput, v.description("Those agreed to, of what the app asks for. At first, all of that.")),
    ),
  }),
  output: v.object({ installation: OwnInstallation }),
  commit: (context, input) => {
    const { app, actor, owner, addToAudit } = context;
    const { db } = app;
    const botApp = visibleApp(db, actor, input.app) ?? refuseUnseenApp(input.app);
    if (!botApp.isPublic && botApp.ownerId !== owner.id) {
      refuse("conflict", `${botApp.name} is private, so only ${botApp.owner} can install it. Make it public first.`);
    }
    const earlier = installations.findInstallation(db, { appId: botApp.id, ownerId: owner.id });
    const permissions = parsePermissions(input.permissions ?? (earlier ?? botApp).permissions);
    requireMayGrant(actor, permissions);
    const repositoryIds = chosenRepositories(context, input, earlier);
    const saved = installing.saveInstallation(app, botApp, owner, { permissions, repositoryIds });
    addToAudit({ permissions: formatPermissions(permissions).join(", "), all_repositories: repositoryIds === null });
    return { installation: summariseOwnInstallations(db, [saved])[0] as OwnInstallation };
  },
});

function chosenRepositories(
  { app: { db }, owner }: OwnerContext,
  { all_repositories: isAll, repositories: names }: { all_repositories?: boolean; repositories?: string[] },
  earlier?: installations.Installation,
): number[] | null {
  if (isAll && names?.length) refuse("invalid", "repositories: name none, if the app is to have all of them.");
  if (isAll) return null;
  if (earlier && !names && (isAll === undefined || earlier.repositoryIds)) return earlier.repositoryIds;
  if (!names?.length) refuse("invalid", "repositories: name at least one, or choose all of them.");
  return names.map((name) => installing.chooseRepository(db, owner, name));
}

export const suspendInstallation = ownerOperation({
  route: "POST /api/installations/suspend",
  summary: "Revoke an installed app's tokens and refuse it new ones, or let it have them again",
  ability: "owner:manage",
  audit: "installation.suspended",
  input: v.object({ ...APP_FIELDS, suspended: v.optional(YesOrNo, true) }),
  output: Nothing,
  commit: (context, { app: name, suspended }) => {
    const installation = requireInstalled(context, name);
    if (!suspended) requireMayGrant(context.actor, installation.permissions);
    installing.setSuspended(context.app, installation, suspended, context.user);
    return {};
  },
});

export const deleteInstallation = ownerOperation({
  route: "POST /api/installations/delete",
  summary: "Uninstall an app. Its tokens stop working, and it leaves the rules' bypass lists",
  ability: "owner:manage",
  audit: "installation.deleted",
  input: v.object(APP_FIELDS),
  output: Nothing,
  commit: (context, { app: name }) => {
    installing.uninstall(context.app.db, requireInstalled(context, name));
    return {};
  },
});

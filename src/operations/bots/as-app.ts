// What an app does for itself: with a JWT that it has signed, or with an installation's token.
import * as v from "valibot";
import { findAccount } from "../../accounts/accounts.ts";
import { appById, type BotApp } from "../../accounts/apps/apps.ts";
import * as tokens from "../../accounts/apps/installation-tokens.ts";
import * as installations from "../../accounts/apps/installations.ts";
import { formatPermissions, parsePermissions, permissionsBeyond } from "../../accounts/apps/permissions.ts";
import { Positive, Words, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import { allOf, quote } from "../../common/words.ts";
import { isOpenToBots } from "../../forge/access.ts";
import { setSuspended, uninstall } from "../../forge/installing.ts";
import { pageInReach } from "../../forge/readable.ts";
import { findRepository, type Repository, repositoriesById } from "../../forge/repositories.ts";
import type { Db } from "../../store/database.ts";
import { Moment, Name, Nothing, omittable, PAGE_FIELDS, PAGE_INFO, PathId, Time } from "../fields.ts";
import { type BotContext, botOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";
import {
  InstallationSummary,
  MOST_CHOSEN_REPOSITORIES,
  OneApp,
  Permissions,
  PermissionsInput,
  summariseApp,
  summariseInstallation,
} from "./shapes.ts";

type Installation = installations.Installation;

const OneInstallation = v.object({ installation: InstallationSummary });

function requireInstallation({ app, credential }: BotContext<"jwt">, id: number): Installation {
  const found = installations.findInstallation(app.db, { id: id || 0, appId: credential.appId });
  return found ?? refuse("not_found", "The app has no such installation.");
}

function covers(
  db: Db,
  { ownerId, repositoryIds }: Installation,
  repository: Repository | undefined,
): repository is Repository {
  if (repository?.ownerId !== ownerId || repositoryIds?.includes(repository.id) === false) return false;
  return isOpenToBots(db, repository);
}

export const showOwnApp = botOperation({
  route: "GET /api/app",
  summary: "Say which app is calling",
  credential: "jwt",
  input: Nothing,
  output: v.object({ ...OneApp.entries, installations: v.number() }),
  read: ({ app: { db }, credential: { appId } }) => ({
    app: summariseApp(appById(db, appId) as BotApp),
    installations: installations.pageOfInstallations(db, { appId }, { limit: 1, page: 1 }).total ?? 0,
  }),
});

export const listOwnInstallations = botOperation({
  route: "GET /api/app/installations",
  summary: "List the calling app's installations",
  credential: "jwt",
  input: v.object({ since: omittable(Moment), ...PAGE_FIELDS }),
  output: v.object({ installations: v.array(InstallationSummary), ...PAGE_INFO }),
  read: ({ app, credential: { appId } }, { since, ...request }) => {
    const { rows, ...info } = installations.pageOfInstallations(app.db, { appId, since }, request);
    return { installations: rows.map(summariseInstallation), ...info };
  },
});

export const showOwnInstallation = botOperation({
  route: "GET /api/app/installations/show",
  summary: "Read one of the calling app's installations",
  credential: "jwt",
  input: v.object({ installation: PathId }),
  output: OneInstallation,
  read: (context, { installation }) => ({
    installation: summariseInstallation(requireInstallation(context, installation)),
  }),
});

export const findOwnInstallation = botOperation({
  route: "GET /api/app/installations/find",
  summary: "Find the calling app's installation on an owner, or on one repository",
  credential: "jwt",
  input: v.object({ owner: Name, repo: omittable(Name) }),
  output: OneInstallation,
  read: ({ app: { db }, credential: { appId } }, { owner, repo }) => {
    const repository = repo ? findRepository(db, owner, repo) : undefined;
    const ownerId = repository?.ownerId ?? findAccount(db, owner)?.id ?? 0;
    const found = installations.findInstallation(db, { appId, ownerId });
    if (found && (!repo || covers(db, found, repository))) return { installation: summariseInstallation(found) };
    return refuse("not_found", `Not Found. The app is not installed on ${repo ? `${owner}/${repo}` : owner}.`);
  },
});

export const createInstallationToken = botOperation({
  route: "POST /api/app/tokens",
  summary: "Make a token that lasts an hour, with all that an installation has or with less",
  credential: "jwt",
  audit: "installation_token.created",
  input: v.object({
    installation: PathId,
    repositories: v.optional(v.pipe(Words, v.maxLength(MOST_CHOSEN_REPOSITORIES)), []),
    repository_ids: v.optional(v.pipe(v.array(Positive), v.maxLength(MOST_CHOSEN_REPOSITORIES)), []),
    permissions: v.optional(PermissionsInput, {}),
  }),
  output: v.object({
    token: v.string(),
    expires_at: Time,
    permissions: Permissions,
    all_repositories: v.boolean(),
    repositories: v.pipe(v.array(v.string()), v.description("Those that were asked for.")),
    ...recordField<Repository[]>(),
  }),
  commit: (context, input) => {
    const { app, credential, addToAudit } = context;
    const installation = requireInstallation(context, input.installation);
    const inactive = installations.whyInactive(installation);
    if (inactive) refuse("forbidden", inactive);

    const isNarrowed = Object.keys(input.permissions).length > 0;
    const permissions = isNarrowed ? parsePermissions(input.permissions) : installation.permissions;
    const lacking = formatPermissions(permissionsBeyond(permissions, installation.permissions));
    if (lacking.length > 0) {
      refuse("invalid", `The permissions requested are not granted to this installation: ${allOf(lacking)}.`);
    }
    const chosen = askedRepositories(app.db, installation, input.repositories, input.repository_ids);
    const repositoryIds = chosen.length > 0 ? chosen.map(({ id }) => id) : installation.repositoryIds;
    const made = tokens.createInstallationToken(app, installation, credential.keyId, { permissions, repositoryIds });
    addToAudit({ owner: installation.owner, permissions: formatPermissions(permissions).join(", ") });
    return {
      token: made.token,
      expires_at: isoTime(made.expiresAt),
      permissions,
      all_repositories: repositoryIds === null,
      repositories: chosen.map(({ fullName }) => fullName),
      [RECORD]: chosen,
    };
  },
});

function askedRepositories(db: Db, installation: Installation, names: string[], ids: number[]): Repository[] {
  const byId = repositoriesById(db, ids);
  const requireCovered = (written: string | number, found: Repository | undefined): Repository => {
    if (covers(db, installation, found)) return found;
    const fault =
      "There is at least one repository that does not exist or is not accessible to the parent installation";
    return refuse("invalid", `${fault}: ${quote(String(written))}.`);
  };
  const asked = [
    ...names.map((name) => requireCovered(name, findRepository(db, installation.owner, name))),
    ...ids.map((id) => requireCovered(id, byId.get(id))),
  ];
  return [...new Map(asked.map((repository) => [repository.id, repository])).values()];
}

export const suspendOwnInstallation = botOperation({
  route: "POST /api/app/installations/suspend",
  summary: "Suspend one of the calling app's installations, or lift that. It cannot lift the owner's own suspension",
  credential: "jwt",
  audit: "installation.suspended",
  input: v.object({ installation: PathId, suspended: v.optional(YesOrNo, true) }),
  output: Nothing,
  commit: (context, { installation: id, suspended }) => {
    const installation = requireInstallation(context, id);
    context.addToAudit({ owner: installation.owner, app: installation.app.name });
    setSuspended(context.app, installation, suspended);
    return {};
  },
});

export const deleteOwnInstallation = botOperation({
  route: "POST /api/app/installations/delete",
  summary: "Remove one of the calling app's installations",
  credential: "jwt",
  audit: "installation.deleted",
  input: v.object({ installation: PathId }),
  output: Nothing,
  commit: (context, { installation: id }) => {
    const installation = requireInstallation(context, id);
    context.addToAudit({ owner: installation.owner, app: installation.app.name });
    uninstall(context.app.db, installation);
    return {};
  },
});

export const listTokenRepositories = botOperation({
  route: "GET /api/installation/repositories",
  summary: "List the repositories that the calling token works on",
  credential: "installation",
  input: v.object(PAGE_FIELDS),
  output: v.object({
    repositories: v.array(v.string()),
    all_repositories: v.boolean(),
    ...PAGE_INFO,
    ...recordField<Repository[]>(),
  }),
  read: ({ app, actor }, request) => {
    const { rows, ...info } = pageInReach(app.db, actor, request);
    const repositories = rows.map(({ fullName }) => fullName);
    return { repositories, all_repositories: actor.reach.repositoryIds === null, ...info, [RECORD]: rows };
  },
});

export const revokeOwnToken = botOperation({
  route: "POST /api/installation/token/revoke",
  summary: "Revoke the calling token",
  credential: "installation",
  audit: "installation_token.revoked",
  input: Nothing,
  output: Nothing,
  commit: ({ app: { db }, actor, credential: { installationId }, addToAudit }) => {
    addToAudit({ owner: installations.findInstallation(db, { id: installationId })?.owner });
    tokens.revokeInstallationTokens(db, installationId, actor.token.id);
    return {};
  },
});

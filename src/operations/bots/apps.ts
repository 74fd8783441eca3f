// What an app's owner does with it.
import * as v from "valibot";
import { requireAccount } from "../../accounts/accounts.ts";
import { JOB_ACTOR_NAME } from "../../accounts/actor.ts";
import * as apps from "../../accounts/apps/apps.ts";
import { findInstallation, pageOfInstallations } from "../../accounts/apps/installations.ts";
import * as keys from "../../accounts/apps/keys.ts";
import { formatPermissions, parsePermissions } from "../../accounts/apps/permissions.ts";
import { findBot } from "../../accounts/bots.ts";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import { quote } from "../../common/words.ts";
import * as installing from "../../forge/installing.ts";
import { Name, Nothing, PAGE_FIELDS, PAGE_INFO, Time } from "../fields.ts";
import { openOperation, ownerOperation } from "../operation.ts";
import { Description } from "../repositories/repository-shapes.ts";
import { refuseUnseenApp, requireMayGrant, visibleApp } from "./access.ts";
import {
  APP_FIELDS,
  AppSummary,
  InstallationSummary,
  OneApp,
  PermissionsInput,
  summariseApp,
  summariseInstallation,
} from "./shapes.ts";

export const showBot = openOperation({
  route: "GET /api/bots/show",
  summary: "Read what anybody may know of a bot, such as renovate[bot], and its app if the caller may see that",
  input: v.object({ bot: v.string() }),
  output: v.object({
    bot: v.object({ id: v.number(), name: v.string(), created_at: Time }),
    app: v.nullable(AppSummary),
  }),
  read: ({ app, actor }, { bot: written }) => {
    const found = written === JOB_ACTOR_NAME ? { id: 0, name: written, createdAt: 0 } : findBot(app.db, written);
    const { id, name, createdAt } = found ?? refuse("not_found", `There is no bot named ${quote(written)}.`);
    const botApp = visibleApp(app.db, actor, name.replace("[bot]", ""));
    return { bot: { id, name, created_at: isoTime(createdAt) }, app: botApp ? summariseApp(botApp) : null };
  },
});

export const showApp = openOperation({
  route: "GET /api/apps/show",
  summary: "Read a public app, or one of the caller's",
  input: v.object({ app: Name }),
  output: OneApp,
  read: ({ app, actor }, { app: name }) => ({
    app: summariseApp(visibleApp(app.db, actor, name) ?? refuseUnseenApp(name)),
  }),
});

export const listApps = ownerOperation({
  route: "GET /api/apps",
  summary: "List the apps that a user or an organisation owns",
  ability: "owner:read",
  input: v.object({ owner: Name }),
  output: v.object({ apps: v.array(AppSummary) }),
  read: ({ app, owner }) => ({ apps: apps.appsOf(app.db, owner).map(summariseApp) }),
});

export const createApp = ownerOperation({
  route: "POST /api/apps",
  summary: "Create an app. It can do nothing until it has a key and is installed",
  ability: "owner:manage",
  audit: "app.created",
  input: v.object({
    owner: Name,
    name: Name,
    description: v.optional(Description, ""),
    public: v.optional(YesOrNo, false),
    permissions: v.optional(PermissionsInput, {}),
  }),
  output: OneApp,
  commit: ({ app, owner, addToAudit }, { name, description, public: isPublic, ...input }) => {
    const permissions = parsePermissions(input.permissions);
    addToAudit({ permissions: formatPermissions(permissions).join(", ") });
    return { app: summariseApp(apps.createApp(app, owner, name, { description, isPublic, permissions })) };
  },
});

export const updateApp = ownerOperation({
  route: "POST /api/apps/update",
  summary: "Change an app. Its installations lose a permission at once, and gain one only when their owners agree",
  ability: "owner:manage",
  audit: "app.updated",
  input: v.object({
    ...APP_FIELDS,
    description: v.optional(Description),
    public: v.optional(YesOrNo),
    permissions: v.optional(PermissionsInput),
  }),
  output: OneApp,
  commit: ({ app, owner, addToAudit }, input) => {
    const botApp = apps.requireOwnApp(app.db, owner, input.app);
    const { description = botApp.description, public: isPublic = botApp.isPublic === 1 } = input;
    const permissions = parsePermissions(input.permissions ?? botApp.permissions);
    addToAudit({ permissions: formatPermissions(permissions).join(", ") });
    return { app: summariseApp(installing.updateApp(app, botApp, { description, isPublic, permissions })) };
  },
});

export const renameApp = ownerOperation({
  route: "POST /api/apps/rename",
  summary: "Rename an app, and its bot on all that it wrote. Nobody else can take the old name",
  ability: "owner:manage",
  audit: "app.renamed",
  input: v.object({ ...APP_FIELDS, name: Name }),
  output: OneApp,
  commit: ({ app: { db }, owner }, input) => ({
    app: summariseApp(installing.renameApp(db, apps.requireOwnApp(db, owner, input.app), input.name)),
  }),
});

export const deleteApp = ownerOperation({
  route: "POST /api/apps/delete",
  summary: "Delete an app with its keys, installations and tokens. What it wrote stays, and its name stays taken",
  ability: "owner:manage",
  audit: "app.deleted",
  input: v.object(APP_FIELDS),
  output: Nothing,
  commit: ({ app: { db }, owner }, input) => {
    installing.deleteApp(db, apps.requireOwnApp(db, owner, input.app));
    return {};
  },
});

export const listAppKeys = ownerOperation({
  route: "GET /api/apps/keys",
  summary: "List the fingerprints of an app's private keys",
  ability: "owner:read",
  input: v.object(APP_FIELDS),
  output: v.object({
    keys: v.array(
      v.object({ id: v.number(), fingerprint: v.string(), created_at: Time, last_used_at: v.nullable(Time) }),
    ),
  }),
  read: ({ app: { db }, owner }, input) => ({
    keys: keys.listAppKeys(db, apps.requireOwnApp(db, owner, input.app)).map((key) => ({
      id: key.id,
      fingerprint: key.fingerprint,
      created_at: isoTime(key.createdAt),
      last_used_at: isoTime(key.usedAt),
    })),
  }),
});

export const createAppKey = ownerOperation({
  route: "POST /api/apps/keys",
  summary: "Make a private key for an app, which is shown this once. A token needs the scopes that the app asks for",
  ability: "owner:manage",
  audit: "app_key.created",
  input: v.object(APP_FIELDS),
  output: v.object({ id: v.number(), fingerprint: v.string(), private_key: v.string() }),
  prepare: ({ app, owner }, input) => {
    apps.requireOwnApp(app.db, owner, input.app);
    return keys.generateAppKey();
  },
  commit: ({ app, actor, owner, addToAudit }, input, pair) => {
    const botApp = apps.requireOwnApp(app.db, owner, input.app);
    requireMayGrant(actor, botApp.permissions);
    addToAudit({ fingerprint: pair.fingerprint });
    return { id: keys.addAppKey(app, botApp, pair), fingerprint: pair.fingerprint, private_key: pair.privateKey };
  },
});

export const deleteAppKey = ownerOperation({
  route: "POST /api/apps/keys/delete",
  summary: "Delete one of an app's keys, and revoke the tokens that were made with it",
  ability: "owner:manage",
  audit: "app_key.deleted",
  input: v.object({ ...APP_FIELDS, key_id: Positive }),
  output: Nothing,
  commit: ({ app: { db }, owner, addToAudit }, input) => {
    addToAudit({ fingerprint: keys.removeAppKey(db, apps.requireOwnApp(db, owner, input.app), input.key_id) });
    return {};
  },
});

export const listAppInstallations = ownerOperation({
  route: "GET /api/apps/installations",
  summary: "List who has installed one of an owner's apps",
  ability: "owner:read",
  input: v.object({ ...APP_FIELDS, ...PAGE_FIELDS }),
  output: v.object({ installations: v.array(InstallationSummary), ...PAGE_INFO }),
  read: ({ app: { db }, owner }, input) => {
    const { rows, ...info } = pageOfInstallations(db, { appId: apps.requireOwnApp(db, owner, input.app).id }, input);
    return { installations: rows.map(summariseInstallation), ...info };
  },
});

export const removeAppInstallation = ownerOperation({
  route: "POST /api/apps/installations/delete",
  summary: "Withdraw one of an owner's apps from a user or an organisation that has installed it",
  ability: "owner:manage",
  audit: "app.withdrawn",
  input: v.object({ ...APP_FIELDS, from: Name }),
  output: Nothing,
  commit: ({ app: { db }, owner }, input) => {
    const { id: appId, name } = apps.requireOwnApp(db, owner, input.app);
    const installation = findInstallation(db, { appId, ownerId: requireAccount(db, input.from).id });
    installing.uninstall(db, installation ?? refuse("not_found", `${input.from} has not installed ${name}.`));
    return {};
  },
});

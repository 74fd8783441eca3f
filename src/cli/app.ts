import type { Command } from "commander";
import { formatPermissions } from "../accounts/apps/permissions.ts";
import { refuse } from "../common/refusal.ts";
import type { showUser } from "../operations/accounts/account.ts";
import type { createAppKey, listAppKeys } from "../operations/bots/apps.ts";
import type { AppSummary, InstallationSummary, OwnInstallation } from "../operations/bots/shapes.ts";
import type { OutputOf } from "../operations/operation.ts";
import type { ApiClient } from "./api-client.ts";
import { type Action, type Options, serverCommands } from "./client/commands.ts";
import { collectPair } from "./options.ts";
import type { Printed } from "./output.ts";
import { harmless, table } from "./terminal.ts";

type OneApp = { app: AppSummary };

const OWNER = ["--owner <name>", "a user or an organisation (default: you)"] as const;
const ON = ["--on <owner>", "the user or organisation that installs it (default: you)"] as const;
const PERMISSION = "-p, --permission <name=level>";

export function define(program: Command): void {
  const command = serverCommands(program.command("app").description("Make and install apps, which act as bots"));

  command("list", "List an owner's apps", "list --owner acme", list).option(...OWNER);
  command("view <app>", "Show an app, with its keys and installations if it is yours", "view releaser", view);
  command("create <name>", "Create an app", "create releaser --owner acme -p contents=write", create)
    .option(...OWNER)
    .option(PERMISSION, "what it asks for: read or write. Repeat it for each", collectPair)
    .option("-d, --description <text>", "what it is for")
    .option("--public", "let other owners install it");
  command("edit <app>", "Change what is given of an app", "edit releaser -p issues=write -p actions=none", edit)
    .option(PERMISSION, "read, write or none. Repeat it for each", collectPair)
    .option("-d, --description <text>", "what it is for")
    .option("--public <boolean>", "whether other owners can install it");
  command("rename <app> <new-name>", "Rename an app and its bot", "rename releaser shipper", rename);
  command("delete <app>", "Delete an app, with its keys and installations", "delete releaser --yes", remove).option(
    "--yes",
    "confirm it",
  );
  command("create-key <app>", "Make a private key, and print it this once", "create-key releaser > key.pem", createKey);
  command("delete-key <app> <id>", "Delete a key, and revoke its tokens", "delete-key releaser 3", deleteKey);
  command("withdraw <app> <owner>", "Take an app of yours away from an owner", "withdraw releaser other", withdraw);

  command("installed", "List the apps that an owner has installed", "installed --on acme", installed).option(...ON);
  command(
    "install <app> [repositories...]",
    "Install an app, or choose its repositories again",
    "install releaser shop docs --on acme",
    install,
  )
    .option(...ON)
    .option("--all", "on all repositories, future ones too")
    .option(PERMISSION, "agree to this, or with none take it back. Repeat it for each", collectPair);
  command(
    "suspend <app>",
    "Revoke an installed app's tokens, and refuse it new ones",
    "suspend releaser",
    suspending(true),
  ).option(...ON);
  command("unsuspend <app>", "Let it have tokens again", "unsuspend releaser", suspending(false)).option(...ON);
  command("uninstall <app>", "Uninstall an app", "uninstall releaser --on acme", uninstall).option(...ON);
}

async function ownerOf(client: ApiClient, { owner, on }: Options): Promise<string> {
  return String(owner ?? on ?? (await client.get<OutputOf<typeof showUser>>("/api/user")).user.name);
}

/** The fields that name an app to its owner's operations. */
async function addressOf(client: ApiClient, app: string): Promise<{ owner: string; app: string }> {
  return { owner: (await client.get<OneApp>("/api/apps/show", { app })).app.owner, app };
}

function describe(data: OneApp): Printed {
  const { bot, owner, id, client_id, description, permissions } = data.app;
  const rows = [
    ["bot", bot],
    ["owner", `${owner} (${data.app.public ? "public" : "private"})`],
    ["app id", String(id)],
    ["client id", client_id],
    ["asks for", formatPermissions(permissions).join(" ")],
  ];
  return { data, text: table(description ? [...rows, ["description", harmless(description)]] : rows) };
}

function describeInstallation(installation: InstallationSummary & { repositories?: string[] }): string[] {
  const { all_repositories, repositories = ["chosen"], permissions, requested, suspended_by } = installation;
  const more = formatPermissions(requested).join(" ");
  const notes = [...suspended_by.map((party) => `suspended by the ${party}`), ...(more ? [`asks for ${more}`] : [])];
  return [
    all_repositories ? "all" : repositories.join(","),
    formatPermissions(permissions).join(" "),
    notes.join("; "),
  ];
}

const list: Action<ApiClient> = async (client, options) => {
  const data = await client.get<{ apps: AppSummary[] }>("/api/apps", { owner: await ownerOf(client, options) });
  const rows = data.apps.map((app) => [app.name, app.client_id, formatPermissions(app.permissions).join(" ")]);
  return { data, text: table(rows) || "No apps. Make one with: reviewos app create NAME" };
};

const view: Action<ApiClient> = async (client, _options, name) => {
  const shown = await client.get<OneApp>("/api/apps/show", { app: name });
  const address = { owner: shown.app.owner, app: name };
  const own = await client.get<OutputOf<typeof listAppKeys>>("/api/apps/keys", address).catch((error) => {
    if (!["forbidden", "unauthenticated"].includes(error.code)) throw error;
  });
  if (!own) return describe(shown);
  const installations = await client.list<InstallationSummary>("/api/apps/installations", "installations", address);
  const tables = [
    describe(shown).text,
    table(
      own.keys.map(({ id, fingerprint, last_used_at }) => [`key ${id}`, fingerprint, last_used_at ?? "never used"]),
    ),
    table(installations.map((each) => [`on ${each.owner}`, ...describeInstallation(each)])),
  ];
  return { data: { ...shown, ...own, installations }, text: tables.filter(Boolean).join("\n\n") };
};

const create: Action<ApiClient> = async (client, options, name) => {
  const { permission: permissions, description } = options;
  const owner = await ownerOf(client, options);
  return describe(await client.post("/api/apps", { owner, name, description, permissions, public: options.public }));
};

const edit: Action<ApiClient> = async (client, { permission, description, public: isPublic }, name) => {
  const { app } = await client.get<OneApp>("/api/apps/show", { app: name });
  const permissions = permission ? { ...app.permissions, ...permission } : undefined;
  const changes = { description, permissions, public: isPublic };
  return describe(await client.post("/api/apps/update", { owner: app.owner, app: name, ...changes }));
};

const rename: Action<ApiClient> = async (client, _options, app, name) => {
  return describe(await client.post("/api/apps/rename", { ...(await addressOf(client, app)), name }));
};

const remove: Action<ApiClient> = async (client, { yes }, app) => {
  if (!yes) refuse("invalid", `This deletes ${app} for good, and its name cannot be used again. Add --yes to go on.`);
  return { data: await client.post("/api/apps/delete", await addressOf(client, app)), text: `Deleted ${app}.` };
};

const createKey: Action<ApiClient> = async (client, _options, app) => {
  const data = await client.post<OutputOf<typeof createAppKey>>("/api/apps/keys", await addressOf(client, app));
  return { data, text: data.private_key.trim() };
};

const deleteKey: Action<ApiClient> = async (client, _options, app, id) => {
  const data = await client.post("/api/apps/keys/delete", { ...(await addressOf(client, app)), key_id: id });
  return { data, text: `Deleted key ${id} of ${app}.` };
};

const withdraw: Action<ApiClient> = async (client, _options, app, from) => {
  const data = await client.post("/api/apps/installations/delete", { ...(await addressOf(client, app)), from });
  return { data, text: `Withdrew ${app} from ${from}.` };
};

function installationsOf(client: ApiClient, owner: string): Promise<{ installations: OwnInstallation[] }> {
  return client.get("/api/installations", { owner });
}

const installed: Action<ApiClient> = async (client, options) => {
  const data = await installationsOf(client, await ownerOf(client, options));
  const rows = data.installations.map((each) => [each.app, ...describeInstallation(each)]);
  return { data, text: table(rows) || "None. Install one with: reviewos app install APP --all" };
};

const install: Action<ApiClient> = async (client, options, name, ...names) => {
  const owner = await ownerOf(client, options);
  const { app } = await client.get<OneApp>("/api/apps/show", { app: name });
  const earlier = (await installationsOf(client, owner)).installations.find((each) => each.app === app.name);
  const data = await client.post<{ installation: OwnInstallation }>("/api/installations", {
    owner,
    app: name,
    all_repositories: options.all,
    repositories: names.length > 0 ? names : undefined,
    permissions: { ...(earlier ?? app).permissions, ...(options.permission as object) },
  });
  return { data, text: table([[`${app.bot} on ${owner}`, ...describeInstallation(data.installation)]]) };
};

function suspending(suspended: boolean): Action<ApiClient> {
  return async (client, options, app) => {
    const owner = await ownerOf(client, options);
    const data = await client.post("/api/installations/suspend", { owner, app, suspended });
    return { data, text: `${suspended ? "Suspended" : "Lifted the suspension of"} ${app} on ${owner}.` };
  };
}

const uninstall: Action<ApiClient> = async (client, options, app) => {
  const owner = await ownerOf(client, options);
  return {
    data: await client.post("/api/installations/delete", { owner, app }),
    text: `Uninstalled ${app} from ${owner}.`,
  };
};

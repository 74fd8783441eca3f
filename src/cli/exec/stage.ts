// A whole instance in a temporary folder, holding the working tree as its one repository.

import { mkdir, symlink } from "node:fs/promises";
import { basename, join } from "node:path";
import { CACHE_HOME } from "../../../runner/settings.ts";
import { type Account, createAccount } from "../../accounts/accounts.ts";
import { changeRunSettings } from "../../engine/records/run-settings.ts";
import { adoptRefs } from "../../forge/refs.ts";
import { draftRepository, gitDirectory, type Repository } from "../../forge/repositories.ts";
import { BRANCHES } from "../../git/refs.ts";
import { type Snapshot, snapshotInto, type WorkingTree } from "../../git/snapshot.ts";
import { holder } from "../../secrets/holders.ts";
import { setSecret } from "../../secrets/secrets.ts";
import { setVariable } from "../../secrets/variables.ts";
import { type RunningServer, startServer } from "../../server/server.ts";
import { type App, openApp } from "../../store/app.ts";
import { applyChange } from "../../store/changes.ts";
import { makeDataFolder } from "../../store/empty-database.ts";
import { type ExecOptions, pairsOf, secretsOf } from "./options.ts";

export type Stage = { app: App; server: RunningServer; repository: Repository; tree: WorkingTree; snapshot: Snapshot };

// The one runner either can take a job or never will, so there is little point in waiting.
const UNCLAIMED_JOB_HOURS = 2 / 3600;

/** The environment may set these, and means them for another server. */
const FOR_A_REAL_SERVER = ["url", "tls_certificate", "tls_key", "ssh_listen", "s3_url", "smtp_url"] as const;

export async function setStage(folder: string, tree: WorkingTree, options: ExecOptions): Promise<Stage> {
  const secrets = secretsOf(options.secret);
  const variables = pairsOf("--var", options.var);
  const app = await openTemporaryApp(join(folder, "data"), options);
  const server = await startServer(app);

  const { owner, name } = namesOf(tree);
  const created = await applyChange(app, async (preparation) => {
    const { create } = await draftRepository(preparation, createOwner(app, owner), name);
    return () => create({ name, isPrivate: true });
  });
  const snapshot = await snapshotInto(gitDirectory(app, created), tree);
  const defaultBranch = ["main", "master"].find((branch) => snapshot.refs.has(BRANCHES + branch)) ?? tree.branch;
  const otherSystems = ["windows*", process.platform === "darwin" ? "ubuntu*" : "macos*"];
  const level = holder("repository", created.id);
  app.db.transaction(() => {
    adoptRefs(app.db, created.id, snapshot.refs);
    app.db.update("repositories", { id: created.id }, { defaultBranch });
    changeRunSettings(app.db, created.id, { skipped_labels: otherSystems });
    for (const [key, value] of Object.entries(secrets)) setSecret(app, level, key, value);
    for (const [key, value] of Object.entries(variables)) setVariable(app, level, key, value);
  });
  return { app, server, repository: { ...created, defaultBranch }, tree, snapshot };
}

async function openTemporaryApp(folder: string, { actionsHost, actionsOrigin }: ExecOptions): Promise<App> {
  const flags = {
    listen: "127.0.0.1:0",
    actions_host: actionsHost,
    // The working tree is the only repository here, so its owner's other actions can only be on the host.
    actions_host_owners: ["*"],
    actions_origin: actionsOrigin,
    actions_containers: "dockerfiles",
    unclaimed_job_hours: UNCLAIMED_JOB_HOURS,
  };
  makeDataFolder(folder, join(CACHE_HOME, "empty-databases"));
  const app = openApp(folder, flags, { synchronous: "OFF" });
  for (const name of FOR_A_REAL_SERVER) app.settings[name] = undefined;
  if (app.settings.actions_host) await keepActionsBetweenRuns(app);
  return app;
}

/** Under a name that a real server may keep for itself, such as "actions", because it is the origin's. */
function createOwner(app: App, name: string): Account {
  const account = createAccount(app, "local", "user");
  app.db.update("accounts", { id: account.id }, { name });
  return { ...account, name };
}

async function keepActionsBetweenRuns({ folder }: App): Promise<void> {
  const kept = join(CACHE_HOME, "actions");
  await mkdir(kept, { recursive: true });
  await symlink(kept, join(folder, "actions"));
}

/** From the origin's address, so that conditions on `github.repository` hold as they do there. */
function namesOf({ originUrl, root }: WorkingTree): { owner: string; name: string } {
  const [, owner, name] = /^[^/]*[:@].*?[:/]([a-z\d][\w-]{0,38})\/([\w.-]+?)(?:\.git)?\/?$/i.exec(originUrl) ?? [];
  if (owner && name) return { owner, name };
  const folderName = basename(root).replace(/[^\w-]/g, "-");
  return { owner: "local", name: folderName.slice(0, 100) || "repository" };
}

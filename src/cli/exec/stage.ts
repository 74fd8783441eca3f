// A whole instance in a temporary folder, holding the working tree as its one repository.

import { mkdir, symlink } from "node:fs/promises";
import { basename, join } from "node:path";
import { CACHE_HOME } from "../../../runner/settings.ts";
import { createAccount } from "../../accounts/accounts.ts";
import { changeRunSettings } from "../../engine/run-settings.ts";
import { adoptRefs } from "../../forge/refs.ts";
import { createRepository, gitDirectory, type Repository } from "../../forge/repositories.ts";
import { branchOf } from "../../git/refs.ts";
import { type Snapshot, snapshotInto, type WorkingTree } from "../../git/snapshot.ts";
import { holder } from "../../secrets/holders.ts";
import { setSecret } from "../../secrets/secrets.ts";
import { setVariable } from "../../secrets/variables.ts";
import { type RunningServer, startServer } from "../../server/server.ts";
import { type App, openApp } from "../../store/app.ts";
import { type ExecOptions, pairsOf, secretsOf } from "./options.ts";

export type Stage = { app: App; server: RunningServer; repository: Repository; tree: WorkingTree; snapshot: Snapshot };

// The one runner either can take a job or never will, so there is little point in waiting.
const UNCLAIMED_JOB_HOURS = 2 / 3600;

export async function setStage(folder: string, tree: WorkingTree, options: ExecOptions): Promise<Stage> {
  const [secrets, variables] = [secretsOf(options.secret), pairsOf("--var", options.var)];
  const app = openApp(join(folder, "data"), {
    listen: "127.0.0.1:0",
    actions_host: options.actionsHost,
    actions_origin: options.actionsOrigin,
    actions_containers: "dockerfiles",
    unclaimed_job_hours: UNCLAIMED_JOB_HOURS,
  });
  // These may have come from the environment, where they are meant for another server.
  Object.assign(app.settings, {
    url: undefined,
    tls_certificate: undefined,
    tls_key: undefined,
    ssh_listen: undefined,
  });
  // Nothing here outlives the command.
  app.db.script("PRAGMA synchronous = OFF");
  if (app.settings.actions_host) await keepActionsBetweenRuns(app);
  const server = await startServer(app);

  const { owner, name } = namesOf(tree);
  const created = await createRepository(app, createAccount(app, owner, "user"), { name, isPrivate: true });
  const snapshot = await snapshotInto(gitDirectory(app, created), tree);
  const branches = [...snapshot.refs.keys()].map(branchOf);
  const defaultBranch = ["main", "master"].find((branch) => branches.includes(branch)) ?? tree.branch;

  app.db.transaction(() => {
    adoptRefs(app.db, created.id, snapshot.refs);
    app.db.update("repositories", { id: created.id }, { defaultBranch });
    changeRunSettings(app.db, created.id, {
      skipped_labels: ["windows*", process.platform === "darwin" ? "ubuntu*" : "macos*"],
    });
    for (const [key, value] of Object.entries(secrets)) setSecret(app, holder("repository", created.id), key, value);
    for (const [key, value] of Object.entries(variables))
      setVariable(app, holder("repository", created.id), key, value);
  });
  return { app, server, repository: { ...created, defaultBranch }, tree, snapshot };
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
  return {
    owner: "local",
    name:
      basename(root)
        .replace(/[^\w-]/g, "-")
        .slice(0, 100) || "repository",
  };
}

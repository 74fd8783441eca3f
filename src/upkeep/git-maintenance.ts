// Git is told never to repack during a push, so that is done here, between them.
import { logFault } from "../common/log.ts";
import { allRepositories, gitDirectory } from "../forge/repositories.ts";
import { git } from "../git/spawn.ts";
import { DURABLE } from "../git/update-refs.ts";
import type { App } from "../store/app.ts";
import { unlessBackingUp } from "../store/folder-lock.ts";

export async function maintainRepositories(app: App, stopping?: AbortSignal): Promise<void> {
  const { run_retention_days: days } = app.settings;
  const config = {
    ...DURABLE,
    "gc.auto": "1000",
    "gc.autoPackLimit": "20",
    "gc.autoDetach": "false",
    "gc.cruftPacks": "true",
    // A run can be repeated for as long as it is kept, even if its commit has been forced away.
    "gc.pruneExpire": days > 0 ? `${days}.days.ago` : "never",
    "pack.threads": "1",
  };
  const pushes = app.repackedPushes;
  for (const repository of allRepositories(app.db)) {
    if (stopping?.aborted || (pushes.get(repository.id) ?? null) === repository.pushedAt) continue;
    await unlessBackingUp(app.folder, async () => {
      pushes.set(repository.id, repository.pushedAt);
      await git(gitDirectory(app, repository), ["gc", "--auto", "--quiet"], { config, signal: stopping });
    }).catch((error) => {
      if (!stopping?.aborted) logFault(`repacking ${repository.fullName}`, error);
    });
  }
}

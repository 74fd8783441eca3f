// What a `uses:` means for a run. The server fetches actions, so that runners need no route to the actions host.
import { Lanes } from "../common/lanes.ts";
import { requireRepository } from "../forge/repositories.ts";
import { streamArchive } from "../git/trees.ts";
import type { ActionRequest } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { mirrorFor, type Resolution, recordUse, resolveInMirror } from "./mirrors.ts";
import { requireAllowed } from "./policy.ts";

/** The job that is asking. */
type Asker = { runId: number; repositoryId: number };

export type RunAction = { repository: string; ref: string; sha: string };

const resolving = new Lanes();

/** The first answer stands for every later job and attempt of the run. The policy is asked every time. */
export function resolveAction(app: App, { runId, repositoryId }: Asker, request: ActionRequest): Promise<Resolution> {
  const mirror = mirrorFor(app, request);
  requireAllowed(app, requireRepository(app.db, repositoryId), request);
  const key = { runId, repository: mirror.name, ref: request.ref };
  return resolving.run(`${runId} ${mirror.directory} ${request.ref}`, async () => {
    const sql = "SELECT sha FROM run_actions WHERE runId = $runId AND repository = $repository AND ref = $ref";
    const [recorded] = app.db.column<string>(sql, key);
    const resolution = await resolveInMirror(app, mirror, recorded ?? request.ref);
    if (!recorded) {
      app.db.transaction(() => {
        app.db.insert("run_actions", { ...key, sha: resolution.sha });
        recordUse(app, mirror);
      });
    }
    return resolution;
  });
}

/** The action's files as a tar. */
export async function archiveAction(app: App, asker: Asker, request: ActionRequest): Promise<ReadableStream> {
  const { sha } = await resolveAction(app, asker, request);
  return streamArchive(mirrorFor(app, request).directory, sha, "tar");
}

export function actionsOfRun(db: Db, runId: number): RunAction[] {
  return db.all("SELECT repository, ref, sha FROM run_actions WHERE runId = $runId ORDER BY repository, ref", {
    runId,
  });
}

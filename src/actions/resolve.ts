// What a `uses:` means for a run. The server fetches actions, so that runners need no route to the actions host.
import { Lanes } from "../common/lanes.ts";
import { refuse } from "../common/refusal.ts";
import { repositoryById } from "../forge/repositories.ts";
import { streamArchive } from "../git/trees.ts";
import type { ActionReply, ActionRequest } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { type ActionUser, requireAction, requireLocal, resolveLocal } from "./local.ts";
import { type ActionSource, locateAction } from "./locate.ts";
import { type Resolution, recordUse, resolveInMirror } from "./mirrors.ts";
import { requireAllowed } from "./policy.ts";
import { commitHeld } from "./upstream.ts";

/** The run that is asking. */
export type Asker = ActionUser & { runId: number };

export type RunAction = { repository: string; ref: string; sha: string };

type Recorded = { sha: string; sourceId: number | null };
type Resolved = Resolution & { source: ActionSource };

const resolving = new Lanes();

export async function resolveAction(app: App, asker: Asker, request: ActionRequest): Promise<ActionReply> {
  const { source, sha, warning } = await resolve(app, asker, request);
  if (source.kind === "local") return { sha, local_owner: source.repository.owner };
  return { sha, warning: [source.note, warning].filter(Boolean).join("; ") || undefined };
}

/** The action's files as a tar. */
export async function archiveAction(app: App, asker: Asker, request: ActionRequest): Promise<ReadableStream> {
  const { source, sha } = await resolve(app, asker, request);
  return streamArchive(source.directory, sha, "tar");
}

export function actionsOfRun(db: Db, runId: number): RunAction[] {
  return db.all("SELECT repository, ref, sha FROM run_actions WHERE runId = $runId ORDER BY repository, ref", {
    runId,
  });
}

/** The first answer stands for every later job and attempt of the run. Policy and access are asked every time. */
async function resolve(app: App, asker: Asker, request: ActionRequest): Promise<Resolved> {
  const { runId } = asker;
  const { ref } = request;
  const recordOf = (repository: string): Recorded | undefined => {
    const sql =
      "SELECT sha, sourceId FROM run_actions WHERE runId = $runId AND repository = $repository AND ref = $ref";
    return app.db.get(sql, { runId, repository, ref });
  };

  requireAllowed(app, asker.repository, request);
  const source = await locateAction(app, { ...asker, hasUsed: (name) => recordOf(name) !== undefined }, request);
  return resolving.run(`${runId} ${source.directory} ${ref}`, async () => {
    const recorded = recordOf(source.name);
    const resolved = await (recorded ? resolveAgain(app, asker, source, recorded) : resolveFirst(app, source, ref));
    if (resolved.source.kind === "local") await requireAction(asker, resolved.source, resolved.sha, request.path);
    if (!recorded) record(app, runId, ref, resolved);
    return resolved;
  });
}

/** The one place in which a ref becomes a commit. */
async function resolveFirst(app: App, source: ActionSource, ref: string): Promise<Resolved> {
  if (source.kind === "local") return { source, sha: await resolveLocal(source, ref) };
  return { source, ...(await resolveInMirror(app, source, ref)) };
}

async function resolveAgain(app: App, asker: Asker, named: ActionSource, recorded: Recorded): Promise<Resolved> {
  const { sha, sourceId } = recorded;
  if (named.kind === "mirror") return { source: named, ...(await resolveInMirror(app, named, sha)) };
  // It may have been renamed, and its name given to another.
  const original = repositoryById(app.db, sourceId ?? 0);
  const source = original ? requireLocal(app, asker, original.fullName) : named;
  if (await commitHeld(source.directory, sha)) return { source, sha };
  return refuse("gone", `${named.name} no longer has the commit ${sha}, which this run used. Start a new run.`);
}

function record(app: App, runId: number, ref: string, { source, sha }: Resolved): void {
  app.db.transaction(() => {
    const sourceId = source.kind === "local" ? source.repository.id : null;
    app.db.insert("run_actions", { runId, repository: source.name, ref, sha, sourceId });
    if (source.kind === "mirror") recordUse(app, source);
  });
}

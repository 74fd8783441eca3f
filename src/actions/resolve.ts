// What a `uses:` means for a run. The server fetches actions, so that runners need no route to the actions host.
import { KeyedMutex } from "../common/keyed-mutex.ts";
import { refuse } from "../common/refusal.ts";
import { repositoryById } from "../forge/repositories.ts";
import { streamArchive } from "../git/trees.ts";
import type { ActionReply, ActionRequest } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { lockKey, type Pin } from "../workflow/action-lock.ts";
import { commitOfPin, commitOfRef } from "./choose-commit.ts";
import { type ActionUser, requireAction, requireLocal } from "./local.ts";
import { type ActionSource, locateAction } from "./locate.ts";
import { type Locks, pinFor } from "./locked.ts";
import { type Resolution, recordUse, resolveInMirror } from "./mirrors.ts";
import { requireAllowed } from "./policy.ts";
import { commitHeld } from "./upstream.ts";

export type RequestingRun = ActionUser & { runId: number; locks: Locks };

export type RunAction = { repository: string; ref: string; sha: string };

type Recorded = { sha: string; sourceId: number | null; remark: string | null };
type Resolved = Resolution & { source: ActionSource };

const resolving = new KeyedMutex();

export async function resolveAction(app: App, run: RequestingRun, request: ActionRequest): Promise<ActionReply> {
  const { source, sha, warning } = await resolveForRun(app, run, request);
  if (source.kind === "local") return { sha, local_owner: source.repository.owner };
  return { sha, warning: [source.note, warning].filter(Boolean).join("; ") || undefined };
}

/** The action's files as a tar. */
export async function archiveAction(app: App, run: RequestingRun, request: ActionRequest): Promise<ReadableStream> {
  const { source, sha } = await resolveForRun(app, run, request);
  return streamArchive(source.directory, sha, "tar");
}

export function actionsOfRun(db: Db, runId: number): RunAction[] {
  return db.all("SELECT repository, ref, sha FROM run_actions WHERE runId = $runId ORDER BY repository, ref", {
    runId,
  });
}

/** The first answer stands for every later job and attempt of the run. Policy and access are asked every time. */
export async function resolveForRun(app: App, run: RequestingRun, request: ActionRequest): Promise<Resolved> {
  const { runId } = run;
  const recordOf = (repository: string, ref = request.ref): Recorded | undefined => {
    const sql =
      "SELECT sha, sourceId, remark FROM run_actions WHERE runId = $runId AND repository = $repository AND ref = $ref";
    return app.db.get(sql, { runId, repository, ref });
  };

  requireAllowed(app, run.repository, request);
  const source = await locateAction(app, { ...run, hasUsed: (name) => recordOf(name) !== undefined }, request);
  const pin = pinFor(run.locks, request);
  return resolving.run(`${runId} ${source.directory} ${request.ref}`, async () => {
    // Two of a run's workflows may lock one ref to different commits.
    const isTaken = pin && (recordOf(source.name, request.ref)?.sha ?? pin.sha) !== pin.sha;
    const ref = isTaken ? pin.sha : request.ref;
    const recorded = recordOf(source.name, ref);
    const resolved = recorded
      ? await resolveAgain(app, run, source, recorded)
      : { source, ...(await resolveFirst(app, run, source, request, pin)) };
    if (resolved.source.kind === "local") await requireAction(run, resolved.source, resolved.sha, request.path);
    if (!recorded) record(app, runId, ref, resolved);
    return { ...resolved, warning: resolved.warning ?? recorded?.remark ?? undefined };
  });
}

function resolveFirst(
  app: App,
  run: RequestingRun,
  source: ActionSource,
  request: ActionRequest,
  pin?: Pin,
): Promise<Resolution> {
  const { repository, ref } = request;
  return pin ? commitOfPin(app, source, lockKey(repository, ref), pin) : commitOfRef(app, run, source, ref);
}

async function resolveAgain(app: App, run: RequestingRun, named: ActionSource, recorded: Recorded): Promise<Resolved> {
  const { sha, sourceId } = recorded;
  if (named.kind === "mirror") return { source: named, ...(await resolveInMirror(app, named, sha)) };
  // It may have been renamed, and its name given to another.
  const original = repositoryById(app.db, sourceId ?? 0);
  const source = original ? requireLocal(app, run, original.fullName) : named;
  if (await commitHeld(source.directory, sha)) return { source, sha };
  return refuse("gone", `${named.name} no longer has the commit ${sha}, which this run used. Start a new run.`);
}

function record(app: App, runId: number, ref: string, { source, sha, warning }: Resolved): void {
  app.db.transaction(() => {
    const sourceId = source.kind === "local" ? source.repository.id : null;
    app.db.insert("run_actions", { runId, repository: source.name, ref, sha, sourceId, remark: warning });
    if (source.kind === "mirror") recordUse(app, source);
  });
}

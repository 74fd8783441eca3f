// Joining and leaving a merge queue.

import { refuse } from "../../common/refusal.ts";
import type { PreparedChange } from "../../store/changes.ts";
import { removeAutoMerge } from "../auto-merge/records.ts";
import { type ChangeContext, lockRepository, type PrepareContext } from "../change-context.ts";
import { recordFact } from "../issues/activity.ts";
import type { EjectionCause } from "../issues/facts.ts";
import { protectionOf } from "../protection.ts";
import { catchUpWithBase } from "../pulls/comparison.ts";
import { chooseMethod } from "../pulls/merge-methods.ts";
import { type MergeRequest, requireMergeable } from "../pulls/merging.ts";
import type { MergeMethod, Pull } from "../pulls/pulls.ts";
import { type Entry, latestEntry } from "./entries.ts";

export async function prepareEnqueuing(
  context: PrepareContext,
  stale: Pull,
  { method: asked, ...seen }: MergeRequest,
): Promise<PreparedChange<Entry>> {
  const { app, repository } = context;
  requireMayJoinQueue(context, stale);
  const method = chooseMethod(repository, asked);
  await lockRepository(context);
  const pull = await catchUpWithBase(app, repository, stale);
  const { number, baseBranch: branch } = pull;
  const protection = protectionOf(app.db, repository.id, branch);
  requireMergeable(context, pull, protection, { sha: seen.sha, base: seen.base ?? stale.baseBranch });
  if (!protection?.usesQueue) {
    refuse("conflict", `${branch} has no merge queue. Merge #${number} directly, or turn one on in the settings.`);
  }
  requireMayJoinQueue(context, pull);
  return () => enqueue(context, pull, method);
}

export function requireMayJoinQueue({ app, sender }: ChangeContext, { id, number }: Pull): void {
  if (sender.isJob) refuse("forbidden", "What a job's token does starts no runs, so the entry could not be tested.");
  if (latestEntry(app.db, id)?.state === "testing") refuse("conflict", `#${number} is already in the queue.`);
}

export function enqueue(context: ChangeContext, pull: Pull, method: MergeMethod): Entry {
  const { app, repository, sender } = context;
  const { id: issueId, baseBranch: branch, headSha } = pull;
  const added = {
    addedById: sender.id,
    addedBy: sender.name,
    addedAt: app.now(),
    lacksWorkflows: sender.lacksWorkflows ?? false,
  };
  app.db.insert("merge_queue_entries", { repositoryId: repository.id, issueId, branch, headSha, method, ...added });
  // Or it would be added again after every ejection.
  removeAutoMerge(app.db, issueId);
  recordFact(context, pull, { kind: "enqueued" });
  return latestEntry(app.db, issueId) as Entry;
}

/** For a caller who holds the repository's lock, so that the entry is not landing at this moment. */
export function dequeue(context: ChangeContext, pull: Pull): void {
  const entry = latestEntry(context.app.db, pull.id);
  if (entry?.state !== "testing") refuse("conflict", `#${pull.number} is not in the merge queue.`);
  eject(context, entry, `${context.sender.name} removed it.`, "removal");
}

export function eject(context: ChangeContext, entry: Entry, reason: string, cause?: EjectionCause): void {
  const { app, repository } = context;
  app.db.transaction(() => {
    finishEntry(context, entry, "ejected", reason);
    if (entry.sha) app.outbox.emit(repository.id, "queue.commit_dropped", { sha: entry.sha });
    recordFact(context, { id: entry.issueId }, { kind: "ejected", reason, cause });
  });
}

export function finishEntry({ app }: ChangeContext, { id }: Entry, state: Entry["state"], reason: string | null): void {
  app.db.update("merge_queue_entries", { id }, { state, reason, deadline: null, finishedAt: app.now() });
}

// Joining and leaving a merge queue.

import { refuse } from "../../common/refusal.ts";
import type { PreparedChange } from "../../store/changes.ts";
import { type ChangeContext, lockRepository, type PrepareContext } from "../change-context.ts";
import { recordFact } from "../issues/activity.ts";
import { protectionOf } from "../protection.ts";
import { type MergeRequest, requireMergeable } from "../pulls/merging.ts";
import type { Pull } from "../pulls/pulls.ts";
import { type Entry, latestEntry } from "./entries.ts";

export async function prepareEnqueuing(
  context: PrepareContext,
  stale: Pull,
  { method, ...seen }: MergeRequest,
): Promise<PreparedChange<Entry>> {
  const { app, repository, sender } = context;
  if (sender.isJob) refuse("forbidden", "What a job's token does starts no runs, so the entry could not be tested.");
  await lockRepository(context);
  const pull = await requireMergeable(context, stale, seen);
  const { id: issueId, number, baseBranch: branch, headSha } = pull;
  if (!protectionOf(app.db, repository.id, branch)?.usesQueue) {
    refuse("conflict", `${branch} has no merge queue. Merge #${number} directly, or turn one on in the settings.`);
  }
  if (latestEntry(app.db, issueId)?.state === "testing") refuse("conflict", `#${number} is already in the queue.`);

  return () => {
    const added = { addedById: sender.id, addedBy: sender.name, addedAt: app.now() };
    app.db.insert("merge_queue_entries", { repositoryId: repository.id, issueId, branch, headSha, method, ...added });
    recordFact(context, pull, { kind: "enqueued" });
    return latestEntry(app.db, issueId) as Entry;
  };
}

/** For a caller who holds the repository's lock, so that the entry is not landing at this moment. */
export function dequeue(context: ChangeContext, pull: Pull): void {
  const entry = latestEntry(context.app.db, pull.id);
  if (entry?.state !== "testing") refuse("conflict", `#${pull.number} is not in the merge queue.`);
  eject(context, entry, `${context.sender.name} removed it.`);
}

export function eject(context: ChangeContext, entry: Entry, reason: string): void {
  const { app, repository } = context;
  app.db.transaction(() => {
    finishEntry(context, entry, "ejected", reason);
    if (entry.sha) app.outbox.emit(repository.id, "queue.commit_dropped", { sha: entry.sha });
    recordFact(context, { id: entry.issueId }, { kind: "ejected", reason });
  });
}

export function finishEntry({ app }: ChangeContext, { id }: Entry, state: Entry["state"], reason: string | null): void {
  app.db.update("merge_queue_entries", { id }, { state, reason, deadline: null, finishedAt: app.now() });
}

// Joining and leaving a merge queue.
import { refuse } from "../../common/refusal.ts";
import { announceChange } from "../issues/activity.ts";
import { addNote, type ChangeContext } from "../issues/issues.ts";
import { protectionOf } from "../protection.ts";
import { type MergeRequest, requireMergeable } from "../pulls/merging.ts";
import { inTurn, type Pull, pullOf } from "../pulls/pulls.ts";
import { type Entry, latestEntry } from "./entries.ts";

export function enqueue(context: ChangeContext, stale: Pull, { method, ...seen }: MergeRequest): Promise<void> {
  const { app, repository, sender } = context;
  return inTurn(app, repository, async () => {
    if (sender.isJob) refuse("forbidden", "What a job's token does starts no runs, so the entry could not be tested.");
    const pull = await requireMergeable(context, stale, seen);
    const { id: issueId, number, baseBranch: branch, headSha } = pull;
    if (!protectionOf(app.db, repository.id, branch)?.usesQueue) {
      refuse("conflict", `${branch} has no merge queue. Merge #${number} directly, or turn one on in the settings.`);
    }
    if (latestEntry(app.db, issueId)?.state === "testing") refuse("conflict", `#${number} is already in the queue.`);

    app.db.transaction(() => {
      const added = { addedById: sender.id, addedBy: sender.name, addedAt: app.now() };
      app.db.insert("merge_queue_entries", { repositoryId: repository.id, issueId, branch, headSha, method, ...added });
      addNote(context, pull, "added this to the merge queue");
      announceChange(context, pull, "enqueued");
    });
  });
}

export function dequeue(context: ChangeContext, pull: Pull): Promise<void> {
  return inTurn(context.app, context.repository, async () => {
    const entry = latestEntry(context.app.db, pull.id);
    if (entry?.state !== "testing") refuse("conflict", `#${pull.number} is not in the merge queue.`);
    eject(context, entry, `${context.sender.name} removed it.`);
  });
}

export function eject(context: ChangeContext, entry: Entry, reason: string): void {
  const { app, repository } = context;
  app.db.transaction(() => {
    finishEntry(context, entry, "ejected", reason);
    if (entry.sha) app.outbox.emit(repository.id, "queue.commit_dropped", { sha: entry.sha });
    const pull = pullOf(app.db, { id: entry.issueId });
    addNote({ ...context, sender: { id: 0, name: "The merge queue", isJob: false } }, pull, `ejected this. ${reason}`);
    announceChange(context, pull, "dequeued", { reason });
  });
}

export function finishEntry({ app }: ChangeContext, { id }: Entry, state: Entry["state"], reason: string | null): void {
  app.db.update("merge_queue_entries", { id }, { state, reason, deadline: null, finishedAt: app.now() });
}

// A person turns auto-merge on or off.

import { refuse } from "../../common/refusal.ts";
import type { PreparedChange } from "../../store/changes.ts";
import { type ChangeContext, lockRepository, type PrepareContext } from "../change-context.ts";
import { recordFact } from "../issues/activity.ts";
import { protectionOf } from "../protection.ts";
import { catchUpWithBase } from "../pulls/comparison.ts";
import { chooseMethod } from "../pulls/merge-methods.ts";
import { type MergeRequest, requireAsSeen } from "../pulls/merging.ts";
import { requireOpen } from "../pulls/proposing.ts";
import { type Pull, pullOf } from "../pulls/pulls.ts";
import { requireMayJoinQueue } from "../queue/membership.ts";
import { removeAutoMerge } from "./records.ts";

/** Asking again replaces the method, the message and the person in whose name it merges. */
export async function prepareAutoMerge(
  context: PrepareContext,
  stale: Pull,
  { method: asked, message, ...seen }: MergeRequest,
): Promise<PreparedChange> {
  const { app, repository, sender } = context;
  const method = chooseMethod(repository, asked);
  await lockRepository(context);
  await catchUpWithBase(app, repository, stale);

  return () => {
    const pull = requireOpen(pullOf(app.db, stale));
    if (pull.isDraft) refuse("conflict", `#${pull.number} is a draft. Mark it ready for review first.`);
    requireAsSeen(app.db, pull, { sha: seen.sha, base: seen.base ?? stale.baseBranch });
    if (protectionOf(app.db, repository.id, pull.baseBranch)?.usesQueue) {
      requireMayJoinQueue(context, pull);
      if (message) refuse("invalid", "message: the merge queue writes its own. Leave it out.");
    }
    removeAutoMerge(app.db, pull.id);
    const row = {
      userId: sender.isJob ? null : sender.id,
      method,
      message,
      enabledAt: app.now(),
      lacksWorkflows: sender.lacksWorkflows ?? false,
    };
    app.db.insert("auto_merges", { issueId: pull.id, repositoryId: repository.id, ...row });
    recordFact(context, pull, { kind: "auto_merge_enabled", method });
  };
}

/** For a caller who holds the repository's lock, so that it is not merging at this moment. */
export function disableAutoMerge(context: ChangeContext, pull: Pull): void {
  if (!removeAutoMerge(context.app.db, requireOpen(pull).id)) {
    refuse("conflict", `Auto-merge is not on for #${pull.number}.`);
  }
  recordFact(context, pull, { kind: "auto_merge_disabled" });
}

import type { ChangeContext } from "../change-context.ts";
import { recordFact } from "../issues/activity.ts";
import type { Issue } from "../issues/issues.ts";
import { pullOf } from "../pulls/pulls.ts";
import { enablerOf, removeAutoMerge } from "./records.ts";

/** Turns it off, if it is on, because what was agreed to has changed. It belongs in that change's transaction. */
export function cancelAutoMerge(context: ChangeContext, pull: Pick<Issue, "id">, reason: string): void {
  const { db } = context.app;
  const { autoMerge } = pullOf(db, pull);
  if (!autoMerge) return;
  db.transaction(() => {
    removeAutoMerge(db, pull.id);
    recordFact(context, pull, { kind: "auto_merge_cancelled", reason, enablerId: enablerOf(autoMerge).id });
  });
}

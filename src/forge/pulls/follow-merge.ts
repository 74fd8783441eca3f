// What comes after a merge, however it was made: those stacked on it move down, and its branch may go.
import { Refusal } from "../../common/refusal.ts";
import type { App } from "../../store/app.ts";
import { applyChange } from "../../store/changes.ts";
import type { Event } from "../../store/outbox.ts";
import { withRepositoryLock } from "../change-context.ts";
import { repositoryById } from "../repositories.ts";
import { prepareHeadDeletion } from "./head-branch.ts";
import { pullOf } from "./pulls.ts";
import { retargetDependants } from "./stacks.ts";

export async function followMerge(
  app: App,
  { repositoryId, issueId, sender, fact }: Event<"issue.activity">,
): Promise<void> {
  const repository = fact.kind === "merged" ? repositoryById(app.db, repositoryId) : undefined;
  if (!repository) return;
  const context = { app, repository, sender };
  const pull = pullOf(app.db, { id: issueId });
  await withRepositoryLock(app, repository, () => retargetDependants(context, pull));
  if (!repository.deletesMergedBranches || repository.isMirror) return;
  try {
    await applyChange(app, (preparation) => prepareHeadDeletion({ ...context, ...preparation }, pull));
  } catch (error) {
    // A branch that is still of use stays.
    if (!(error instanceof Refusal)) throw error;
  }
}

// In a locked conversation, only those who can write may say or change anything.
import { isBotName } from "../../accounts/bots.ts";
import { refuse } from "../../common/refusal.ts";
import { writersAmong } from "../access.ts";
import type { ChangeContext } from "../change-context.ts";
import { recordFact } from "./activity.ts";
import { type Issue, issueById, type LockReason } from "./issues.ts";

export function lockIssue(context: ChangeContext, { id, isLocked }: Issue, reason: LockReason | null): void {
  context.app.db.update("issues", { id }, { isLocked: true, lockReason: reason });
  if (!isLocked) recordFact(context, { id }, { kind: "locked", reason });
}

export function unlockIssue(context: ChangeContext, { id, isLocked }: Issue): void {
  context.app.db.update("issues", { id }, { isLocked: false, lockReason: null });
  if (isLocked) recordFact(context, { id }, { kind: "unlocked" });
}

export function isLockedOut({ app, repository, sender }: ChangeContext, { isLocked }: Issue): boolean {
  return isLocked === 1 && !isBotName(sender.name) && !writersAmong(app.db, repository, [sender.id]).has(sender.id);
}

/** It reads the issue again, since it may have been locked while the change was being prepared. */
export function requireUnlocked(context: ChangeContext, { id }: Pick<Issue, "id">): void {
  const issue = issueById(context.app.db, id);
  if (!isLockedOut(context, issue)) return;
  refuse(
    "forbidden",
    `#${issue.number} is locked. Only those who can write to ${context.repository.fullName} can take part.`,
  );
}

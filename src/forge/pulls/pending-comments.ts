// The comments of a review that has not been sent. Only their author sees them.
import { refuse } from "../../common/refusal.ts";
import type { Db } from "../../store/database.ts";
import type { ChangeContext } from "../change-context.ts";
import type { Anchor, Thread } from "../issues/comments.ts";
import type { Issue } from "../issues/issues.ts";
import { requireUnlocked } from "../issues/locking.ts";

export const MOST_PENDING = 200;

/** With `threadId`, it is a reply. */
export type PendingComment = { id: number; threadId: number | null; anchor: Anchor; body: string; createdAt: number };

/** Oldest first. Without an author, everybody's. */
export function listPending(db: Db, { id }: Issue, authorId: number | null = null): PendingComment[] {
  const rows = db.all<Omit<PendingComment, "anchor"> & { anchor: string }>(
    `SELECT id, threadId, anchor, body, createdAt FROM pending_comments
     WHERE issueId = $id AND authorId = coalesce($authorId, authorId) ORDER BY id`,
    { id, authorId },
  );
  return rows.map((row) => ({ ...row, anchor: JSON.parse(row.anchor) }));
}

export function findPending({ app, sender }: ChangeContext, pull: Issue, id: number): PendingComment {
  const found = listPending(app.db, pull, sender.id).find((each) => each.id === id);
  return found ?? refuse("not_found", `You have no pending comment ${id} on #${pull.number}. It may have been sent.`);
}

export function addPending(context: ChangeContext, pull: Issue, about: Anchor | Thread, body: string): PendingComment {
  const { app, sender } = context;
  if (sender.isJob)
    refuse("forbidden", "A job's token cannot keep a review pending. Send the comments with the review.");
  requireUnlocked(context, pull);
  if (listPending(app.db, pull, sender.id).length >= MOST_PENDING) {
    refuse("too_large", `A review can have ${MOST_PENDING} pending comments. Send this one, and start another.`);
  }
  const id = app.db.insert("pending_comments", {
    issueId: pull.id,
    authorId: sender.id,
    threadId: "id" in about ? about.id : null,
    anchor: JSON.stringify("id" in about ? anchorOf(about) : about),
    body,
    createdAt: app.now(),
  });
  return findPending(context, pull, id);
}

function anchorOf({ id: _id, issueId: _issue, resolvedBy: _by, createdAt: _at, ...anchor }: Thread): Anchor {
  return anchor;
}

export function movePending(db: Db, id: number, anchor: Anchor): void {
  db.update("pending_comments", { id }, { anchor: JSON.stringify(anchor) });
}

export function editPending(db: Db, comment: PendingComment, body: string): PendingComment {
  db.update("pending_comments", { id: comment.id }, { body });
  return { ...comment, body };
}

export function deletePending(db: Db, comments: PendingComment[]): void {
  for (const { id } of comments) db.run("DELETE FROM pending_comments WHERE id = $id", { id });
}

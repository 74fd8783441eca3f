import type { HidingReason } from "../../common/hiding-reasons.ts";
import { announce } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import type { ChangeContext } from "../change-context.ts";
import { recordFact } from "./activity.ts";
import { type Comment, findComment, type Thread } from "./comments.ts";
import { type DetailedComment, detailedComment } from "./details.ts";
import { authoredBy, type Issue } from "./issues.ts";
import { requireUnlocked } from "./locking.ts";

export function addComment(
  context: ChangeContext,
  issue: Issue,
  body: string,
  thread?: Thread,
  reviewId?: number,
): DetailedComment {
  const { app, repository } = context;
  return app.db.transaction(() => {
    requireUnlocked(context, issue);
    const row = {
      issueId: issue.id,
      threadId: thread?.id,
      reviewId,
      body,
      ...authoredBy(context),
      updatedAt: app.now(),
    };
    const id = app.db.insert("comments", row);
    const comment = detailedComment(app.db, repository, findComment(app.db, repository, id));
    recordFact(context, issue, { kind: "commented", comment });
    return comment;
  });
}

export function editComment(context: ChangeContext, before: Comment, body: string): DetailedComment {
  const { app, repository } = context;
  if (body === before.body) return detailedComment(app.db, repository, before);
  return app.db.transaction(() => {
    requireUnlocked(context, { id: before.issueId });
    const changes = { body, updatedAt: app.now() };
    app.db.update("comments", { id: before.id }, changes);
    const comment = detailedComment(app.db, repository, { ...before, ...changes });
    recordFact(context, { id: comment.issueId }, { kind: "comment_edited", comment, oldBody: before.body });
    return comment;
  });
}

export function deleteComment(context: ChangeContext, comment: Comment): void {
  const { db } = context.app;
  db.transaction(() => {
    requireUnlocked(context, { id: comment.issueId });
    const deleted = detailedComment(db, context.repository, comment);
    recordFact(context, { id: comment.issueId }, { kind: "comment_deleted", comment: deleted });
    removeComment(db, comment);
  });
}

/** Without telling anybody. A thread goes with its last comment. */
export function removeComment(db: Db, { id, threadId }: Comment): void {
  db.run("DELETE FROM comments WHERE id = $id", { id });
  const sql =
    "DELETE FROM threads WHERE id = $threadId AND NOT EXISTS (SELECT 1 FROM comments WHERE threadId = $threadId)";
  db.run(sql, { threadId });
}

/** With no reason, it is shown again. Its text does not change, so this is not an edit. */
export function hideComment(context: ChangeContext, comment: Comment, hiddenAs: HidingReason | null): DetailedComment {
  const { app, repository } = context;
  requireUnlocked(context, { id: comment.issueId });
  app.db.update("comments", { id: comment.id }, { hiddenAs });
  announce(app, `issue:${comment.issueId}`);
  return detailedComment(app.db, repository, { ...comment, hiddenAs });
}

import type { JsonObject } from "../../common/json.ts";
import type { ChangeContext } from "../change-context.ts";
import { commentPayload, reviewCommentPayload } from "../github/conversation.ts";
import { announceIssue, announcePull } from "./activity.ts";
import { type Comment, findComment, findThread, firstCommentId, type Thread } from "./comments.ts";
import { authoredBy, type Issue, issueById } from "./issues.ts";

export function addComment(context: ChangeContext, issue: Issue, body: string, thread?: Thread): Comment {
  const { app, repository } = context;
  return app.db.transaction(() => {
    const row = { issueId: issue.id, threadId: thread?.id, body, ...authoredBy(context), updatedAt: app.now() };
    const comment = findComment(app.db, repository, app.db.insert("comments", row));
    announceComment(context, comment, "created");
    return comment;
  });
}

export function editComment(context: ChangeContext, comment: Comment, body: string): Comment {
  const { app } = context;
  if (body === comment.body) return comment;
  return app.db.transaction(() => {
    const changes = { body, updatedAt: app.now() };
    app.db.update("comments", { id: comment.id }, changes);
    announceComment(context, { ...comment, ...changes }, "edited", { changes: { body: { from: comment.body } } });
    return { ...comment, ...changes };
  });
}

/** A thread goes with its last comment. */
export function deleteComment(context: ChangeContext, comment: Comment): void {
  const { db } = context.app;
  db.transaction(() => {
    announceComment(context, comment, "deleted");
    db.run("DELETE FROM comments WHERE id = $id", { id: comment.id });
    const thread = comment.threadId && findThread(db, issueById(db, comment.issueId), comment.threadId);
    if (thread && !firstCommentId(db, thread)) db.run("DELETE FROM threads WHERE id = $id", { id: thread.id });
  });
}

function announceComment(context: ChangeContext, comment: Comment, action: string, extra: JsonObject = {}): void {
  const { app, repository } = context;
  const issue = issueById(app.db, comment.issueId);
  if (comment.threadId === null) {
    announceIssue(context, issue, "issue_comment", action, {
      ...extra,
      comment: commentPayload(app, repository, comment),
    });
  } else {
    const described = reviewCommentPayload(app, repository, comment);
    announcePull(context, issue, "pull_request_review_comment", action, { ...extra, comment: described });
  }
}

// Comments and reviews in GitHub's shapes.
import type { JsonObject } from "../../common/json.ts";
import { isoTime } from "../../common/time.ts";
import type { App } from "../../store/app.ts";
import { type Comment, findThread, firstCommentId } from "../issues/comments.ts";
import { type Issue, issueById, issuePath } from "../issues/issues.ts";
import { pullOf } from "../pulls/pulls.ts";
import type { Review } from "../pulls/reviews.ts";
import type { Repository } from "../repositories.ts";
import { apiUrl, authorFields } from "./issues.ts";

function commentFields(app: App, repository: Repository, issue: Issue, comment: Comment): JsonObject {
  return {
    id: comment.id,
    body: comment.body,
    ...authorFields(app, repository, comment),
    created_at: isoTime(comment.createdAt),
    updated_at: isoTime(comment.updatedAt),
    html_url: `${app.url}${issuePath(repository, issue)}#comment-${comment.id}`,
  };
}

export function commentPayload(app: App, repository: Repository, comment: Comment): JsonObject {
  const issue = issueById(app.db, comment.issueId);
  return {
    ...commentFields(app, repository, issue, comment),
    url: apiUrl(app, repository, `issues/comments/${comment.id}`),
    issue_url: apiUrl(app, repository, `issues/${issue.number}`),
  };
}

/** For a comment in a thread. */
export function reviewCommentPayload(app: App, repository: Repository, comment: Comment): JsonObject {
  const pull = pullOf(app.db, { id: comment.issueId });
  const thread = findThread(app.db, pull, comment.threadId ?? 0);
  const firstId = firstCommentId(app.db, thread);
  return {
    ...commentFields(app, repository, pull, comment),
    in_reply_to_id: firstId === comment.id ? undefined : firstId,
    path: thread.path,
    line: thread.line,
    side: thread.side,
    subject_type: "line",
    commit_id: pull.headSha,
    original_line: thread.originalLine,
    original_commit_id: thread.originalSha,
    diff_hunk: thread.excerpt,
    url: apiUrl(app, repository, `pulls/comments/${comment.id}`),
    pull_request_url: apiUrl(app, repository, `pulls/${pull.number}`),
  };
}

/** The state is in lower case, as events have it. GitHub's API gives it in upper case. */
export function reviewPayload(app: App, repository: Repository, review: Review): JsonObject {
  const issue = issueById(app.db, review.issueId);
  return {
    id: review.id,
    body: review.body || null,
    state: review.isDismissed ? "dismissed" : review.verdict,
    commit_id: review.sha,
    ...authorFields(app, repository, review),
    submitted_at: isoTime(review.createdAt),
    html_url: `${app.url}${issuePath(repository, issue)}#review-${review.id}`,
    pull_request_url: apiUrl(app, repository, `pulls/${issue.number}`),
  };
}

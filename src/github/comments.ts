import { issuePath } from "../common/links.ts";
import type { DetailedComment } from "../forge/issues/details.ts";
import type { Reaction } from "../forge/issues/reactions.ts";
import type { Repository } from "../forge/repositories.ts";
import { authorFields } from "./issues.ts";
import { apiUrl } from "./repositories.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";
import { githubUser } from "./users.ts";

/** An outdated comment's line is null, which GitHub's description of this schema leaves out. */
type ReviewComment = Omit<Rest<"pull-request-review-comment">, "line"> & { line?: number | null };

export type GitHubComment = Rest<"issue-comment"> | ReviewComment;

/** One in a thread is what GitHub calls a review comment. */
export function githubComment(url: string, repository: Repository, comment: DetailedComment): GitHubComment {
  const { id, issue, position } = comment;
  const shared: Pick<ReviewComment, keyof ReviewComment & keyof Rest<"issue-comment">> = {
    id,
    body: comment.body,
    ...authorFields(url, comment),
    created_at: githubTime(comment.createdAt),
    updated_at: githubTime(comment.updatedAt),
    html_url: `${url}${issuePath(repository, issue)}#comment-${id}`,
    url: apiUrl(url, repository, `${position ? "pulls" : "issues"}/comments/${id}`),
  };
  if (!position) return { ...shared, issue_url: apiUrl(url, repository, `issues/${issue.number}`) };
  const { earlierLines, line, originalLine, side } = position;
  const isRange = earlierLines > 0;
  return {
    ...shared,
    pull_request_review_id: comment.reviewId,
    in_reply_to_id: position.firstCommentId === id ? undefined : position.firstCommentId,
    path: position.path,
    line,
    side,
    subject_type: position.subject,
    start_line: isRange && line ? line - earlierLines : null,
    start_side: isRange ? side : null,
    original_start_line: isRange ? originalLine - earlierLines : null,
    commit_id: position.headSha,
    original_line: originalLine,
    original_commit_id: position.originalSha,
    diff_hunk: position.excerpt,
    pull_request_url: apiUrl(url, repository, `pulls/${issue.number}`),
  };
}

export function githubReaction(url: string, reaction: Reaction): Rest<"reaction"> {
  const { id, content, createdAt, author, authorId } = reaction;
  return { id, content, created_at: githubTime(createdAt), user: githubUser(url, { id: authorId, name: author }) };
}

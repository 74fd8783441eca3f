import { issuePath } from "../common/links.ts";
import type { DetailedComment } from "../forge/issues/details.ts";
import type { Reaction } from "../forge/issues/reactions.ts";
import type { Repository } from "../forge/repositories.ts";
import { authorFields, githubReactions } from "./issues.ts";
import { nodeId } from "./node-ids.ts";
import { apiUrl } from "./repositories.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";
import { githubUser } from "./users.ts";

/** An outdated comment's line is null, which GitHub's description of this schema leaves out. */
type ReviewComment = Omit<Rest<"pull-request-review-comment">, "line" | "position"> & {
  line?: number | null;
  position?: number | null;
};

export type GitHubComment = Rest<"issue-comment"> | ReviewComment;

/** One in a thread is what GitHub calls a review comment. */
export function githubComment(url: string, repository: Repository, comment: DetailedComment): GitHubComment {
  const { id, issue, position } = comment;
  const address = apiUrl(url, repository, `${position ? "pulls" : "issues"}/comments/${id}`);
  const shared: Pick<ReviewComment, keyof ReviewComment & keyof Rest<"issue-comment">> = {
    id,
    node_id: nodeId(position ? "PullRequestReviewComment" : "IssueComment", repository.id, id),
    body: comment.body,
    reactions: githubReactions(address, comment.reactions),
    ...authorFields(url, comment),
    created_at: githubTime(comment.createdAt),
    updated_at: githubTime(comment.updatedAt),
    html_url: `${url}${issuePath(repository, issue)}#comment-${id}`,
    url: address,
  };
  if (!position) {
    return { ...shared, issue_url: apiUrl(url, repository, `issues/${issue.number}`), performed_via_github_app: null };
  }
  const { earlierLines, line, originalLine, side } = position;
  const isRange = earlierLines > 0;
  const pullAddress = apiUrl(url, repository, `pulls/${issue.number}`);
  // The comment is on the last line of its `diff_hunk`. Clients take a null `position` to mean outdated.
  const placeInHunk = Math.max(position.excerpt.split("\n").length - 1, 1);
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
    position: line === null ? null : placeInHunk,
    original_position: placeInHunk,
    pull_request_url: pullAddress,
    _links: { self: { href: address }, html: { href: shared.html_url }, pull_request: { href: pullAddress } },
  };
}

export function githubReaction(url: string, repository: Repository, reaction: Reaction): Rest<"reaction"> {
  const { id, content, createdAt, author, authorId } = reaction;
  return {
    id,
    node_id: nodeId("Reaction", repository.id, id),
    content,
    created_at: githubTime(createdAt),
    user: githubUser(url, { id: authorId, name: author }),
  };
}

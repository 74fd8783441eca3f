// What was said on issues and pull requests, in the conversation and on the diff.

import { removeComment } from "../../../forge/issues/commenting.ts";
import { type Anchor, loadComments, type Comment as OurComment } from "../../../forge/issues/comments.ts";
import { issueById, type Issue as OurIssue } from "../../../forge/issues/issues.ts";
import { type Comparison, pullOf } from "../../../forge/pulls/pulls.ts";
import { NO_COMMIT } from "../../../git/refs.ts";
import type { Comment, ReviewComment } from "../records.ts";
import { withOurImages } from "./images.ts";
import { type ImportContext, timeOf } from "./import-context.ts";
import { arrived, originOf } from "./issues.ts";
import type { Key } from "./ledger.ts";

const EXCERPT_LINES = 4;

type CommentKind = "comment" | "review comment";

function numberIn(url: string): number {
  return Number(url.split("/").at(-1)) || 0;
}

/** By its id at the source, unless it has been deleted here. */
export function arrivedComment(importing: ImportContext, kind: CommentKind, key: Key): OurComment | undefined {
  const id = importing.idOf(kind, key);
  return id === undefined ? undefined : loadComments(importing.app.db, [id])[0];
}

/** `openThread` is called for a comment that is new. */
function keepComment(
  importing: ImportContext,
  kind: CommentKind,
  issue: OurIssue,
  { id, user, body, created_at, updated_at }: Comment | ReviewComment,
  openThread?: () => number | undefined,
): void {
  const { db } = importing.app;
  const here = arrivedComment(importing, kind, id);
  const what = `${user.login}'s comment of ${created_at} on #${issue.number}`;
  const theirs = { body: withOurImages(importing, body) };
  importing.keepInStep({ kind, key: id, what, ours: here && { body: here.body }, theirs }, (fields) => {
    const columns = { ...fields, updatedAt: timeOf(updated_at) };
    if (here) return db.update("comments", { id: here.id }, columns);
    const place = { issueId: issue.id, threadId: openThread?.() };
    return db.insert("comments", { ...place, ...columns, ...importing.authored(user, created_at) });
  });
}

export function storeComment(importing: ImportContext, comment: Comment): void {
  const issue = arrived(importing, numberIn(comment.issue_url));
  if (issue) keepComment(importing, "comment", issue, comment);
}

export function storeReviewComment(importing: ImportContext, comment: ReviewComment): void {
  const { db } = importing.app;
  const issue = arrived(importing, numberIn(comment.pull_request_url));
  if (!issue) return;
  keepComment(importing, "review comment", issue, comment, () => {
    const parent = arrivedComment(importing, "review comment", comment.in_reply_to_id ?? 0);
    if (parent?.issueId === issue.id && parent.threadId) return parent.threadId;
    if (issue.kind !== "pull") return undefined;
    const anchor = anchorOf(comment, pullOf(db, issue));
    const createdAt = timeOf(comment.created_at);
    return db.insert("threads", { issueId: issue.id, ...anchor, resolvedBy: comment.resolved_by, createdAt });
  });
}

export function withdrawComment(importing: ImportContext, kind: CommentKind, key: string): void {
  const { db } = importing.app;
  const here = arrivedComment(importing, kind, key);
  // It went with its issue, which is kept.
  if (here && originOf(importing, here.issueId) === "removed") {
    importing.save(kind, key, here.id, { mark: "removed" });
    return;
  }
  const what = here ? `${here.author}'s comment on #${issueById(db, here.issueId).number}` : "";
  importing.withdraw({ kind, key, what, ours: here && { body: here.body } }, () => here && removeComment(db, here));
}

/** The commit that an outdated comment was written on may have been forced away, so such a thread stays outdated. */
function anchorOf(comment: ReviewComment, pull: Comparison): Anchor {
  const { side, path, start_line, original_line, diff_hunk, subject_type: subject } = comment;
  const line = subject === "file" ? 1 : (comment.line ?? null);
  const earlierLines = line && start_line ? Math.max(line - start_line, 0) : 0;
  const otherSide = side === "LEFT" ? "+" : "-";
  const shown = diff_hunk.split("\n").filter((text) => !/^(@@|\\)/.test(text) && !text.startsWith(otherSide));
  const excerpt = shown.slice(-Math.max(EXCERPT_LINES, earlierLines + 1)).map((text) => text.slice(1));
  const current = side === "LEFT" ? pull.forkPoint : pull.headSha;
  const original = {
    originalSha: line ? current : NO_COMMIT,
    originalPath: path,
    originalLine: line ?? original_line ?? 1,
  };
  return { side, path, line, subject, earlierLines, excerpt: excerpt.join("\n"), ...original };
}

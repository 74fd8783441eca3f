// What the pages of an issue and of a pull request have in common.

import type { Discussion } from "../../../../views/issues/discussion.ts";
import { findComment } from "../../../forge/issues/comments.ts";
import { addComment, deleteComment, editComment, hideComment } from "../../../operations/issues/comments.ts";
import { lockIssue, showIssue, unlockIssue, updateIssue } from "../../../operations/issues/issues.ts";
import type { IssueSummary } from "../../../operations/issues/shapes.ts";
import type { RepositoryPageContext } from "../context.ts";
import { edits, type FormHandler, submits } from "../forms.ts";

export function discussionOf(
  { actor, header, can }: RepositoryPageContext,
  { kind, author, locked }: IssueSummary,
): Discussion {
  const canManage = can(`${kind}:manage`);
  const canTakePart = can(`${kind}:take-part`) && (canManage || !locked);
  const isAuthor = actor.kind === "user" && actor.user.name === author;
  return { header, isLocked: locked, canTakePart, canManage, canSteer: canManage || (isAuthor && canTakePart) };
}

/** A visitor who is not signed in is led to sign in first. */
export function mayOpen({ actor, repository, can }: RepositoryPageContext, kind: IssueSummary["kind"]): boolean {
  return actor.kind === "user" ? can(`${kind}:take-part`) : !repository.isArchived;
}

/** The page that a form was on, scrolled to what the form changed. */
export function backTo({ url }: RepositoryPageContext, anchor: string): string {
  return `${url.pathname}${url.search}#${anchor}`;
}

const CHANGES: Record<string, object> = {
  close: { state: "closed" },
  drop: { state: "closed", state_reason: "not_planned" },
  reopen: { state: "open" },
};

const editsIssue: FormHandler<RepositoryPageContext> = edits(updateIssue, ({ readNow }) => {
  const { issue } = readNow(showIssue);
  return { ...issue, labels: issue.labels.map(({ name }) => name), milestone: issue.milestone?.title ?? "" };
});

export const DISCUSSION_FORMS: Record<string, FormHandler<RepositoryPageContext>> = {
  edit: editsIssue,
  assign: editsIssue,
  milestone: editsIssue,
  lock: submits(lockIssue),
  unlock: submits(unlockIssue),
  "edit-comment": edits(
    editComment,
    ({ app, repository }, { comment }) => findComment(app.db, repository, Number(comment)),
    ({ comment }, context) => backTo(context, `comment-${comment.id}`),
  ),
  "hide-comment": submits(hideComment),
  "delete-comment": submits(deleteComment),

  label(context, { labels = [], added = "", ...fields }) {
    return editsIssue(context, { ...fields, labels: [labels, added].flat().join(",") });
  },

  async comment(context, { body, change }) {
    if (change) {
      const comment = String(body).trim() ? body : undefined;
      await context.forward(updateIssue, { ...CHANGES[String(change)], comment });
      return undefined;
    }
    const { comment } = await context.forward(addComment, { body });
    return backTo(context, `comment-${comment.id}`);
  },
};

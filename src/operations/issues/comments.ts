// The conversation of an issue or pull request.

import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { HIDING_REASONS } from "../../common/hiding-reasons.ts";
import { refuse } from "../../common/refusal.ts";
import * as commenting from "../../forge/issues/commenting.ts";
import { allComments, type Comment, findComment } from "../../forge/issues/comments.ts";
import { issueById } from "../../forge/issues/issues.ts";
import { allReactions } from "../../forge/issues/reactions.ts";
import { referencesTo } from "../../forge/issues/references.ts";
import { listTimeline } from "../../forge/issues/timeline.ts";
import { Nothing, omittable } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import type { Auditing } from "../steps.ts";
import { issueFor, issueOrPull, partFor, requirePart } from "./access.ts";
import { Remark } from "./fields.ts";
import { ReferenceSummary, summariseReference } from "./reference-shapes.ts";
import {
  CommentSummary,
  NoteSummary,
  OneComment,
  oneComment,
  ReactionSummary,
  summariseComment,
  summariseNote,
  summariseReaction,
} from "./shapes.ts";

export const readConversation = repositoryOperation({
  route: "GET /api/repos/issues/comments",
  summary:
    "Read an issue's or pull request's comments, reactions, mentions elsewhere and notes of what was done, oldest first",
  ability: "repository:see",
  requires: issueOrPull("read"),
  input: v.object({ number: Positive }),
  output: v.object({
    comments: v.array(CommentSummary),
    notes: v.array(NoteSummary),
    references: v.array(ReferenceSummary),
    reactions: v.array(ReactionSummary),
  }),
  read: (context, { number }) => {
    const issue = issueFor(context, number, "read");
    const { db } = context.app;
    return {
      comments: allComments(db, { issueId: issue.id, inThreads: false }).map(summariseComment),
      notes: listTimeline(db, issue).map(summariseNote),
      references: referencesTo(db, context.actor, issue).map((reference) => summariseReference(context, reference)),
      reactions: allReactions(db, issue).map(summariseReaction),
    };
  },
});

export const addComment = repositoryOperation({
  route: "POST /api/repos/issues/comments",
  summary: "Comment on an issue or pull request",
  ability: "repository:see",
  requires: issueOrPull("take-part"),
  audit: "comment.created",
  input: v.object({ number: Positive, body: Remark }),
  output: OneComment,
  commit: (context, { number, body }) => {
    const issue = issueFor(context, number, "take-part");
    return oneComment(commenting.addComment(context, issue, body));
  },
});

function changeable(context: RepositoryContext & Auditing, id: number): Comment {
  const comment = findComment(context.app.db, context.repository, id);
  const issue = issueById(context.app.db, comment.issueId);
  requirePart(context, issue, partFor(context, comment));
  context.addToAudit({ number: issue.number, author: comment.author });
  return comment;
}

export const editComment = repositoryOperation({
  route: "POST /api/repos/issues/comments/update",
  summary: "Edit a comment of one's own, in the conversation or in a thread",
  ability: "repository:see",
  requires: issueOrPull("take-part"),
  audit: "comment.edited",
  input: v.object({ comment: Positive, body: Remark }),
  output: OneComment,
  commit: (context, { comment: id, body }) => {
    const comment = changeable(context, id);
    if (partFor(context, comment) === "manage") refuse("forbidden", `Only ${comment.author} can edit that comment.`);
    return oneComment(commenting.editComment(context, comment, body));
  },
});

export const deleteComment = repositoryOperation({
  route: "POST /api/repos/issues/comments/delete",
  summary: "Delete a comment of one's own, or with write access anybody's",
  ability: "repository:see",
  requires: issueOrPull("take-part"),
  audit: "comment.deleted",
  input: v.object({ comment: Positive }),
  output: Nothing,
  commit: (context, { comment }) => {
    commenting.deleteComment(context, changeable(context, comment));
    return {};
  },
});

export const hideComment = repositoryOperation({
  route: "POST /api/repos/issues/comments/hide",
  summary: "Fold away a comment of one's own. With write access, anybody's, or without a reason show it again",
  ability: "repository:see",
  requires: issueOrPull("take-part"),
  audit: "comment.hidden",
  input: v.object({ comment: Positive, reason: omittable(v.picklist(HIDING_REASONS)) }),
  output: OneComment,
  commit: (context, { comment: id, reason = null }) => {
    const comment = changeable(context, id);
    // Otherwise whoever wrote spam could undo the hiding of it.
    const isUndoing = comment.hiddenAs !== null && comment.hiddenAs !== reason;
    if (isUndoing) requirePart(context, issueById(context.app.db, comment.issueId), "manage");
    return oneComment(commenting.hideComment(context, comment, reason));
  },
});

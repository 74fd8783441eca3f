// Reviews, and threads on the lines of a diff.

import * as v from "valibot";
import { senderOf } from "../../accounts/actor.ts";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { lockRepository } from "../../forge/change-context.ts";
import { addComment } from "../../forge/issues/commenting.ts";
import * as comments from "../../forge/issues/comments.ts";
import type { DetailedReview } from "../../forge/issues/details.ts";
import { anchorAt } from "../../forge/pulls/anchors.ts";
import { listPending } from "../../forge/pulls/pending-comments.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import * as reviewing from "../../forge/pulls/reviewing.ts";
import * as reviews from "../../forge/pulls/reviews.ts";
import * as threads from "../../forge/pulls/threads.ts";
import { Name, Nothing, omittable, Sha } from "../fields.ts";
import { partFor, requirePart } from "../issues/access.ts";
import { Body, Remark } from "../issues/fields.ts";
import { OneComment, oneComment, ReviewSummary, summariseReview } from "../issues/shapes.ts";
import { repositoryOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";
import {
  DIFF_COMMENT_FIELDS,
  PendingSummary,
  summarisePending,
  summariseThreads,
  ThreadSummary,
} from "./thread-shapes.ts";

const OneReview = v.object({ review: ReviewSummary, ...recordField<DetailedReview>() });

function oneReview(review: DetailedReview): v.InferOutput<typeof OneReview> {
  return { review: summariseReview(review), [RECORD]: review };
}

export const listReviews = repositoryOperation({
  route: "GET /api/repos/pulls/reviews",
  summary: "Read a pull request's reviews and threads, and the caller's pending comments, oldest first",
  ability: "pull:read",
  input: v.object({ number: Positive }),
  output: v.object({
    reviews: v.array(ReviewSummary),
    threads: v.array(ThreadSummary),
    pending: v.array(PendingSummary),
  }),
  read: (context, { number }) => {
    const { app, repository, actor } = context;
    const pull = findPull(app.db, repository, number);
    const inThreads = comments.allComments(app.db, { issueId: pull.id, inThreads: true });
    return {
      reviews: reviews.allReviews(app.db, pull).map(summariseReview),
      threads: summariseThreads(comments.listThreads(app.db, pull), inThreads),
      pending: listPending(app.db, pull, senderOf(actor).id).map(summarisePending),
    };
  },
});

export const submitReview = repositoryOperation({
  route: "POST /api/repos/pulls/reviews",
  summary: "Approve, request changes or comment, with any comments on lines. sha and base are what was reviewed",
  ability: "pull:take-part",
  audit: "review.submitted",
  input: v.object({
    number: Positive,
    verdict: v.picklist(reviews.VERDICTS),
    body: v.optional(Body, ""),
    sha: omittable(Sha),
    base: omittable(Name),
    comments: v.optional(v.pipe(v.array(v.object(DIFF_COMMENT_FIELDS)), v.maxLength(100)), []),
    pending: v.pipe(v.optional(YesOrNo, false), v.description("Send the caller's pending comments with it.")),
  }),
  output: OneReview,
  prepare: (context, { number, ...review }) => {
    return reviewing.prepareReview(context, findPull(context.app.db, context.repository, number), review);
  },
  commit: (_context, _input, submit) => oneReview(submit()),
});

export const dismissReview = repositoryOperation({
  route: "POST /api/repos/pulls/reviews/dismiss",
  summary: "Set aside an approval or a request for changes",
  ability: "pull:manage",
  audit: "review.dismissed",
  input: v.object({ number: Positive, review: Positive, reason: Name }),
  output: OneReview,
  commit: (context, { number, review: id, reason }) => {
    const pull = findPull(context.app.db, context.repository, number);
    const review = reviews.findReview(context.app.db, pull, id);
    return oneReview(reviewing.dismissReview(context, pull, review, reason));
  },
});

export const startThread = repositoryOperation({
  route: "POST /api/repos/pulls/threads",
  summary: "Comment on a changed file, or on lines of it. sha is the head that they were counted in",
  ability: "pull:take-part",
  audit: "thread.started",
  input: v.object({ number: Positive, ...DIFF_COMMENT_FIELDS, sha: omittable(Sha) }),
  output: OneComment,
  prepare: async (context, { number, body: _, ...address }) => {
    const { app, repository } = context;
    await lockRepository(context);
    const pull = findPull(app.db, repository, number);
    return { pull, anchor: await anchorAt(app, repository, pull, address) };
  },
  commit: (context, { body }, { pull, anchor }) => oneComment(threads.startThread(context, pull, anchor, body)),
});

export const replyInThread = repositoryOperation({
  route: "POST /api/repos/pulls/threads/reply",
  summary: "Reply in a thread",
  ability: "pull:take-part",
  audit: "comment.created",
  input: v.object({ number: Positive, thread: Positive, body: Remark }),
  output: OneComment,
  commit: (context, { number, thread: id, body }) => {
    const pull = findPull(context.app.db, context.repository, number);
    const thread = comments.findThread(context.app.db, pull, id);
    return oneComment(addComment(context, pull, body, thread));
  },
});

export const resolveThread = repositoryOperation({
  route: "POST /api/repos/pulls/threads/resolve",
  summary: "Resolve a thread or reopen it, as the pull request's author or with write access",
  ability: "pull:take-part",
  audit: "thread.resolved",
  input: v.object({ number: Positive, thread: Positive, resolved: v.optional(YesOrNo, true) }),
  output: Nothing,
  commit: (context, { number, thread, resolved }) => {
    const pull = findPull(context.app.db, context.repository, number);
    requirePart(context, pull, partFor(context, pull));
    threads.setResolved(context, comments.findThread(context.app.db, pull, thread), resolved);
    return {};
  },
});

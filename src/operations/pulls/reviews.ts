// Reviews, and threads on the lines of a diff.
import * as v from "valibot";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { addComment } from "../../forge/issues/commenting.ts";
import * as comments from "../../forge/issues/comments.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import * as reviewing from "../../forge/pulls/reviewing.ts";
import * as reviews from "../../forge/pulls/reviews.ts";
import * as threads from "../../forge/pulls/threads.ts";
import { Name, Nothing, omittable } from "../fields.ts";
import { acting, partFor, requirePart } from "../issues/access.ts";
import {
  Body,
  CommentSummary,
  Remark,
  ReviewSummary,
  Sha,
  Side,
  summariseComment,
  summariseReview,
  summariseThreads,
  ThreadSummary,
} from "../issues/shapes.ts";
import { repositoryOperation } from "../operation.ts";

const OneReview = v.object({ review: ReviewSummary });
const OneComment = v.object({ comment: CommentSummary });
const LINE_COMMENT = { path: v.string(), line: Positive, side: v.optional(Side, "RIGHT"), body: Remark };

export const listReviews = repositoryOperation({
  route: "GET /api/repos/pulls/reviews",
  summary: "Read a pull request's reviews and threads, oldest first",
  ability: "pull:read",
  input: v.object({ number: Positive }),
  output: v.object({ reviews: v.array(ReviewSummary), threads: v.array(ThreadSummary) }),
  perform: (context, { number }) => {
    const { app, repository } = context;
    const pull = findPull(app.db, repository, number);
    return {
      reviews: reviews.listReviews(app.db, pull).map(summariseReview),
      threads: summariseThreads(context, pull, comments.listThreads(app.db, pull)),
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
    comments: v.optional(v.pipe(v.array(v.object(LINE_COMMENT)), v.maxLength(100)), []),
  }),
  output: OneReview,
  perform: async (context, { number, ...review }) => {
    const pull = findPull(context.app.db, context.repository, number);
    return { review: summariseReview(await acting(context, (act) => reviewing.submitReview(act, pull, review))) };
  },
});

export const dismissReview = repositoryOperation({
  route: "POST /api/repos/pulls/reviews/dismiss",
  summary: "Set aside an approval or a request for changes",
  ability: "pull:manage",
  audit: "review.dismissed",
  input: v.object({ number: Positive, review: Positive, reason: Name }),
  output: OneReview,
  perform: async (context, { number, review: id, reason }) => {
    const pull = findPull(context.app.db, context.repository, number);
    const review = reviews.findReview(context.app.db, pull, id);
    return {
      review: summariseReview(await acting(context, (act) => reviewing.dismissReview(act, pull, review, reason))),
    };
  },
});

export const startThread = repositoryOperation({
  route: "POST /api/repos/pulls/threads",
  summary: "Comment on a line of a changed file. sha is the head that the line was counted in",
  ability: "pull:take-part",
  audit: "thread.started",
  input: v.object({ number: Positive, ...LINE_COMMENT, sha: omittable(Sha) }),
  output: OneComment,
  perform: async (context, { number, body, ...address }) => {
    const { app, repository } = context;
    const pull = findPull(app.db, repository, number);
    const anchor = await threads.anchorAt(app, repository, pull, address);
    return { comment: summariseComment(await acting(context, (act) => threads.startThread(act, pull, anchor, body))) };
  },
});

export const replyInThread = repositoryOperation({
  route: "POST /api/repos/pulls/threads/reply",
  summary: "Reply in a thread",
  ability: "pull:take-part",
  audit: "comment.created",
  input: v.object({ number: Positive, thread: Positive, body: Remark }),
  output: OneComment,
  perform: async (context, { number, thread: id, body }) => {
    const pull = findPull(context.app.db, context.repository, number);
    const thread = comments.findThread(context.app.db, pull, id);
    return { comment: summariseComment(await acting(context, (act) => addComment(act, pull, body, thread))) };
  },
});

export const resolveThread = repositoryOperation({
  route: "POST /api/repos/pulls/threads/resolve",
  summary: "Resolve a thread or reopen it, as the pull request's author or with write access",
  ability: "pull:take-part",
  audit: "thread.resolved",
  input: v.object({ number: Positive, thread: Positive, resolved: v.optional(YesOrNo, true) }),
  output: Nothing,
  perform: async (context, { number, thread, resolved }) => {
    const pull = findPull(context.app.db, context.repository, number);
    requirePart(context, pull, partFor(context, pull));
    await acting(context, (act) => threads.setResolved(act, comments.findThread(act.app.db, pull, thread), resolved));
    return {};
  },
});

import type { Json, JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { reviewPayload } from "../../../forge/github/conversation.ts";
import { findComment } from "../../../forge/issues/comments.ts";
import { findIssue } from "../../../forge/issues/issues.ts";
import { findReview } from "../../../forge/pulls/reviews.ts";
import * as reviewing from "../../../operations/pulls/reviews.ts";
import { created, type Endpoints, type GitHubContext, listOf, objectOf, withoutNulls } from "../context.ts";
import { presentComment } from "../issues/comments.ts";
import { paged } from "../pagination.ts";

const VERDICTS = new Map<unknown, string>([
  ["APPROVE", "approved"],
  ["REQUEST_CHANGES", "changes_requested"],
  ["COMMENT", "commented"],
]);

export const REVIEW_ENDPOINTS: Endpoints = {
  "GET /pulls/{number}/reviews": async (context) => {
    return paged(context, (await context.forward(reviewing.listReviews, context.path)).reviews, (review) =>
      present(context, review),
    );
  },
  "POST /pulls/{number}/reviews": async (context) => {
    const { event, body, commit_id: sha } = context.body;
    const verdict = VERDICTS.get(event);
    if (!verdict) refuse("invalid", "event: must be APPROVE, REQUEST_CHANGES or COMMENT. A review cannot be pending.");
    const comments = listOf(context.body.comments).map(onLine);
    return present(
      context,
      (await context.forward(reviewing.submitReview, { ...context.path, verdict, body, sha, comments })).review,
    );
  },
  "PUT /pulls/{number}/reviews/{review}/dismissals": async (context) => {
    return present(
      context,
      (await context.forward(reviewing.dismissReview, { ...context.path, reason: context.body.message })).review,
    );
  },

  "GET /pulls/{number}/comments": async (context) => {
    const { threads } = await context.forward(reviewing.listReviews, context.path);
    const comments = threads.flatMap((thread) => thread.comments).sort((a, b) => a.id - b.id);
    return paged(context, comments, (comment) => presentComment(context, comment));
  },
  "POST /pulls/{number}/comments": async (context) => {
    if (context.body.in_reply_to) return reply(context, context.body.in_reply_to);
    const fields = { ...onLine(context.body), sha: context.body.commit_id, number: context.path.number };
    return created(presentComment(context, (await context.forward(reviewing.startThread, fields)).comment));
  },
  "POST /pulls/{number}/comments/{id}/replies": (context) => reply(context, context.path.id),
};

function onLine(sent: Json): JsonObject {
  const comment = withoutNulls(objectOf(sent));
  if (comment.position && !comment.line) refuse("invalid", `position: is not supported. Give "line" and "side".`);
  return comment;
}

async function reply(context: GitHubContext, to: Json | undefined): Promise<Response> {
  const { threadId: thread } = findComment(context.app.db, context.repository, Number(to));
  const { comment } = await context.forward(reviewing.replyInThread, {
    number: context.path.number,
    thread,
    body: context.body.body,
  });
  return created(presentComment(context, comment));
}

function present({ app, repository, path }: GitHubContext, { id }: { id: number }): JsonObject {
  const review = findReview(app.db, findIssue(app.db, repository, Number(path.number)), id);
  const payload = reviewPayload(app, repository, review);
  return { ...payload, state: String(payload.state).toUpperCase() };
}

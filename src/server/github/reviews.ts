import type { Json, JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { reviewPayload } from "../../forge/github/conversation.ts";
import { findComment } from "../../forge/issues/comments.ts";
import { findIssue } from "../../forge/issues/issues.ts";
import { findReview } from "../../forge/pulls/reviews.ts";
import * as reviewing from "../../operations/reviews/reviewing.ts";
import { presentComment } from "./comments.ts";
import { type Ask, created, type Endpoints, listOf, objectOf, withoutNulls } from "./endpoint.ts";
import { paged } from "./pagination.ts";

const VERDICTS = new Map<unknown, string>([
  ["APPROVE", "approved"],
  ["REQUEST_CHANGES", "changes_requested"],
  ["COMMENT", "commented"],
]);

export const REVIEW_ENDPOINTS: Endpoints = {
  "GET /pulls/{number}/reviews": async (ask) => {
    return paged(ask, (await ask.call(reviewing.listReviews, ask.path)).reviews, (review) => present(ask, review));
  },
  "POST /pulls/{number}/reviews": async (ask) => {
    const { event, body, commit_id: sha } = ask.body;
    const verdict = VERDICTS.get(event);
    if (!verdict) refuse("invalid", "event: must be APPROVE, REQUEST_CHANGES or COMMENT. A review cannot be pending.");
    const comments = listOf(ask.body.comments).map(onLine);
    return present(ask, (await ask.call(reviewing.submitReview, { ...ask.path, verdict, body, sha, comments })).review);
  },
  "PUT /pulls/{number}/reviews/{review}/dismissals": async (ask) => {
    return present(ask, (await ask.call(reviewing.dismissReview, { ...ask.path, reason: ask.body.message })).review);
  },

  "GET /pulls/{number}/comments": async (ask) => {
    const { threads } = await ask.call(reviewing.listReviews, ask.path);
    const comments = threads.flatMap((thread) => thread.comments).sort((a, b) => a.id - b.id);
    return paged(ask, comments, (comment) => presentComment(ask, comment));
  },
  "POST /pulls/{number}/comments": async (ask) => {
    if (ask.body.in_reply_to) return reply(ask, ask.body.in_reply_to);
    const fields = { ...onLine(ask.body), sha: ask.body.commit_id, number: ask.path.number };
    return created(presentComment(ask, (await ask.call(reviewing.startThread, fields)).comment));
  },
  "POST /pulls/{number}/comments/{id}/replies": (ask) => reply(ask, ask.path.id),
};

function onLine(sent: Json): JsonObject {
  const comment = withoutNulls(objectOf(sent));
  if (comment.position && !comment.line) refuse("invalid", `position: is not supported. Give "line" and "side".`);
  return comment;
}

async function reply(ask: Ask, to: Json | undefined): Promise<Response> {
  const { threadId: thread } = findComment(ask.app.db, ask.repository, Number(to));
  const { comment } = await ask.call(reviewing.replyInThread, { number: ask.path.number, thread, body: ask.body.body });
  return created(presentComment(ask, comment));
}

function present({ app, repository, path }: Ask, { id }: { id: number }): JsonObject {
  const review = findReview(app.db, findIssue(app.db, repository, Number(path.number)), id);
  const payload = reviewPayload(app, repository, review);
  return { ...payload, state: String(payload.state).toUpperCase() };
}

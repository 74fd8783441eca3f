import type { Json, JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import type { DetailedReview } from "../../../forge/issues/details.ts";
import { type GitHubPull, type GitHubReview, githubPull, githubReview } from "../../../github/pulls.ts";
import { queryComment, queryReviews, queryThreadComments } from "../../../operations/issues/comment-queries.ts";
import { requestReviewers, showPull } from "../../../operations/pulls/pulls.ts";
import * as reviewing from "../../../operations/pulls/reviews.ts";
import { RECORD } from "../../../operations/records.ts";
import { created, type Endpoints, type GitHubContext, listOf, objectOf, withoutNulls } from "../context.ts";
import { presentComment } from "../issues/comments.ts";
import { numberOf } from "../issues/issues.ts";
import { pageOf, pageResponse } from "../pagination.ts";

const VERDICTS = new Map<unknown, string>([
  ["APPROVE", "approved"],
  ["REQUEST_CHANGES", "changes_requested"],
  ["COMMENT", "commented"],
]);

export const REVIEW_ENDPOINTS: Endpoints = {
  "GET /pulls/{number}/reviews": async (context) => {
    const found = await context.call(queryReviews, { ...numberOf(context), ...pageOf(context) });
    return pageResponse(
      context,
      found,
      found.rows.map((review) => present(context, review)),
    );
  },
  "POST /pulls/{number}/reviews": async (context) => {
    const { event, body, commit_id: sha } = context.body;
    const verdict = VERDICTS.get(event);
    if (!verdict) refuse("invalid", "event: must be APPROVE, REQUEST_CHANGES or COMMENT. A review cannot be pending.");
    const comments = listOf(context.body.comments).map(onLine);
    const review = { ...numberOf(context), verdict, body, sha, comments };
    return present(context, (await context.forward(reviewing.submitReview, review))[RECORD]);
  },
  "PUT /pulls/{number}/reviews/{review}/dismissals": async (context) => {
    const dismissed = await context.forward(reviewing.dismissReview, {
      ...context.params,
      reason: context.body.message,
    });
    return present(context, dismissed[RECORD]);
  },

  "GET /pulls/{number}/requested_reviewers": async (context) => {
    const pull = githubPull(
      context.app.url,
      context.repository,
      (await context.call(showPull, numberOf(context)))[RECORD],
    );
    return { users: pull.requested_reviewers, teams: pull.requested_teams };
  },
  "POST /pulls/{number}/requested_reviewers": async (context) => created(await changeReviewers(context, "add")),
  "DELETE /pulls/{number}/requested_reviewers": (context) => changeReviewers(context, "remove"),

  "GET /pulls/{number}/comments": async (context) => {
    const search = { ...numberOf(context), since: context.query.since, ...pageOf(context) };
    const found = await context.call(queryThreadComments, search);
    return pageResponse(
      context,
      found,
      found.rows.map((comment) => presentComment(context, comment)),
    );
  },
  "POST /pulls/{number}/comments": async (context) => {
    if (context.body.in_reply_to) return reply(context, context.body.in_reply_to);
    const fields = { ...onLine(context.body), sha: context.body.commit_id, number: context.params.number };
    return created(presentComment(context, (await context.forward(reviewing.startThread, fields))[RECORD]));
  },
  "POST /pulls/{number}/comments/{id}/replies": (context) => reply(context, context.params.id),
};

async function changeReviewers(context: GitHubContext, change: "add" | "remove"): Promise<GitHubPull> {
  const { app, repository, body } = context;
  const teams = listOf(body.team_reviewers).map((slug) =>
    String(slug).includes("/") ? slug : `${repository.owner}/${slug}`,
  );
  const changed = await context.forward(requestReviewers, {
    ...numberOf(context),
    [change]: [...listOf(body.reviewers), ...teams],
  });
  return githubPull(app.url, repository, changed[RECORD]);
}

function onLine(sent: Json): JsonObject {
  const comment = withoutNulls(objectOf(sent));
  if (comment.position && !comment.line) refuse("invalid", `position: is not supported. Give "line" and "side".`);
  if (comment.subject_type === "file") return { path: comment.path ?? null, body: comment.body ?? null };
  if (!comment.line) refuse("invalid", `line: is required, unless subject_type is "file".`);
  // A range has one side here. One that starts among the removed lines keeps only its end.
  const { start_line: _, ...end } = comment;
  return comment.start_side && comment.start_side !== (comment.side ?? "RIGHT") ? end : comment;
}

async function reply(context: GitHubContext, to: Json | undefined): Promise<Response> {
  const { threadId: thread } = await context.forward(queryComment, { comment: to });
  const replied = await context.forward(reviewing.replyInThread, {
    ...numberOf(context),
    thread,
    body: context.body.body,
  });
  return created(presentComment(context, replied[RECORD]));
}

function present({ app, repository }: GitHubContext, review: DetailedReview): GitHubReview {
  const described = githubReview(app.url, repository, review);
  return { ...described, state: described.state.toUpperCase() };
}

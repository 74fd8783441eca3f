import * as v from "valibot";
import type { Json } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import type { DetailedReview } from "../../../forge/issues/details.ts";
import { type GitHubPull, type GitHubReview, githubPull, githubReview } from "../../../github/pulls.ts";
import {
  queryComment,
  queryReview,
  queryReviews,
  queryThreadComments,
} from "../../../operations/issues/comment-queries.ts";
import { requestReviewers, showPull } from "../../../operations/pulls/pulls.ts";
import * as reviewing from "../../../operations/pulls/reviews.ts";
import { RECORD } from "../../../operations/records.ts";
import { created, type Endpoints, type GitHubContext, listOf, parameters, refusing } from "../context.ts";
import { presentComment } from "../issues/comments.ts";
import { numberOf } from "../issues/issues.ts";
import { pageOf, pageResponse } from "../pagination.ts";
import { placeComment } from "./diff-places.ts";

// The operation refuses more.
const MOST_COMMENTS = 100;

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
    const comments = [];
    for (const sent of listOf(context.body.comments).slice(0, MOST_COMMENTS + 1))
      comments.push(await placeComment(context, sent));
    const review = { ...numberOf(context), verdict, body, sha, comments };
    return present(context, (await context.forward(reviewing.submitReview, review))[RECORD]);
  },
  "GET /pulls/{number}/reviews/{review}": async (context) => {
    return present(context, await context.forward(queryReview, context.params));
  },
  "GET /pulls/{number}/reviews/{review}/comments": async (context) => {
    return listComments(context, { reviewId: (await context.forward(queryReview, context.params)).id });
  },
  "PUT /pulls/{number}/reviews/{review}/dismissals": refusing({ event: ["DISMISS"] }, async (context) => {
    const dismissed = await context.forward(reviewing.dismissReview, {
      ...context.params,
      reason: context.body.message,
    });
    return present(context, dismissed[RECORD]);
  }),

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

  "GET /pulls/{number}/comments": (context) => {
    const { since, sort, direction } = context.query;
    return listComments(context, { since, sort, direction });
  },
  "POST /pulls/{number}/comments": async (context) => {
    if (context.body.in_reply_to) return reply(context, context.body.in_reply_to);
    const fields = {
      ...(await placeComment(context, context.body)),
      sha: context.body.commit_id,
      number: context.params.number,
    };
    return created(presentComment(context, (await context.forward(reviewing.startThread, fields))[RECORD]));
  },
  "POST /pulls/{number}/comments/{id}/replies": (context) => reply(context, context.params.id),
};

async function listComments(context: GitHubContext, search: object): Promise<Response> {
  const found = await context.forward(queryThreadComments, { ...numberOf(context), ...search, ...pageOf(context) });
  const comments = found.rows.map((comment) => presentComment(context, comment));
  return pageResponse(context, found, comments);
}

async function changeReviewers(context: GitHubContext, change: "add" | "remove"): Promise<GitHubPull> {
  const { app, repository, body } = context;
  const { team_reviewers: slugs } = parameters(context, { team_reviewers: v.optional(v.array(v.string()), []) });
  const teams = slugs.map((slug) => (slug.includes("/") ? slug : `${repository.owner}/${slug}`));
  const changed = await context.forward(requestReviewers, {
    ...numberOf(context),
    [change]: [...listOf(body.reviewers), ...teams],
  });
  return githubPull(app.url, repository, changed[RECORD]);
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
  return { ...described, body: review.body, state: described.state.toUpperCase() };
}

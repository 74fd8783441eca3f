// Events and timelines, and the comments of a whole repository.
import { githubIssue } from "../../../github/issues.ts";
import { githubIssueEvent, githubTimelineItem } from "../../../github/timelines.ts";
import type { Rest } from "../../../github/types.ts";
import * as queries from "../../../operations/issues/timeline-queries.ts";
import type { OutputOf } from "../../../operations/operation.ts";
import type { Endpoint, Endpoints, GitHubContext } from "../context.ts";
import { pageOf, pageResponse } from "../pagination.ts";
import { presentComment } from "./comments.ts";

export const TIMELINE_ENDPOINTS: Endpoints = {
  "GET /issues/comments": listComments(false),
  "GET /pulls/comments": listComments(true),

  "GET /issues/events": async (context) => {
    const found = await context.call(queries.queryRepositoryEvents, pageOf(context));
    return pageResponse(
      context,
      found,
      found.rows.map((row) => withIssue(context, row)),
    );
  },
  "GET /issues/events/{id}": async (context) =>
    withIssue(context, await context.forward(queries.queryEvent, context.params)),
  "GET /issues/{number}/events": async (context) => {
    const { app, repository, forward, params } = context;
    const found = await forward(queries.queryIssueEvents, { ...params, ...pageOf(context) });
    return pageResponse(
      context,
      found,
      found.rows.map((entry) => githubIssueEvent(app.url, repository, entry)),
    );
  },
  "GET /issues/{number}/timeline": async (context) => {
    const { app, repository, forward, params, query } = context;
    const found = await forward(queries.queryTimeline, { ...params, exclude: query.exclude, ...pageOf(context) });
    return pageResponse(
      context,
      found,
      found.rows.map((item) => githubTimelineItem(app.url, repository, item)),
    );
  },
};

function listComments(inThreads: boolean): Endpoint {
  return async (context) => {
    const { since, direction, sort } = context.query;
    const search = { inThreads, since, direction, sort: sort === "created_at" ? "created" : sort, ...pageOf(context) };
    const found = await context.forward(queries.queryRepositoryComments, search);
    return pageResponse(
      context,
      found,
      found.rows.map((comment) => presentComment(context, comment)),
    );
  };
}

function withIssue(
  { app, repository }: GitHubContext,
  { entry, issue }: OutputOf<typeof queries.queryEvent>,
): Rest<"issue-event"> {
  return { ...githubIssueEvent(app.url, repository, entry), issue: githubIssue(app.url, repository, issue) };
}

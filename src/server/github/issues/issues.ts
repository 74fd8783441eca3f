import type { Json, JsonObject } from "../../../common/json.ts";
import type { DetailedIssue } from "../../../forge/issues/details.ts";
import { githubIssue } from "../../../github/issues.ts";
import type { Rest } from "../../../github/types.ts";
import * as issues from "../../../operations/issues/issues.ts";
import { RECORD } from "../../../operations/records.ts";
import { created, type Endpoints, type GitHubContext, listOf, objectOf } from "../context.ts";
import { pageOf, pageResponse } from "../pagination.ts";

/** GitHub's words for "anybody" and "nobody", in place of an assignee's name. */
const IS_ASSIGNED = new Map([
  ["*", true],
  ["none", false],
]);

export const ISSUE_ENDPOINTS: Endpoints = {
  "GET /issues": async (context) => {
    const { state, creator: author, labels, since, sort, direction, assignee = "" } = context.query;
    const assignment = IS_ASSIGNED.has(assignee) ? { assigned: IS_ASSIGNED.get(assignee) } : { assignee };
    const search = { state, author, labels, since, sort, direction, ...assignment, with_pulls: true };
    const found = await context.forward(issues.listIssues, { ...search, ...pageOf(context) });
    return pageResponse(
      context,
      found,
      found[RECORD].map((issue) => present(context, issue)),
    );
  },
  "POST /issues": async (context) => {
    const opened = await context.forward(issues.openIssue, fieldsOf(context));
    return created(present(context, opened[RECORD]));
  },
  "GET /issues/{number}": async (context) => present(context, await issueOf(context)),
  "PATCH /issues/{number}": async (context) => {
    const reason = context.body.state === "closed" ? context.body.state_reason : undefined;
    return present(context, await changeIssue(context, { ...fieldsOf(context), state_reason: reason }));
  },
  "POST /issues/{number}/assignees": async (context) => {
    const assignees = [...new Set([...(await assigneesOf(context)), ...listOf(context.body.assignees)])];
    return created(present(context, await changeIssue(context, { assignees })));
  },
  "DELETE /issues/{number}/assignees": async (context) => {
    const removed = listOf(context.body.assignees).map((name) => String(name).toLowerCase());
    const assignees = (await assigneesOf(context)).filter((name) => !removed.includes(name.toLowerCase()));
    return present(context, await changeIssue(context, { assignees }));
  },
};

export function numberOf({ params: { number = "" } }: GitHubContext): { number: string } {
  return { number };
}

export async function issueOf(context: GitHubContext): Promise<DetailedIssue> {
  return (await context.call(issues.showIssue, numberOf(context)))[RECORD];
}

export async function changeIssue(context: GitHubContext, changes: JsonObject): Promise<DetailedIssue> {
  return (await context.forward(issues.updateIssue, { ...changes, ...numberOf(context) }))[RECORD];
}

async function assigneesOf(context: GitHubContext): Promise<string[]> {
  return (await issueOf(context)).assignees.map(({ name }) => name);
}

/** A label is sent as its name, or as an object that has it. */
export function labelNames(labels: Json | undefined): Json[] {
  return listOf(labels).map((label) => objectOf(label).name ?? label);
}

function fieldsOf({ body }: GitHubContext): JsonObject {
  const { labels, assignee, assignees = assignee ? [assignee] : undefined } = body;
  return { ...body, labels: labels && labelNames(labels), assignees };
}

function present({ app, repository }: GitHubContext, issue: DetailedIssue): Rest<"issue"> {
  return githubIssue(app.url, repository, issue);
}

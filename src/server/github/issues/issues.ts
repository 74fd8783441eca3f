import type { Json, JsonObject } from "../../../common/json.ts";
import { issuePayload } from "../../../forge/github/issues.ts";
import { findIssue } from "../../../forge/issues/issues.ts";
import * as issues from "../../../operations/issues/issues.ts";
import type { IssueSummary } from "../../../operations/issues/shapes.ts";
import { created, type Endpoints, type GitHubContext, listOf, objectOf } from "../context.ts";
import { everyItem, keeping, paged } from "../pagination.ts";

export const ISSUE_ENDPOINTS: Endpoints = {
  "GET /issues": async (context) => {
    const { state, creator: author, since } = context.query;
    const labels = (context.query.labels ?? "")
      .split(",")
      .map((name) => name.trim().toLowerCase())
      .filter(Boolean);
    const isWanted = (issue: IssueSummary): boolean => {
      const hasLabels = labels.every((label) => issue.labels.some(({ name }) => name.toLowerCase() === label));
      const isStale = Date.parse(issue.updated_at) < Date.parse(since ?? "");
      return hasLabels && !isStale && isAssigned(issue, context.query.assignee);
    };
    const found = everyItem(context, issues.listIssues, "issues", {
      state,
      author,
      label: labels[0],
      with_pulls: true,
    });
    return paged(context, await ordered(context, keeping(found, isWanted)), (issue) => present(context, issue));
  },
  "POST /issues": async (context) =>
    created(present(context, (await context.forward(issues.openIssue, fieldsOf(context))).issue)),
  "GET /issues/{number}": async (context) => present(context, await issueOf(context)),
  "PATCH /issues/{number}": async (context) => {
    const reason = context.body.state === "closed" ? context.body.state_reason : undefined;
    return present(context, await changeIssue(context, { ...fieldsOf(context), state_reason: reason }));
  },
  "POST /issues/{number}/assignees": async (context) => {
    const assignees = [...new Set([...(await issueOf(context)).assignees, ...listOf(context.body.assignees)])];
    return created(present(context, await changeIssue(context, { assignees })));
  },
  "DELETE /issues/{number}/assignees": async (context) => {
    const removed = listOf(context.body.assignees).map((name) => String(name).toLowerCase());
    const assignees = (await issueOf(context)).assignees.filter((name) => !removed.includes(name.toLowerCase()));
    return present(context, await changeIssue(context, { assignees }));
  },
};

export async function issueOf({ forward, path }: GitHubContext): Promise<IssueSummary> {
  return (await forward(issues.showIssue, { number: path.number })).issue;
}

export async function changeIssue({ forward, path }: GitHubContext, changes: JsonObject): Promise<IssueSummary> {
  return (await forward(issues.updateIssue, { ...changes, number: path.number })).issue;
}

/** A label is sent as its name, or as an object that has it. */
export function labelNames(labels: Json | undefined): Json[] {
  return listOf(labels).map((label) => objectOf(label).name ?? label);
}

/** Newest first is how they come. Any other order has to see them all. */
export async function ordered<Item extends IssueSummary>(
  { query: { sort = "created", direction = "desc" } }: GitHubContext,
  items: AsyncIterable<Item>,
): Promise<AsyncIterable<Item> | Item[]> {
  if (sort === "created" && direction === "desc") return items;
  const rank = ({ number, updated_at, comments }: Item): number => {
    if (sort === "updated") return Date.parse(updated_at);
    return sort === "comments" || sort === "popularity" ? comments : number;
  };
  const withoutText = await Array.fromAsync(items, (item) => ({ ...item, body: "" }));
  return withoutText.sort((a, b) => (direction === "asc" ? rank(a) - rank(b) : rank(b) - rank(a)));
}

function fieldsOf({ body }: GitHubContext): JsonObject {
  const { labels, assignee, assignees = assignee ? [assignee] : undefined } = body;
  return { ...body, labels: labels && labelNames(labels), assignees };
}

function isAssigned({ assignees }: IssueSummary, wanted?: string): boolean {
  if (wanted === "none") return assignees.length === 0;
  if (wanted === "*") return assignees.length > 0;
  return !wanted || assignees.some((name) => name.toLowerCase() === wanted.toLowerCase());
}

function present({ app, repository }: GitHubContext, { number }: IssueSummary): JsonObject {
  return issuePayload(app, repository, findIssue(app.db, repository, number));
}

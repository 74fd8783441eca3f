import type { Json, JsonObject } from "../../common/json.ts";
import { issuePayload } from "../../forge/github/issues.ts";
import { findIssue } from "../../forge/issues/issues.ts";
import * as issues from "../../operations/reviews/issues.ts";
import type { IssueSummary } from "../../operations/reviews/shapes.ts";
import { type Ask, created, type Endpoints, listOf, objectOf } from "./endpoint.ts";
import { everyItem, keeping, paged } from "./pagination.ts";

export const ISSUE_ENDPOINTS: Endpoints = {
  "GET /issues": async (ask) => {
    const { state, creator: author, since } = ask.query;
    const labels = (ask.query.labels ?? "")
      .split(",")
      .map((name) => name.trim().toLowerCase())
      .filter(Boolean);
    const isWanted = (issue: IssueSummary): boolean => {
      const hasLabels = labels.every((label) => issue.labels.some(({ name }) => name.toLowerCase() === label));
      const isStale = Date.parse(issue.updated_at) < Date.parse(since ?? "");
      return hasLabels && !isStale && isAssigned(issue, ask.query.assignee);
    };
    const found = everyItem(ask, issues.listIssues, "issues", { state, author, label: labels[0], with_pulls: true });
    return paged(ask, await ordered(ask, keeping(found, isWanted)), (issue) => present(ask, issue));
  },
  "POST /issues": async (ask) => created(present(ask, (await ask.call(issues.openIssue, fieldsOf(ask))).issue)),
  "GET /issues/{number}": async (ask) => present(ask, await issueOf(ask)),
  "PATCH /issues/{number}": async (ask) => {
    const reason = ask.body.state === "closed" ? ask.body.state_reason : undefined;
    return present(ask, await changeIssue(ask, { ...fieldsOf(ask), state_reason: reason }));
  },
  "POST /issues/{number}/assignees": async (ask) => {
    const assignees = [...new Set([...(await issueOf(ask)).assignees, ...listOf(ask.body.assignees)])];
    return created(present(ask, await changeIssue(ask, { assignees })));
  },
  "DELETE /issues/{number}/assignees": async (ask) => {
    const removed = listOf(ask.body.assignees).map((name) => String(name).toLowerCase());
    const assignees = (await issueOf(ask)).assignees.filter((name) => !removed.includes(name.toLowerCase()));
    return present(ask, await changeIssue(ask, { assignees }));
  },
};

export async function issueOf({ call, path }: Ask): Promise<IssueSummary> {
  return (await call(issues.showIssue, { number: path.number })).issue;
}

export async function changeIssue({ call, path }: Ask, changes: JsonObject): Promise<IssueSummary> {
  return (await call(issues.updateIssue, { ...changes, number: path.number })).issue;
}

/** A label is sent as its name, or as an object that has it. */
export function labelNames(labels: Json | undefined): Json[] {
  return listOf(labels).map((label) => objectOf(label).name ?? label);
}

/** Newest first is how they come. Any other order has to see them all. */
export async function ordered<Item extends IssueSummary>(
  { query: { sort = "created", direction = "desc" } }: Ask,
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

function fieldsOf({ body }: Ask): JsonObject {
  const { labels, assignee, assignees = assignee ? [assignee] : undefined } = body;
  return { ...body, labels: labels && labelNames(labels), assignees };
}

function isAssigned({ assignees }: IssueSummary, wanted?: string): boolean {
  if (wanted === "none") return assignees.length === 0;
  if (wanted === "*") return assignees.length > 0;
  return !wanted || assignees.some((name) => name.toLowerCase() === wanted.toLowerCase());
}

function present({ app, repository }: Ask, { number }: IssueSummary): JsonObject {
  return issuePayload(app, repository, findIssue(app.db, repository, number));
}

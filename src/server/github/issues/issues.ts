import * as v from "valibot";
import { Words } from "../../../common/fields.ts";
import type { Json, JsonObject } from "../../../common/json.ts";
import type { DetailedIssue } from "../../../forge/issues/details.ts";
import { githubIssue } from "../../../github/issues.ts";
import type { Rest } from "../../../github/types.ts";
import { omittable } from "../../../operations/fields.ts";
import * as issues from "../../../operations/issues/issues.ts";
import { RECORD } from "../../../operations/records.ts";
import { created, type Endpoints, type GitHubContext, listOf, objectOf, parameters, refusing } from "../context.ts";
import { pageOf, pageResponse } from "../pagination.ts";

/** GitHub's words for "any" and "none", in place of an assignee or a milestone. */
const HAS_ONE = new Map([
  ["*", true],
  ["none", false],
]);

const NO_TYPES_OR_FIELDS = { type: [], issue_field_values: [[]] };
const STATE_REASONS = ["completed", "not_planned", "duplicate", "reopened"];

export const ISSUE_ENDPOINTS: Endpoints = {
  "GET /issues": refusing({ type: ["none"], issue_field_values: [] }, async (context) => {
    const {
      state,
      creator: author,
      labels,
      since,
      sort,
      direction,
      mentioned,
      assignee = "",
      milestone = "",
    } = context.query;
    const assignment = HAS_ONE.has(assignee) ? { assigned: HAS_ONE.get(assignee) } : { assignee };
    const planned = HAS_ONE.has(milestone) ? { in_milestone: HAS_ONE.get(milestone) } : { milestone_number: milestone };
    const search = {
      state,
      author,
      labels,
      since,
      sort,
      direction,
      mentioned,
      ...assignment,
      ...planned,
      with_pulls: true,
    };
    const found = await context.forward(issues.listIssues, { ...search, ...pageOf(context) });
    return pageResponse(
      context,
      found,
      found[RECORD].map((issue) => present(context, issue)),
    );
  }),
  "POST /issues": refusing({ ...NO_TYPES_OR_FIELDS, parent_issue_id: [] }, async (context) => {
    const opened = await context.forward(issues.openIssue, fieldsOf(context));
    return created(present(context, opened[RECORD]));
  }),
  "GET /issues/{number}": async (context) => present(context, await issueOf(context)),
  "PATCH /issues/{number}": refusing({ ...NO_TYPES_OR_FIELDS, duplicate_issue_id: [] }, async (context) => {
    const { state_reason: given } = parameters(context, { state_reason: omittable(v.picklist(STATE_REASONS)) });
    // As on GitHub, a reason counts only with a closing. A duplicate is not planned.
    const reason = context.body.state === "closed" ? given?.replace("duplicate", "not_planned") : undefined;
    return present(context, await changeIssue(context, { ...fieldsOf(context), state_reason: reason }));
  }),
  "PUT /issues/{number}/lock": async (context) => {
    await context.forward(issues.lockIssue, { ...numberOf(context), reason: context.body.lock_reason });
    return undefined;
  },
  "DELETE /issues/{number}/lock": async (context) => void (await context.call(issues.unlockIssue, numberOf(context))),
  "POST /issues/{number}/assignees": async (context) => {
    const assignees = [...new Set([...(await assigneesOf(context)), ...listOf(context.body.assignees)])];
    return created(present(context, await changeIssue(context, { assignees })));
  },
  "DELETE /issues/{number}/assignees": async (context) => {
    const removed = parameters(context, { assignees: v.optional(Words, []) }).assignees.map((name) =>
      name.toLowerCase(),
    );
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

function fieldsOf({ body, nulls }: GitHubContext): JsonObject {
  const { labels, assignee, assignees = assignee ? [assignee] : undefined } = body;
  // GitHub takes a milestone's number as text too.
  const chosen = /^\d+$/.test(String(body.milestone)) ? Number(body.milestone) : body.milestone;
  const milestone = nulls.includes("milestone") ? null : chosen;
  return { ...body, labels: labels && labelNames(labels), assignees, milestone };
}

function present({ app, repository }: GitHubContext, issue: DetailedIssue): Rest<"issue"> {
  return githubIssue(app.url, repository, issue);
}

import type { JsonObject } from "../../../common/json.ts";
import type { Milestone } from "../../../forge/issues/milestones.ts";
import { githubMilestone } from "../../../github/milestones.ts";
import * as milestones from "../../../operations/issues/milestones.ts";
import { RECORD } from "../../../operations/records.ts";
import { asAlreadyExists, created, type Endpoints, type GitHubContext } from "../context.ts";
import { pageOf, pageResponse } from "../pagination.ts";
import { numberOf } from "./issues.ts";

const asTakenTitle = asAlreadyExists("Milestone", "title");

export const MILESTONE_ENDPOINTS: Endpoints = {
  "GET /milestones": async (context) => {
    const { state, sort, direction } = context.query;
    const found = await context.forward(milestones.listMilestones, { state, sort, direction, ...pageOf(context) });
    const items = found[RECORD].map((milestone) => present(context, milestone));
    return pageResponse(context, found, items);
  },
  "POST /milestones": async (context) => {
    const made = await context.forward(milestones.createMilestone, context.body).catch(asTakenTitle);
    return created(present(context, made[RECORD]));
  },
  "GET /milestones/{number}": async (context) => {
    return present(context, (await context.call(milestones.showMilestone, numberOf(context)))[RECORD]);
  },
  "PATCH /milestones/{number}": async (context) => {
    const cleared = context.nulls.includes("due_on") ? { due_on: null } : {};
    const changes = { ...context.body, ...cleared, ...numberOf(context) };
    const changed = await context.forward(milestones.updateMilestone, changes).catch(asTakenTitle);
    return present(context, changed[RECORD]);
  },
  "DELETE /milestones/{number}": async (context) =>
    void (await context.call(milestones.deleteMilestone, numberOf(context))),
};

function present({ app, repository }: GitHubContext, milestone: Milestone): JsonObject {
  return githubMilestone(app.url, repository, milestone);
}

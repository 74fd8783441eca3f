import { milestonePath } from "../common/links.ts";
import type { Milestone, MilestoneActivity } from "../forge/issues/milestones.ts";
import type { Repository } from "../forge/repositories.ts";
import { nodeId } from "./node-ids.ts";
import { apiUrl } from "./repositories.ts";
import { githubTime } from "./time.ts";
import type { Rest, Webhook } from "./types.ts";
import { githubUser } from "./users.ts";

export function githubMilestone(url: string, repository: Repository, milestone: Milestone): Rest<"milestone"> {
  const { id, number, title, state } = milestone;
  return {
    id,
    node_id: nodeId("Milestone", repository.id, id),
    number,
    title,
    state,
    description: milestone.description || null,
    creator: githubUser(url, { id: milestone.authorId, name: milestone.author }),
    open_issues: milestone.openIssues,
    closed_issues: milestone.closedIssues,
    due_on: githubTime(milestone.dueAt),
    created_at: githubTime(milestone.createdAt),
    updated_at: githubTime(milestone.updatedAt),
    closed_at: githubTime(milestone.closedAt),
    url: apiUrl(url, repository, `milestones/${number}`),
    labels_url: apiUrl(url, repository, `milestones/${number}/labels`),
    html_url: url + milestonePath(repository, milestone),
  };
}

type MilestoneEvent = Pick<Webhook<"webhook-milestone-edited">, "changes"> & {
  action: MilestoneActivity["action"];
  milestone: Rest<"milestone">;
};

/** The payload lacks `repository` and `sender`. */
export function githubMilestoneEvent(url: string, repository: Repository, activity: MilestoneActivity): MilestoneEvent {
  const { action, milestone, before } = activity;
  const payload = { action, milestone: githubMilestone(url, repository, milestone) };
  if (!before) return payload;
  const changes = {
    title: before.title === milestone.title ? undefined : { from: before.title },
    description: before.description === milestone.description ? undefined : { from: before.description },
    due_on: before.dueAt === milestone.dueAt ? undefined : { from: githubTime(before.dueAt) ?? "" },
  };
  return { ...payload, changes };
}

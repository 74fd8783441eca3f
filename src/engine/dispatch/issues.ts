// Issues, milestones and comments in any conversation, run the default branch's workflows. A pull request's other events do not.
import { repositoryById } from "../../forge/repositories.ts";
import { githubIssueEvent } from "../../github/issue-events.ts";
import { githubMilestoneEvent } from "../../github/milestones.ts";
import type { App } from "../../store/app.ts";
import type { Event } from "../../store/outbox.ts";
import { offerToDefaultBranch } from "./offer.ts";
import { dispatchPullActivity } from "./pull-request.ts";

export async function dispatchIssueActivity(app: App, activity: Event<"issue.activity">): Promise<void> {
  const { id, issue, sender, fact } = activity;
  const repository = repositoryById(app.db, activity.repositoryId);
  const described = repository && githubIssueEvent(app.url, repository, activity);
  if (!repository || !described) return;
  const { event, payload } = described;
  const { action } = payload;
  if (issue.kind === "pull" && event !== "issue_comment") {
    return dispatchPullActivity(app, repository, { id, pull: issue, sender, fact, event, action, payload });
  }
  const offer = { repository, event, cause: `${event} ${id}`, title: issue.title, sender, payload };
  await offerToDefaultBranch(app, { ...offer, facts: { type: action } });
}

export async function dispatchMilestoneActivity(app: App, activity: Event<"milestone.activity">): Promise<void> {
  const { id, action, milestone, sender } = activity;
  const repository = repositoryById(app.db, activity.repositoryId);
  if (!repository) return;
  const payload = githubMilestoneEvent(app.url, repository, activity);
  const offer = { repository, event: "milestone", cause: `milestone ${id}`, title: milestone.title, sender, payload };
  await offerToDefaultBranch(app, { ...offer, facts: { type: action } });
}

// The `issues` and `issue_comment` events, which run the default branch's workflows.
import { repositoryById } from "../../forge/repositories.ts";
import type { App } from "../../store/app.ts";
import type { Event } from "../../store/outbox.ts";
import { offerToDefaultBranch } from "./offer.ts";

export async function dispatchIssueActivity(app: App, activity: Event<"issue.activity">): Promise<void> {
  const { id, repositoryId, event, action, issue, sender, payload } = activity;
  const repository = repositoryById(app.db, repositoryId);
  if (!repository) return;
  const cause = `${event} ${id}`;
  await offerToDefaultBranch(app, {
    repository,
    event,
    cause,
    title: issue.title,
    sender,
    payload,
    facts: { type: action },
  });
}

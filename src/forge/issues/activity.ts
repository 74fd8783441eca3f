// Tells the rest of the product what happened to an issue or pull request, as it was at that moment.

import type { Sender } from "../../accounts/actor.ts";
import type { JsonObject } from "../../common/json.ts";
import { announce } from "../../store/app.ts";
import type { ChangeContext } from "../change-context.ts";
import { issuePayload, pullPayload } from "../github/issues.ts";
import { type Pull, pullOf } from "../pulls/pulls.ts";
import { wakeQueue } from "../queue/entries.ts";
import { type Issue, issueById } from "./issues.ts";

type IssueEvent = "issues" | "issue_comment";
type PullEvent = "pull_request" | "pull_request_review" | "pull_request_review_comment";

/** `event`, `action` and `payload` are GitHub's. The payload lacks `repository` and `sender`. */
type Activity<Name> = { event: Name; action: string; sender: Sender; payload: JsonObject };

declare module "../../store/outbox.ts" {
  interface Events {
    "issue.activity": Activity<IssueEvent> & { issue: Issue };
    "pull.activity": Activity<PullEvent> & { pull: Pull };
  }
}

/** Announces a change to the issue or pull request itself. */
export function announceChange(context: ChangeContext, issue: Issue, action: string, extra?: JsonObject): void {
  if (issue.kind === "pull") announcePull(context, issue, "pull_request", action, extra);
  else announceIssue(context, issue, "issues", action, extra);
}

export function announceIssue(
  context: ChangeContext,
  { id }: Issue,
  event: IssueEvent,
  action: string,
  extra?: JsonObject,
): void {
  const { app, repository, sender } = context;
  touch(context, id);
  const issue = issueById(app.db, id);
  const payload = { action, issue: issuePayload(app, repository, issue), ...extra };
  app.outbox.emit(repository.id, "issue.activity", { event, action, sender, issue, payload });
}

export function announcePull(
  context: ChangeContext,
  issue: Issue,
  event: PullEvent,
  action: string,
  extra?: JsonObject,
): void {
  const { app, repository, sender } = context;
  touch(context, issue.id);
  const pull = pullOf(app.db, issue);
  const number = event === "pull_request" ? pull.number : undefined;
  const payload = { action, number, pull_request: pullPayload(app, repository, pull), ...extra };
  app.outbox.emit(repository.id, "pull.activity", { event, action, sender, pull, payload });
  // A push, a review or a closing can each cost a pull request its place.
  wakeQueue(app, repository.id);
}

function touch({ app, repository }: ChangeContext, id: number): void {
  app.db.update("issues", { id }, { updatedAt: app.now() });
  announce(app, `repository:${repository.id}`);
}

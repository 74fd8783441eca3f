import type { Sender } from "../../accounts/actor.ts";
import { announce } from "../../store/app.ts";
import { wakeAutoMerges } from "../auto-merge/records.ts";
import type { ChangeContext } from "../change-context.ts";
import { wakeQueue } from "../queue/entries.ts";
import { type DetailedIssue, detailedIssue } from "./details.ts";
import type { IssueFact } from "./facts.ts";
import type { Issue } from "./issues.ts";
import { addToTimeline } from "./timeline.ts";

/** `issue` is the issue or pull request as the fact left it. */
export type IssueActivity = { issueId: number; sender: Sender; fact: IssueFact; issue: DetailedIssue };

declare module "../../store/outbox.ts" {
  interface Events {
    "issue.activity": IssueActivity;
  }
}

/** Tells the timeline and every subscriber, in the transaction that has made the change. */
export function recordFact(context: ChangeContext, { id }: Pick<Issue, "id">, fact: IssueFact): void {
  const { app, repository, sender } = context;
  app.db.update("issues", { id }, { updatedAt: app.now() });
  addToTimeline(context, id, fact);
  const issue = detailedIssue(app.db, repository, { id });
  app.outbox.emit(repository.id, "issue.activity", { issueId: id, sender, fact, issue });
  announce(app, `repository:${repository.id}`);
  announce(app, `issue:${id}`);
  // A push, a review or a closing can each cost a pull request its place.
  if (issue.kind === "pull") wakeQueue(app, repository.id);
  if (issue.kind === "pull" && issue.autoMerge) wakeAutoMerges(app, repository.id, { issueId: id });
}

// Who hears about an issue or a pull request: those who are named, and those who have taken part.
import { findAccount } from "../accounts/accounts.ts";
import type { Sender } from "../accounts/actor.ts";
import type { JsonObject } from "../common/json.ts";
import { type Issue, issuePath } from "../forge/issues/issues.ts";
import { withoutCode } from "../forge/issues/keywords.ts";
import { repositoryById } from "../forge/repositories.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { tell } from "./inbox.ts";

const MENTION = /(?<![\w&/@#-])@([A-Za-z\d][\w-]{0,38})(?![\w@/-])/g;
const MOST_MENTIONS = 50;
const VERDICTS: Record<string, string> = { approved: "approved", changes_requested: "requested changes to" };

type Activity = {
  id: number;
  repositoryId: number;
  event: string;
  action: string;
  sender: Sender;
  payload: JsonObject;
};

type Remark = { id: number; body: string | null; state?: string };
type Payload = {
  comment?: Remark;
  review?: Remark;
  assignee?: { id: number };
  reason?: string;
  pull_request?: { merged: boolean };
};

/** `text` is searched for mentions. `audience` is who else hears, and of what `deed`. */
type News = { key: string; anchor?: string; text?: string; deed?: string; detail?: string; audience?: number[] };

export function tellActivity(app: App, issue: Issue, activity: Activity): void {
  const { db } = app;
  const { sender } = activity;
  const repository = repositoryById(db, activity.repositoryId);
  const news = newsOf(db, issue, activity);
  if (!repository || !news) return;

  const { key, anchor = "", text = "", deed, detail = text, audience = [] } = news;
  const path = issuePath(repository, issue).slice(repository.fullName.length + 1) + anchor;
  const send = (userIds: number[], kind: "mentions" | "reviews", what: string): void => {
    const title = `${what} #${issue.number}: ${issue.title}`;
    for (const userId of userIds) tell(app, repository, userId, { key, kind, title, body: detail, path });
  };
  const others = (userIds: number[]): number[] => userIds.filter((id) => id !== sender.id);
  db.transaction(() => {
    send(others(mentionedIn(db, text)), "mentions", `${sender.name} mentioned you in`);
    // The queue acts in the name of whoever added the entry, who needs to hear of this most of all.
    if (activity.action === "dequeued") send([issue.authorId, sender.id], "reviews", "The merge queue ejected");
    else send(others(audience), "reviews", `${sender.name} ${deed}`);
  });
}

function newsOf(db: Db, issue: Issue, { id, action, payload }: Activity): News | undefined {
  const { comment, review, assignee, reason, pull_request } = payload as Payload;
  const remark = comment ?? review;
  if (remark) {
    if (!["created", "submitted", "edited"].includes(action)) return undefined;
    const key = `${comment ? "comment" : "review"}-${remark.id}`;
    const deed = VERDICTS[remark.state ?? ""] ?? "commented on";
    const audience = action === "edited" ? [] : participants(db, issue);
    return { key, anchor: `#${key}`, text: remark.body ?? "", deed, audience };
  }
  const key = `event ${id}`;
  if (action === "opened" || action === "edited") return { key: `issue ${issue.id}`, text: issue.body };
  if (action === "assigned" && assignee) return { key, deed: "assigned you to", audience: [assignee.id] };
  if (action === "dequeued") return { key, anchor: "#merge", detail: reason };
  if (action === "ready_for_review") return { key, deed: "asks for a review of", audience: participants(db, issue) };
  if (action !== "closed") return undefined;
  return { key, deed: pull_request?.merged ? "merged" : "closed", audience: participants(db, issue) };
}

function mentionedIn(db: Db, text: string): number[] {
  const names = new Set([...withoutCode(text).matchAll(MENTION)].map(([, name = ""]) => name));
  return [...names].slice(0, MOST_MENTIONS).flatMap((name) => findAccount(db, name)?.id ?? []);
}

function participants(db: Db, { id, authorId }: Issue): number[] {
  return db.column(
    `SELECT $authorId
     UNION SELECT userId FROM issue_assignees WHERE issueId = $id
     UNION SELECT authorId FROM comments WHERE issueId = $id
     UNION SELECT authorId FROM reviews WHERE issueId = $id`,
    { id, authorId },
  );
}

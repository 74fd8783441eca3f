// Who hears about an issue or a pull request: those who are named, those who have taken part, and those who watch.

import { findAccount } from "../accounts/accounts.ts";
import { issuePath } from "../common/links.ts";
import { MINUTE } from "../common/time.ts";
import type { Issue } from "../forge/issues/issues.ts";
import { namesMentionedIn } from "../forge/issues/mentions.ts";
import { usersBehind } from "../forge/pulls/review-requests.ts";
import { repositoryById } from "../forge/repositories.ts";
import { usersWatching, type WatchLevel } from "../forge/watching.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import type { Event } from "../store/outbox.ts";
import { type Kind, tell } from "./inbox.ts";

const DEEDS = { approved: "approved", changes_requested: "requested changes to", commented: "commented on" };

type Activity = Event<"issue.activity">;

/** `text` is searched for mentions that `oldText` did not have. `audience` is who else hears, and of what `deed`. */
type News = {
  key: string;
  anchor?: string;
  text?: string;
  oldText?: string;
  deed?: string;
  detail?: string;
  audience?: number[];
  /** Those who watch at these levels hear of it too. */
  levels?: WatchLevel[];
};

export function tellActivity(app: App, activity: Activity): void {
  const { db } = app;
  const { sender, issue, fact } = activity;
  const repository = repositoryById(db, activity.repositoryId);
  const news = newsOf(db, activity);
  if (!repository || !news) return;

  const { key, anchor = "", text = "", oldText = "", deed, detail = text, audience = [], levels = [] } = news;
  const path = issuePath(repository, issue).slice(repository.fullName.length + 1) + anchor;
  const ignoring = new Set(usersWatching(db, repository, ["ignore"]));
  const send = (userIds: number[], kind: Kind, what: string): void => {
    const title = `${what} #${issue.number}: ${issue.title}`;
    for (const userId of new Set(userIds).difference(ignoring)) {
      tell(app, repository, userId, { key, kind, title, body: detail, path });
    }
  };
  const others = (userIds: number[]): number[] => userIds.filter((id) => id !== sender.id);
  const alreadyNamed = mentionedIn(db, oldText);
  const mentioned = mentionedIn(db, text).filter((id) => !alreadyNamed.includes(id));
  db.transaction(() => {
    if (fact.kind === "review_requested") withdrawAnnouncement(app, others(audience), issue.id);
    send(others(mentioned), "mentions", `${sender.name} mentioned you in`);
    // The queue acts in the name of whoever added the entry, who needs to hear of this most of all.
    if (fact.kind === "ejected") send([issue.authorId, sender.id], "reviews", "The merge queue ejected");
    else if (fact.kind === "auto_merge_cancelled") send(audience, "reviews", "Auto-merge was turned off for");
    else send(others(audience), "reviews", `${sender.name} ${deed}`);
    if (levels.length > 0) send(others(usersWatching(db, repository, levels)), "watching", `${sender.name} ${deed}`);
  });
}

/** A request for a review often follows at once, and says all that the news of the pull request itself did. */
function withdrawAnnouncement({ db, now }: App, userIds: number[], issueId: number): void {
  db.run(
    `DELETE FROM notifications
     WHERE userId IN (SELECT value FROM json_each($userIds)) AND (key = $opened OR key GLOB $ready)
       AND kind <> 'mentions' AND NOT isRead AND createdAt > $since`,
    {
      userIds: JSON.stringify(userIds),
      opened: `issue ${issueId}`,
      ready: `ready ${issueId} *`,
      since: now() - MINUTE,
    },
  );
}

function newsOf(db: Db, { id, issue, fact }: Activity): News | null {
  const key = `event ${id}`;
  const aboutRemark = (name: string, text: string): News => ({ key: name, anchor: `#${name}`, text });
  const toParticipants = (deed: string): Partial<News> => ({
    deed,
    audience: participants(db, issue),
    levels: ["all"],
  });
  const isDraft = issue.kind === "pull" && issue.isDraft === 1;
  switch (fact.kind) {
    case "opened":
      return { key: `issue ${issue.id}`, text: issue.body, deed: "opened", levels: isDraft ? ["all"] : ["all", "new"] };
    case "edited":
      return { key: `issue ${issue.id}`, text: issue.body, oldText: fact.oldBody ?? issue.body };
    case "commented": {
      const remark = aboutRemark(`comment-${fact.comment.id}`, fact.comment.body);
      // They hear of a review once, however many comments it has.
      return fact.comment.reviewId ? remark : { ...remark, ...toParticipants(DEEDS.commented) };
    }
    case "comment_edited":
      return { ...aboutRemark(`comment-${fact.comment.id}`, fact.comment.body), oldText: fact.oldBody };
    case "reviewed":
      return {
        ...aboutRemark(`review-${fact.review.id}`, fact.review.body),
        ...toParticipants(DEEDS[fact.review.verdict]),
      };
    case "assigned":
      return { key, deed: "assigned you to", audience: [fact.assignee.id] };
    case "ejected":
      return { key, anchor: "#merge", detail: fact.reason };
    case "auto_merge_cancelled":
      // Those who take part hear of a closing anyway.
      if (issue.state === "closed") return null;
      return { key, anchor: "#merge", detail: fact.reason, audience: [issue.authorId, fact.enablerId] };
    case "ready_for_review":
      return { key: `ready ${issue.id} ${id}`, ...toParticipants("asks for a review of"), levels: ["all", "new"] };
    case "review_requested": {
      const whom = fact.reviewer.kind === "team" ? fact.reviewer.name : "you";
      const audience = usersBehind(db, fact.reviewer).filter((userId) => userId !== issue.authorId);
      return { key, anchor: "/files", deed: `asks ${whom} to review`, audience };
    }
    case "merged":
      return { key, ...toParticipants("merged") };
    case "closed":
    case "closed_by_commit":
    case "closed_by_pull":
    case "closed_by_deletion":
      return { key, ...toParticipants("closed") };
    case "reopened":
      return { key, ...toParticipants("reopened") };
    case "labeled":
    case "unlabeled":
    case "unassigned":
    case "milestoned":
    case "demilestoned":
    case "locked":
    case "unlocked":
    case "comment_deleted":
    case "pushed":
    case "force_pushed":
    case "base_changed":
    case "base_rewound":
    case "converted_to_draft":
    case "review_request_removed":
    case "review_dismissed":
    case "auto_merge_enabled":
    case "auto_merge_disabled":
    case "enqueued":
    case "rules_bypassed":
    case "branch_restored":
    case "branch_deleted":
      return null;
  }
}

function mentionedIn(db: Db, text: string): number[] {
  return namesMentionedIn(text).flatMap((name) => findAccount(db, name)?.id ?? []);
}

function participants(db: Db, { id, authorId }: Issue): number[] {
  return db.column(
    `SELECT $authorId
     UNION SELECT userId FROM issue_assignees WHERE issueId = $id
     UNION SELECT userId FROM review_requests WHERE issueId = $id AND isPending AND userId NOT NULL
     UNION SELECT authorId FROM comments WHERE issueId = $id
     UNION SELECT authorId FROM reviews WHERE issueId = $id`,
    { id, authorId },
  );
}

// What GitHub would send for a fact about an issue or pull request. Workflows and webhooks get the same.
import type { IssueActivity } from "../forge/issues/activity.ts";
import type { DetailedComment } from "../forge/issues/details.ts";
import type { IssueFact } from "../forge/issues/facts.ts";
import type { Repository } from "../forge/repositories.ts";
import { type GitHubComment, githubComment } from "./comments.ts";
import { githubIssue, githubLabel } from "./issues.ts";
import { githubMilestone } from "./milestones.ts";
import { type GitHubPull, type GitHubReview, githubPull, githubRequestedTeam, githubReview } from "./pulls.ts";
import type { Rest, Webhook } from "./types.ts";
import { githubUser } from "./users.ts";

type Action = NonNullable<
  Webhook<
    | `webhook-pull-request-${"opened" | "closed" | "reopened" | "edited" | "synchronize" | "enqueued" | "dequeued"}`
    | `webhook-pull-request-${"labeled" | "unlabeled" | "assigned" | "unassigned"}`
    | `webhook-pull-request-${"converted-to-draft" | "ready-for-review" | "review-submitted" | "review-dismissed"}`
    | `webhook-pull-request-${"review-requested" | "review-request-removed"}`
    | `webhook-pull-request-auto-merge-${"enabled" | "disabled"}`
    | `webhook-pull-request-${"milestoned" | "demilestoned" | "locked" | "unlocked"}`
    | `webhook-issue-comment-${"created" | "deleted"}`
  >["action"]
>;

/** The part of a payload that is about the fact. */
type Change = Pick<Webhook<"webhook-pull-request-edited">, "changes"> &
  Pick<Webhook<"webhook-pull-request-synchronize">, "before" | "after"> & {
    action: Action;
    label?: Rest<"label">;
    milestone?: Rest<"milestone">;
    assignee?: Rest<"simple-user">;
    requested_reviewer?: Rest<"simple-user">;
    requested_team?: Rest<"team-simple">;
    comment?: GitHubComment;
    review?: GitHubReview;
    reason?: string;
    explanation?: string;
  };

const DEQUEUE_REASONS = {
  removal: "MANUAL",
  conflict: "MERGE_CONFLICT",
  failure: "CI_FAILURE",
  timeout: "CI_TIMEOUT",
  rules: "BRANCH_PROTECTIONS",
  clearing: "QUEUE_CLEARED",
  unknown: "UNKNOWN_REMOVAL_REASON",
} satisfies Record<string, Webhook<"webhook-pull-request-dequeued">["reason"]>;

/** A payload lacks `repository` and `sender`. */
export type GitHubIssueEvent =
  | { event: "issues" | "issue_comment"; payload: Change & { issue: Rest<"issue"> } }
  | {
      event: "pull_request" | "pull_request_review" | "pull_request_review_comment";
      payload: Change & { number?: number; pull_request: GitHubPull };
    };

export function githubEventName({ fact, issue }: IssueActivity): GitHubIssueEvent["event"] {
  if ("comment" in fact) return fact.comment.position ? "pull_request_review_comment" : "issue_comment";
  if ("review" in fact) return "pull_request_review";
  return issue.kind === "pull" ? "pull_request" : "issues";
}

/** Null for a fact of which GitHub sends nothing. */
export function githubIssueEvent(
  url: string,
  repository: Repository,
  activity: IssueActivity,
): GitHubIssueEvent | null {
  const { fact, issue } = activity;
  const change = changeOf(url, repository, fact);
  if (!change) return null;
  const event = githubEventName(activity);
  if (event === "issues" || event === "issue_comment") {
    return { event, payload: { ...change, issue: githubIssue(url, repository, issue) } };
  }
  if (issue.kind !== "pull") throw new Error(`${fact.kind} cannot happen to an issue.`);
  const number = event === "pull_request" ? issue.number : undefined;
  return { event, payload: { ...change, number, pull_request: githubPull(url, repository, issue) } };
}

function changeOf(url: string, repository: Repository, fact: IssueFact): Change | null {
  const from = (old?: string): { from: string } | undefined => (old === undefined ? undefined : { from: old });
  const present = (comment: DetailedComment): GitHubComment => githubComment(url, repository, comment);
  switch (fact.kind) {
    case "opened":
    case "reopened":
    case "converted_to_draft":
    case "ready_for_review":
    case "auto_merge_enabled":
    case "locked":
    case "unlocked":
    case "enqueued":
      return { action: fact.kind };
    case "closed":
    case "closed_by_commit":
    case "closed_by_pull":
    case "closed_by_deletion":
    case "merged":
      return { action: "closed" };
    case "edited":
      return { action: "edited", changes: { title: from(fact.oldTitle), body: from(fact.oldBody) } };
    case "base_changed":
    case "base_rewound":
      return { action: "edited", changes: { base: { ref: from(fact.oldBranch), sha: from(fact.oldSha) } } };
    case "labeled":
    case "unlabeled":
      return { action: fact.kind, label: githubLabel(url, repository, fact.label) };
    case "assigned":
    case "unassigned":
      return { action: fact.kind, assignee: githubUser(url, fact.assignee) };
    case "milestoned":
    case "demilestoned":
      return { action: fact.kind, milestone: githubMilestone(url, repository, fact.milestone) };
    case "commented":
      return { action: "created", comment: present(fact.comment) };
    case "comment_edited":
      return { action: "edited", comment: present(fact.comment), changes: { body: from(fact.oldBody) } };
    case "comment_deleted":
      return { action: "deleted", comment: present(fact.comment) };
    case "pushed":
    case "force_pushed":
      return { action: "synchronize", before: fact.before, after: fact.after };
    case "review_requested":
    case "review_request_removed":
      if (fact.reviewer.kind === "team")
        return { action: fact.kind, requested_team: githubRequestedTeam(url, fact.reviewer) };
      return { action: fact.kind, requested_reviewer: githubUser(url, fact.reviewer) };
    case "reviewed":
      return { action: "submitted", review: githubReview(url, repository, fact.review) };
    case "review_dismissed":
      return { action: "dismissed", review: githubReview(url, repository, fact.review) };
    case "auto_merge_disabled":
      return { action: fact.kind, reason: "Manually disabled by user" };
    case "auto_merge_cancelled":
      return { action: "auto_merge_disabled", reason: fact.reason };
    case "ejected":
      return { action: "dequeued", reason: DEQUEUE_REASONS[fact.cause ?? "unknown"], explanation: fact.reason };
    case "rules_bypassed":
    case "branch_restored":
    case "branch_deleted":
      return null;
  }
}

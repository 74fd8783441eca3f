// What can happen to an issue or pull request. Its timeline, workflows, webhooks and notifications all derive from this.
import type { Reviewer } from "../pulls/review-requests.ts";
import type { DetailedComment, DetailedReview } from "./details.ts";
import type { LockReason } from "./issues.ts";
import type { Assignee, Label } from "./labels.ts";
import type { Milestone } from "./milestones.ts";

export type Closing =
  | { kind: "closed"; reason: "completed" | "not_planned" }
  | { kind: "closed_by_commit"; sha: string }
  | { kind: "closed_by_pull"; number: number }
  | { kind: "closed_by_deletion"; branch: string }
  | { kind: "merged"; branch: string; sha: string };

export type EjectionCause = "removal" | "conflict" | "failure" | "timeout" | "rules" | "clearing";

export type IssueFact =
  | Closing
  | { kind: "opened" }
  | { kind: "reopened" }
  | { kind: "edited"; oldTitle?: string; oldBody?: string }
  | { kind: "labeled" | "unlabeled"; label: Label }
  | { kind: "assigned" | "unassigned"; assignee: Assignee }
  | { kind: "milestoned" | "demilestoned"; milestone: Milestone }
  | { kind: "locked"; reason: LockReason | null }
  | { kind: "unlocked" }
  | { kind: "commented" | "comment_deleted"; comment: DetailedComment }
  | { kind: "comment_edited"; comment: DetailedComment; oldBody: string }
  // The rest happen only to pull requests.
  | { kind: "pushed" | "force_pushed"; before: string; after: string }
  | {
      kind: "base_changed" | "base_rewound";
      oldBranch: string;
      oldSha: string;
      branch: string;
      endedApprovals: number;
      /** The pull request that it was stacked on, if it was the merging of that one which changed the base. */
      parent?: number;
    }
  | { kind: "converted_to_draft" | "ready_for_review" }
  | { kind: "review_requested"; reviewer: Reviewer; isCodeOwner: boolean }
  | { kind: "review_request_removed"; reviewer: Reviewer }
  | { kind: "reviewed"; review: DetailedReview }
  | { kind: "review_dismissed"; review: DetailedReview; reason: string }
  | { kind: "auto_merge_enabled"; method: string }
  | { kind: "auto_merge_disabled" }
  | { kind: "auto_merge_cancelled"; reason: string; enablerId: number }
  | { kind: "enqueued" }
  | { kind: "ejected"; reason: string; cause?: EjectionCause }
  | { kind: "rules_bypassed"; branch: string; reason: string }
  | { kind: "branch_deleted" | "branch_restored"; branch: string };

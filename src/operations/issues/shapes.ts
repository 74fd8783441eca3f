// What the operations on issues and pull requests return.

import * as v from "valibot";
import { issuePath, milestonePath } from "../../common/links.ts";
import { isoTime } from "../../common/time.ts";
import type { Comment } from "../../forge/issues/comments.ts";
import type { DetailedComment, DetailedIssue, DetailedPull } from "../../forge/issues/details.ts";
import type { Label } from "../../forge/issues/labels.ts";
import type { Milestone } from "../../forge/issues/milestones.ts";
import type { Reaction } from "../../forge/issues/reactions.ts";
import { sentenceOf, TIMELINE_KINDS, type TimelineEntry } from "../../forge/issues/timeline.ts";
import { headLabel, isFromFork, MERGE_METHODS } from "../../forge/pulls/pulls.ts";
import { type Review, VERDICTS } from "../../forge/pulls/reviews.ts";
import { Time } from "../fields.ts";
import type { RepositoryContext } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";
import { LockReason, ReactionContent, State } from "./fields.ts";

export const LabelSummary = v.object({ id: v.number(), name: v.string(), colour: v.string(), description: v.string() });
export type LabelSummary = v.InferOutput<typeof LabelSummary>;

export function summariseLabel({ id, name, colour, description }: Label): LabelSummary {
  return { id, name, colour, description };
}

type InRepository = Pick<RepositoryContext, "app" | "repository">;

export const MilestoneSummary = v.object({
  number: v.number(),
  title: v.string(),
  description: v.string(),
  state: State,
  open_issues: v.pipe(v.number(), v.description("Pull requests count too.")),
  closed_issues: v.number(),
  url: v.string(),
  due_on: v.nullable(Time),
  closed_at: v.nullable(Time),
});
export type MilestoneSummary = v.InferOutput<typeof MilestoneSummary>;

export function summariseMilestone({ app, repository }: InRepository, milestone: Milestone): MilestoneSummary {
  const { number, title, description, state } = milestone;
  return {
    number,
    title,
    description,
    state,
    open_issues: milestone.openIssues,
    closed_issues: milestone.closedIssues,
    url: app.url + milestonePath(repository, milestone),
    due_on: isoTime(milestone.dueAt),
    closed_at: isoTime(milestone.closedAt),
  };
}

export const IssueSummary = v.object({
  number: v.number(),
  kind: v.picklist(["issue", "pull"]),
  title: v.string(),
  body: v.string(),
  state: State,
  state_reason: v.nullable(v.picklist(["completed", "not_planned", "reopened"])),
  author: v.string(),
  labels: v.array(LabelSummary),
  assignees: v.array(v.string()),
  milestone: v.nullable(MilestoneSummary),
  locked: v.boolean(),
  lock_reason: v.nullable(LockReason),
  comments: v.number(),
  url: v.string(),
  created_at: Time,
  updated_at: Time,
  closed_at: v.nullable(Time),
});
export type IssueSummary = v.InferOutput<typeof IssueSummary>;

export function summariseIssue({ app, repository }: InRepository, issue: DetailedIssue): IssueSummary {
  const { number, kind, title, body, state, author } = issue;
  const { inConversation, inThreads } = issue.comments;
  return {
    number,
    kind,
    title,
    body,
    state,
    author,
    state_reason: issue.stateReason,
    labels: issue.labels.map(summariseLabel),
    assignees: issue.assignees.map(({ name }) => name),
    milestone: issue.milestone && summariseMilestone({ app, repository }, issue.milestone),
    locked: issue.isLocked === 1,
    lock_reason: issue.lockReason,
    comments: inConversation + inThreads,
    url: app.url + issuePath(repository, issue),
    created_at: isoTime(issue.createdAt),
    updated_at: isoTime(issue.updatedAt),
    closed_at: isoTime(issue.closedAt),
  };
}

export const PullSummary = v.object({
  ...IssueSummary.entries,
  draft: v.boolean(),
  head: v.pipe(v.string(), v.description("A branch, or owner:branch for a fork's.")),
  head_sha: v.string(),
  from_fork: v.boolean(),
  base: v.string(),
  base_sha: v.string(),
  fork_point: v.pipe(v.string(), v.description("Where the head left the base. The diff starts here.")),
  merge_sha: v.pipe(v.nullable(v.string()), v.description("A trial merge. Once merged, the commit that landed.")),
  conflicts: v.array(v.string()),
  commits: v.number(),
  changed_files: v.number(),
  additions: v.number(),
  deletions: v.number(),
  merged_at: v.nullable(Time),
  merged_by: v.nullable(v.string()),
  auto_merge: v.nullable(v.object({ method: v.picklist(MERGE_METHODS), enabled_by: v.string() })),
  requested_reviewers: v.pipe(v.array(v.string()), v.description("Users, and teams as organisation/team.")),
});
export type PullSummary = v.InferOutput<typeof PullSummary>;

export function summarisePull(context: InRepository, pull: DetailedPull): PullSummary {
  return {
    ...summariseIssue(context, pull),
    draft: pull.isDraft === 1,
    head: headLabel(pull),
    head_sha: pull.headSha,
    from_fork: isFromFork(pull),
    base: pull.baseBranch,
    base_sha: pull.baseSha,
    fork_point: pull.forkPoint,
    merge_sha: pull.mergeSha,
    conflicts: pull.conflicts,
    commits: pull.commits,
    changed_files: pull.changedFiles,
    additions: pull.additions,
    deletions: pull.deletions,
    merged_at: isoTime(pull.mergedAt),
    merged_by: pull.mergedBy,
    auto_merge: pull.autoMerge && { method: pull.autoMerge.method, enabled_by: pull.autoMerge.user },
    requested_reviewers: pull.requestedReviewers.map(({ name }) => name),
  };
}

export function summariseEither(context: InRepository, issue: DetailedIssue): IssueSummary | PullSummary {
  return issue.kind === "pull" ? summarisePull(context, issue) : summariseIssue(context, issue);
}

const WRITTEN = { id: v.number(), author: v.string(), body: v.string(), created_at: Time };

export const CommentSummary = v.object({
  ...WRITTEN,
  thread: v.nullable(v.number()),
  review: v.pipe(v.nullable(v.number()), v.description("The review that it was sent with.")),
  applied_sha: v.pipe(v.nullable(v.string()), v.description("The commit that applied its suggestion.")),
  hidden_as: v.pipe(v.nullable(v.string()), v.description("Why it is folded away, if it is.")),
  updated_at: Time,
});
export type CommentSummary = v.InferOutput<typeof CommentSummary>;

export function summariseComment({ id, author, body, ...comment }: Comment): CommentSummary {
  return {
    id,
    author,
    body,
    thread: comment.threadId,
    review: comment.reviewId,
    applied_sha: comment.appliedSha,
    hidden_as: comment.hiddenAs,
    created_at: isoTime(comment.createdAt),
    updated_at: isoTime(comment.updatedAt),
  };
}

export const OneComment = v.object({ comment: CommentSummary, ...recordField<DetailedComment>() });

export function oneComment(comment: DetailedComment): v.InferOutput<typeof OneComment> {
  return { comment: summariseComment(comment), [RECORD]: comment };
}

export const NoteSummary = v.object({
  ...WRITTEN,
  kind: v.picklist(TIMELINE_KINDS),
  fields: v.pipe(v.record(v.string(), v.union([v.string(), v.number()])), v.description("What the body is made from.")),
});
export type NoteSummary = v.InferOutput<typeof NoteSummary>;

export function summariseNote(entry: TimelineEntry): NoteSummary {
  const { id, author, kind, fields, createdAt } = entry;
  return { id, author, kind, fields, body: sentenceOf(entry), created_at: isoTime(createdAt) };
}

export const ReviewSummary = v.object({
  ...WRITTEN,
  verdict: v.picklist(VERDICTS),
  sha: v.string(),
  dismissed: v.boolean(),
});
export type ReviewSummary = v.InferOutput<typeof ReviewSummary>;

export function summariseReview({ id, author, body, verdict, sha, isDismissed, createdAt }: Review): ReviewSummary {
  return { id, author, body, verdict, sha, dismissed: isDismissed === 1, created_at: isoTime(createdAt) };
}

export const ReactionSummary = v.object({
  id: v.number(),
  comment: v.pipe(v.nullable(v.number()), v.description("Null for one on the issue or pull request itself.")),
  content: ReactionContent,
  author: v.string(),
  author_id: v.number(),
  created_at: Time,
});
export type ReactionSummary = v.InferOutput<typeof ReactionSummary>;

export function summariseReaction({ id, commentId, content, author, authorId, createdAt }: Reaction): ReactionSummary {
  return { id, comment: commentId, content, author, author_id: authorId, created_at: isoTime(createdAt) };
}

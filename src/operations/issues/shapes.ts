// What the operations on issues and pull requests take and return.
import * as v from "valibot";
import { Words } from "../../common/fields.ts";
import { isoTime } from "../../common/time.ts";
import { type Comment, countComments, listComments, type Thread } from "../../forge/issues/comments.ts";
import { type Issue, issuePath } from "../../forge/issues/issues.ts";
import { assigneesOf, type Label, labelsOf } from "../../forge/issues/labels.ts";
import { REACTIONS, type Reaction } from "../../forge/issues/reactions.ts";
import { headLabel, isFromFork, MERGE_METHODS, type Pull } from "../../forge/pulls/pulls.ts";
import { type Review, VERDICTS } from "../../forge/pulls/reviews.ts";
import { isSha } from "../../git/refs.ts";
import { Name, omittable, PAGE_FIELDS, Time } from "../fields.ts";
import type { RepositoryContext } from "../operation.ts";

export const Body = v.pipe(v.string(), v.maxLength(65_536));
export const Remark = v.pipe(
  Body,
  v.check((text) => text.trim() !== "", "must not be empty"),
);
export const Sha = v.pipe(v.string(), v.check(isSha, "must be a commit's full id"));
export const Side = v.picklist(["LEFT", "RIGHT"]);
export const Method = v.optional(v.picklist(MERGE_METHODS), "merge");
export const State = v.picklist(["open", "closed"]);
export const LabelName = v.pipe(Name, v.maxLength(50), v.regex(/^[^,\n]*$/, "must not have a comma or line break"));

export const TRIAGE_FIELDS = {
  labels: v.optional(v.pipe(Words, v.maxLength(100), v.array(LabelName))),
  assignees: v.optional(v.pipe(Words, v.maxLength(10))),
};

export const FILTER_FIELDS = {
  state: v.optional(v.picklist(["open", "closed", "all"]), "open"),
  label: omittable(v.string()),
  assignee: omittable(v.string()),
  author: omittable(v.string()),
  q: omittable(v.string()),
  ...PAGE_FIELDS,
};

export const LabelSummary = v.object({ id: v.number(), name: v.string(), colour: v.string(), description: v.string() });
export type LabelSummary = v.InferOutput<typeof LabelSummary>;

export function summariseLabel({ id, name, colour, description }: Label): LabelSummary {
  return { id, name, colour, description };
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
  comments: v.number(),
  url: v.string(),
  created_at: Time,
  updated_at: Time,
  closed_at: v.nullable(Time),
});
export type IssueSummary = v.InferOutput<typeof IssueSummary>;

export function summariseIssue({ app, repository }: RepositoryContext, issue: Issue): IssueSummary {
  const { number, kind, title, body, state, author } = issue;
  const { inConversation, inThreads } = countComments(app.db, issue);
  return {
    number,
    kind,
    title,
    body,
    state,
    author,
    state_reason: issue.stateReason,
    labels: labelsOf(app.db, issue).map(summariseLabel),
    assignees: assigneesOf(app.db, issue).map(({ name }) => name),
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
});
export type PullSummary = v.InferOutput<typeof PullSummary>;

export function summarisePull(context: RepositoryContext, pull: Pull): PullSummary {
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
  };
}

const WRITTEN = { id: v.number(), author: v.string(), body: v.string(), created_at: Time };

export const CommentSummary = v.object({ ...WRITTEN, thread: v.nullable(v.number()), updated_at: Time });
export type CommentSummary = v.InferOutput<typeof CommentSummary>;

export function summariseComment({ id, author, body, threadId, createdAt, updatedAt }: Comment): CommentSummary {
  return { id, author, body, thread: threadId, created_at: isoTime(createdAt), updated_at: isoTime(updatedAt) };
}

export const NoteSummary = v.object(WRITTEN);
export type NoteSummary = v.InferOutput<typeof NoteSummary>;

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

export const ThreadSummary = v.object({
  id: v.number(),
  path: v.string(),
  side: Side,
  line: v.pipe(v.nullable(v.number()), v.description("Null once a push has changed the line.")),
  original_line: v.number(),
  excerpt: v.string(),
  resolved_by: v.nullable(v.string()),
  created_at: Time,
  comments: v.array(CommentSummary),
});
export type ThreadSummary = v.InferOutput<typeof ThreadSummary>;

export function summariseThreads({ app }: RepositoryContext, issue: Issue, threads: Thread[]): ThreadSummary[] {
  const comments = Map.groupBy(listComments(app.db, issue), ({ threadId }) => threadId);
  return threads.map(({ id, path, side, line, excerpt, ...thread }) => ({
    id,
    path,
    side,
    line,
    excerpt,
    original_line: thread.originalLine,
    resolved_by: thread.resolvedBy,
    created_at: isoTime(thread.createdAt),
    comments: (comments.get(id) ?? []).map(summariseComment),
  }));
}

export const ReactionContent = v.picklist(Object.keys(REACTIONS) as Reaction["content"][]);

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

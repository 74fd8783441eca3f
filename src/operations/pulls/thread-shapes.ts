// What the operations on threads and pending comments take and return.
import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { isoTime } from "../../common/time.ts";
import type { Anchor, Comment, Thread } from "../../forge/issues/comments.ts";
import type { PendingComment } from "../../forge/pulls/pending-comments.ts";
import { omittable, Time } from "../fields.ts";
import { Remark, Side } from "../issues/fields.ts";
import { CommentSummary, summariseComment } from "../issues/shapes.ts";

export const DIFF_COMMENT_FIELDS = {
  path: v.string(),
  line: v.pipe(omittable(Positive), v.description("Without it, the comment is on the whole file.")),
  start_line: v.pipe(omittable(Positive), v.description("Where a range that ends at line begins.")),
  side: v.optional(Side, "RIGHT"),
  body: Remark,
};

const AnchorSummary = v.object({
  path: v.string(),
  side: Side,
  subject: v.picklist(["line", "file"]),
  line: v.pipe(v.nullable(v.number()), v.description("Null once a push has changed its lines. 1 for a whole file.")),
  lines: v.pipe(v.number(), v.description("How many lines it is about. The last of them is line.")),
  original_sha: v.string(),
  original_path: v.string(),
  original_line: v.number(),
  excerpt: v.string(),
});
export type AnchorSummary = v.InferOutput<typeof AnchorSummary>;

function summariseAnchor({ path, side, subject, line, excerpt, ...anchor }: Anchor): AnchorSummary {
  return {
    path,
    side,
    subject,
    line,
    lines: anchor.earlierLines + 1,
    original_sha: anchor.originalSha,
    original_path: anchor.originalPath,
    original_line: anchor.originalLine,
    excerpt,
  };
}

export const ThreadSummary = v.object({
  id: v.number(),
  ...AnchorSummary.entries,
  resolved_by: v.nullable(v.string()),
  created_at: Time,
  comments: v.array(CommentSummary),
});
export type ThreadSummary = v.InferOutput<typeof ThreadSummary>;

export function summariseThreads(threads: Thread[], theirComments: Comment[]): ThreadSummary[] {
  const comments = Map.groupBy(theirComments, ({ threadId }) => threadId);
  return threads.map((thread) => ({
    id: thread.id,
    ...summariseAnchor(thread),
    resolved_by: thread.resolvedBy,
    created_at: isoTime(thread.createdAt),
    comments: (comments.get(thread.id) ?? []).map(summariseComment),
  }));
}

export const PendingSummary = v.object({
  id: v.number(),
  thread: v.pipe(v.nullable(v.number()), v.description("The thread that it replies in.")),
  ...AnchorSummary.entries,
  body: v.string(),
  created_at: Time,
});
export type PendingSummary = v.InferOutput<typeof PendingSummary>;

export function summarisePending({ id, threadId, anchor, body, createdAt }: PendingComment): PendingSummary {
  return { id, thread: threadId, ...summariseAnchor(anchor), body, created_at: isoTime(createdAt) };
}

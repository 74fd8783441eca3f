// Comments, in the conversation and in threads on the diff.

import type { HidingReason } from "../../common/hiding-reasons.ts";
import { refuse } from "../../common/refusal.ts";
import type { Side } from "../../git/hunks.ts";
import type { Db } from "../../store/database.ts";
import {
  type ListQuery,
  type Order,
  type Page,
  type PageRequest,
  selectAll,
  selectIn,
  selectPage,
} from "../../store/query.ts";
import type { Repository } from "../repositories.ts";
import type { Authored, Issue } from "./issues.ts";

export type Comment = Authored & {
  id: number;
  issueId: number;
  threadId: number | null;
  /** The review that it was sent with. */
  reviewId: number | null;
  /** The commit that applied its suggestion. */
  appliedSha: string | null;
  body: string;
  updatedAt: number;
  /** Why it is folded away, if it is. */
  hiddenAs: HidingReason | null;
};

export function findComment(db: Db, repository: Repository, id: number): Comment {
  const comment = db.get<Comment>(
    `SELECT comments.* FROM comments JOIN issues ON issues.id = issueId
     WHERE comments.id = $id AND repositoryId = $repositoryId`,
    { id, repositoryId: repository.id },
  );
  return comment ?? refuse("not_found", `${repository.fullName} has no comment ${id}.`);
}

export type CommentFilter = { issueId: number; inThreads: boolean; since?: number; reviewId?: number };

const COMMENTS: ListQuery<CommentFilter> = {
  select: "SELECT * FROM comments",
  key: "comments.id",
  filters: {
    issueId: "issueId = $issueId",
    inThreads: "(threadId IS NOT NULL) = $inThreads",
    since: "updatedAt >= $since",
    reviewId: "reviewId = $reviewId",
  },
};

/** Oldest first. */
export function allComments(db: Db, filter: CommentFilter): Comment[] {
  return selectAll(db, COMMENTS, filter, { direction: "asc" });
}

/** Oldest first. */
export function listComments(db: Db, search: CommentFilter & PageRequest & Order): Page<Comment> {
  return selectPage(db, COMMENTS, search, { ...search, direction: search.direction ?? "asc" });
}

export function loadComments(db: Db, ids: number[]): Comment[] {
  return selectIn(db, "SELECT * FROM comments", "id", ids);
}

export type CommentOutline = Pick<Comment, "id" | "issueId" | "threadId" | "reviewId" | "updatedAt">;

/** Where the comments of these issues are, oldest first, without their texts. */
export function outlineComments(db: Db, issueIds: number[]): CommentOutline[] {
  return selectIn(
    db,
    "SELECT id, issueId, threadId, reviewId, updatedAt FROM comments",
    "issueId",
    issueIds,
    "ORDER BY id",
  );
}

export type CommentCounts = { inConversation: number; inThreads: number };

/** By the id of the issue. One with no comments is left out. */
export function countComments(db: Db, issueIds: number[]): Map<number, CommentCounts> {
  const select =
    "SELECT issueId, count(*) - count(threadId) AS inConversation, count(threadId) AS inThreads FROM comments";
  const rows = selectIn<CommentCounts & { issueId: number }>(db, select, "issueId", issueIds, "GROUP BY issueId");
  return new Map(rows.map(({ issueId, ...counts }) => [issueId, counts]));
}

/** A discussion of a line, a range or a file in a pull request's diff. Each path is the file's name on that side. */
export type Thread = {
  id: number;
  issueId: number;
  side: Side;
  /** The line of a thread about a whole file is always 1. */
  subject: "line" | "file";
  /** How many lines above its own a range also covers. */
  earlierLines: number;
  originalSha: string;
  originalPath: string;
  originalLine: number;
  /** The line as it was, after the rest of its range or the few above it. */
  excerpt: string;
  path: string;
  /** Null once a push has changed any of its lines, which makes the thread outdated. */
  line: number | null;
  resolvedBy: string | null;
  createdAt: number;
};

/** What a thread is about. */
export type Anchor = Omit<Thread, "id" | "issueId" | "resolvedBy" | "createdAt">;

export function listThreads(db: Db, { id }: Issue): Thread[] {
  return db.all("SELECT * FROM threads WHERE issueId = $id ORDER BY id", { id });
}

export function findThread(db: Db, issue: Issue, id: number): Thread {
  const thread = db.get<Thread>("SELECT * FROM threads WHERE id = $id AND issueId = $issueId", {
    id,
    issueId: issue.id,
  });
  return thread ?? refuse("not_found", `#${issue.number} has no thread ${id}.`);
}

/** Oldest first. */
export function threadsWith(db: Db, column: "id" | "issueId", values: number[]): Thread[] {
  return selectIn(db, "SELECT * FROM threads", column, values, "ORDER BY id");
}

// Comments, in the conversation and in threads on the diff.
import { refuse } from "../../common/refusal.ts";
import type { Side } from "../../git/hunks.ts";
import type { Db } from "../../store/database.ts";
import type { Repository } from "../repositories.ts";
import type { Authored, Issue } from "./issues.ts";

export type Comment = Authored & {
  id: number;
  issueId: number;
  threadId: number | null;
  body: string;
  updatedAt: number;
};

export function findComment(db: Db, repository: Repository, id: number): Comment {
  const comment = db.get<Comment>(
    `SELECT comments.* FROM comments JOIN issues ON issues.id = issueId
     WHERE comments.id = $id AND repositoryId = $repositoryId`,
    { id, repositoryId: repository.id },
  );
  return comment ?? refuse("not_found", `${repository.fullName} has no comment ${id}.`);
}

/** Oldest first, with those in threads. */
export function listComments(db: Db, { id }: Issue): Comment[] {
  return db.all("SELECT * FROM comments WHERE issueId = $id ORDER BY id", { id });
}

export function countComments(db: Db, { id }: Issue): { inConversation: number; inThreads: number } {
  const sql = `SELECT count(*) - count(threadId) AS inConversation, count(threadId) AS inThreads
               FROM comments WHERE issueId = $id`;
  return db.get(sql, { id }) ?? { inConversation: 0, inThreads: 0 };
}

/** A discussion of one line of a pull request's diff. Each path is the file's name on that side. */
export type Thread = {
  id: number;
  issueId: number;
  side: Side;
  originalSha: string;
  originalPath: string;
  originalLine: number;
  /** The line as it was, after the few above it. */
  excerpt: string;
  path: string;
  /** Null once a push has changed the line, which makes the thread outdated. */
  line: number | null;
  resolvedBy: string | null;
  createdAt: number;
};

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

export function firstCommentId(db: Db, { id }: Thread): number | undefined {
  return db.column<number>("SELECT id FROM comments WHERE threadId = $id ORDER BY id LIMIT 1", { id })[0];
}

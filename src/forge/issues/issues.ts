// The records that issues and pull requests have in common.

import { refuse } from "../../common/refusal.ts";
import type { Bit, Db } from "../../store/database.ts";
import { loadMany, selectIn } from "../../store/query.ts";
import type { ChangeContext } from "../change-context.ts";
import type { Repository } from "../repositories.ts";

export type Authored = { authorId: number; author: string; createdAt: number };

/** By GitHub's names. */
export const LOCK_REASONS = ["off-topic", "too heated", "resolved", "spam"] as const;
export type LockReason = (typeof LOCK_REASONS)[number];

export type Issue = Authored & {
  id: number;
  repositoryId: number;
  number: number;
  kind: "issue" | "pull";
  title: string;
  body: string;
  state: "open" | "closed";
  stateReason: "completed" | "not_planned" | "reopened" | null;
  updatedAt: number;
  /** Of both kinds, on the conversation and on lines. */
  commentCount: number;
  closedAt: number | null;
  milestoneId: number | null;
  isLocked: Bit;
  lockReason: LockReason | null;
};

export function authoredBy({ app, sender }: ChangeContext): Authored {
  return { authorId: sender.id, author: sender.name, createdAt: app.now() };
}

export function issueById(db: Db, id: number): Issue {
  return db.get<Issue>("SELECT * FROM issues WHERE id = $id", { id }) ?? refuse("not_found", "It no longer exists.");
}

export function loadIssues(db: Db, ids: number[]): Map<number, Issue> {
  return loadMany(db, "SELECT * FROM issues", "id", ids);
}

export function lookUpIssue(db: Db, { id }: Repository, number: number): Issue | undefined {
  return db.get("SELECT * FROM issues WHERE repositoryId = $id AND number = $number", { id, number });
}

export function findIssue(db: Db, repository: Repository, number: number): Issue {
  const issue = lookUpIssue(db, repository, number);
  return issue ?? refuse("not_found", `${repository.fullName} has no issue or pull request #${number}.`);
}

export function nextNumber(db: Db, { id }: Repository): number {
  const sql = `SELECT max(reservedNumbers, coalesce((SELECT max(number) FROM issues WHERE repositoryId = $id), 0))
               FROM repositories WHERE id = $id`;
  const [last] = db.column<number>(sql, { id });
  return (last ?? 0) + 1;
}

export function insertIssue(context: ChangeContext, details: Pick<Issue, "kind" | "title" | "body">): Issue {
  const { app, repository } = context;
  const place = { repositoryId: repository.id, number: nextNumber(app.db, repository) };
  return issueById(
    app.db,
    app.db.insert("issues", { ...place, ...details, ...authoredBy(context), updatedAt: app.now() }),
  );
}

/** Those of the repository's that have one of these ids, or numbers. */
export function issuesWith(db: Db, { id }: Repository, column: "id" | "number", values: number[]): Issue[] {
  // The plus keeps SQLite from reading all of the repository's to find a few by their ids.
  const owner = column === "id" ? "+repositoryId" : "repositoryId";
  return selectIn(db, "SELECT * FROM issues", column, values, `AND ${owner} = ${id}`);
}

export function kindsAmong(db: Db, { id }: Repository, ids: number[]): Pick<Issue, "id" | "kind">[] {
  return selectIn(db, "SELECT id, kind FROM issues", "id", ids, `AND +repositoryId = ${id}`);
}

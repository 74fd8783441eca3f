// The records that issues and pull requests have in common.

import { refuse } from "../../common/refusal.ts";
import type { Db } from "../../store/database.ts";
import type { ChangeContext } from "../change-context.ts";
import type { Repository } from "../repositories.ts";

export type Authored = { authorId: number; author: string; createdAt: number };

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
  closedAt: number | null;
};

export function authoredBy({ app, sender }: ChangeContext): Authored {
  return { authorId: sender.id, author: sender.name, createdAt: app.now() };
}

export function issueById(db: Db, id: number): Issue {
  return db.get<Issue>("SELECT * FROM issues WHERE id = $id", { id }) ?? refuse("not_found", "It no longer exists.");
}

export function lookUpIssue(db: Db, { id }: Repository, number: number): Issue | undefined {
  return db.get("SELECT * FROM issues WHERE repositoryId = $id AND number = $number", { id, number });
}

export function findIssue(db: Db, repository: Repository, number: number): Issue {
  const issue = lookUpIssue(db, repository, number);
  return issue ?? refuse("not_found", `${repository.fullName} has no issue or pull request #${number}.`);
}

export function nextNumber(db: Db, { id }: Repository): number {
  const [last] = db.column<number | null>("SELECT max(number) FROM issues WHERE repositoryId = $id", { id });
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

export type IssueFilter = {
  kind?: Issue["kind"];
  state?: Issue["state"];
  label?: string;
  assignee?: string;
  author?: string;
  /** Words that the title or body has. */
  q?: string;
  /** For pull requests: a branch, and a branch or `owner:branch`. */
  base?: string;
  head?: string;
};

const FILTER_TESTS: Record<keyof IssueFilter, string> = {
  kind: "kind = $kind",
  state: "state = $state",
  author: "author = $author COLLATE NOCASE",
  q: "instr(lower(title || ' ' || body), lower($q)) > 0",
  label: `EXISTS (SELECT 1 FROM issue_labels JOIN labels ON labels.id = labelId
                  WHERE issueId = issues.id AND labels.name = $label)`,
  assignee: `EXISTS (SELECT 1 FROM issue_assignees JOIN accounts ON accounts.id = userId
                     WHERE issueId = issues.id AND accounts.name = $assignee)`,
  base: "EXISTS (SELECT 1 FROM pulls WHERE issueId = issues.id AND baseBranch = $base)",
  head: `EXISTS (SELECT 1 FROM pulls
                 WHERE issueId = issues.id AND $head IN (headBranch, headOwner || ':' || headBranch))`,
};

/** Newest first, starting below the number `before`. */
export function listIssues(db: Db, { id }: Repository, filter: IssueFilter, limit: number, before?: number): Issue[] {
  const tests = Object.entries(FILTER_TESTS).filter(([name]) => filter[name as keyof IssueFilter] !== undefined);
  return db.all(
    `SELECT * FROM issues
     WHERE repositoryId = $id AND number < $before ${tests.map(([, test]) => `AND ${test}`).join(" ")}
     ORDER BY number DESC LIMIT $limit`,
    { ...filter, id, limit, before: before ?? Number.MAX_SAFE_INTEGER },
  );
}

export function issuePath({ fullName }: Repository, { kind, number }: Pick<Issue, "kind" | "number">): string {
  return `/${fullName}/${kind === "pull" ? "pull" : "issues"}/${number}`;
}

/** The small print of a conversation. The text follows its author's name, as in "closed this". */
export type Note = { id: number; author: string; text: string; createdAt: number };

export function addNote({ app, sender }: ChangeContext, issue: Issue, text: string): void {
  app.db.insert("issue_notes", { issueId: issue.id, author: sender.name, text, createdAt: app.now() });
}

export function listNotes(db: Db, { id }: Issue): Note[] {
  return db.all("SELECT * FROM issue_notes WHERE issueId = $id ORDER BY id", { id });
}

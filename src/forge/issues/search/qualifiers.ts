// Each qualifier, as SQL. The columns of `issues` that are tested here have to be in the indexes of migrations/0002/search.sql.
import { everyNameOf } from "../../../accounts/names.ts";
import { refuse } from "../../../common/refusal.ts";
import { quote } from "../../../common/words.ts";
import { roleOf } from "../../access.ts";
import { findRepository } from "../../repositories.ts";
import { PULL_QUALIFIERS, pullWhere } from "./pull-qualifiers.ts";
import { parseRange, type ReadSpan, readNumber, readTime } from "./ranges.ts";
import { among, ofPerson, oneOfThese, type Test } from "./scope.ts";

export const REACTION_COUNT = "(SELECT count(*) FROM reactions WHERE issueId = issues.id AND commentId IS NULL)";

const KINDS = { issue: "kind = 'issue'", pr: "kind = 'pull'", "pull-request": "kind = 'pull'" };
const STATES = { open: "state = 'open'", closed: "state = 'closed'", merged: pullWhere("mergedAt NOT NULL") };

const HAS = {
  label: "EXISTS (SELECT 1 FROM issue_labels WHERE issueId = issues.id)",
  assignee: "EXISTS (SELECT 1 FROM issue_assignees WHERE issueId = issues.id)",
  milestone: "milestoneId NOT NULL",
};

function repositoryWhere(test: string): string {
  return `+repositoryId IN (SELECT id FROM repositories WHERE ${test})`;
}

function within(expression: string, read: ReadSpan, example: string): Test {
  return (value, { name, bind }) => {
    const range = parseRange(value, read);
    if (!range) refuse("invalid", `${name}: cannot be ${quote(value)}. Write it like ${name}:${example}.`);
    return `${expression} BETWEEN ${bind(range.least)} AND ${bind(range.beyond - 1)}`;
  };
}

const during = (column: string): Test => within(column, readTime, ">=2030-01-31, or as 2030-01-01..2030-01-31");
const counted = (expression: string): Test => within(expression, readNumber, ">10, or as 10..20");

const isAuthor = (name: string): string => `author = ${name} COLLATE NOCASE`;
const assignedTo = (name: string): string =>
  `SELECT issueId FROM issue_assignees WHERE userId = (SELECT id FROM accounts WHERE name = ${name})`;
const mentioning = (name: string): string => `SELECT issueId FROM issue_mentions WHERE name IN (${everyNameOf(name)})`;
const commentedOnBy = (name: string): string =>
  `SELECT issueId FROM comments WHERE ${isAuthor(name)} UNION ALL SELECT issueId FROM reviews WHERE ${isAuthor(name)}`;

const isAssignee = ofPerson((name) => among(assignedTo(name)));
const isOwner = ofPerson((name) => repositoryWhere(`ownerId = (SELECT id FROM accounts WHERE name = ${name})`));
const has = oneOfThese(HAS);

export const QUALIFIERS: Record<string, Test> = {
  is: oneOfThese({
    ...KINDS,
    ...STATES,
    unmerged: pullWhere("mergedAt IS NULL"),
    draft: pullWhere("isDraft"),
    queued: among("SELECT issueId FROM merge_queue_entries WHERE state = 'testing'"),
    locked: "isLocked",
    unlocked: "NOT isLocked",
    public: repositoryWhere("NOT isPrivate"),
    private: repositoryWhere("isPrivate"),
  }),
  type: oneOfThese(KINDS),
  state: oneOfThese(STATES),
  reason: oneOfThese({
    completed: "stateReason = 'completed'",
    "not planned": "stateReason = 'not_planned'",
    "not-planned": "stateReason = 'not_planned'",
  }),

  author: ofPerson(isAuthor),
  assignee: (value, scope) => (value === "*" ? HAS.assignee : isAssignee(value, scope)),
  mentions: ofPerson((name) => among(mentioning(name))),
  commenter: ofPerson((name) => among(commentedOnBy(name))),
  involves: ofPerson((name) => {
    const others = [assignedTo, mentioning, commentedOnBy].map((select) => select(name));
    return `${isAuthor(name)} OR ${among(others.join(" UNION ALL "))}`;
  }),

  label: (value, { bind }) => {
    return among(
      `SELECT issueId FROM issue_labels WHERE labelId IN (SELECT id FROM labels WHERE name = ${bind(value)})`,
    );
  },
  milestone: (value, { bind }) => {
    return value === "*" ? HAS.milestone : `+milestoneId IN (SELECT id FROM milestones WHERE title = ${bind(value)})`;
  },
  has,
  no: (value, scope) => `NOT (${has(value, scope)})`,

  repo: (value, { db, actor, bind }) => {
    const [, owner = "", name = ""] = /^([^/]+)\/(.+)$/s.exec(value) ?? [];
    if (!owner) refuse("invalid", `repo: cannot be ${quote(value)}. Write it like repo:owner/name.`);
    const repository = findRepository(db, owner, name);
    if (!repository || !roleOf(db, actor, repository)) {
      refuse("invalid", `There is no repository ${value}, or you do not have access to it.`);
    }
    return `+repositoryId = ${bind(repository.id)}`;
  },
  org: isOwner,
  user: isOwner,
  archived: oneOfThese({ true: repositoryWhere("isArchived"), false: repositoryWhere("NOT isArchived") }),

  created: during("createdAt"),
  updated: during("updatedAt"),
  closed: during("closedAt"),
  merged: (value, scope) => pullWhere(during("mergedAt")(value, scope)),
  comments: counted("commentCount"),
  reactions: counted(REACTION_COUNT),

  ...PULL_QUALIFIERS,
};

/** As on GitHub, two of one group mean either. Two of any other qualifier mean both. */
export const GROUPS: Record<string, string> = {
  repo: "place",
  org: "place",
  user: "place",
  author: "author",
  involves: "involves",
};

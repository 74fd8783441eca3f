// Issues and pull requests, and what is said on them, as records for GraphQL.
import * as v from "valibot";
import type { Refusal } from "../../common/refusal.ts";
import { authorise, whyNot } from "../../forge/access.ts";
import { withAssociations } from "../../forge/issues/associations.ts";
import { loadComments, outlineComments } from "../../forge/issues/comments.ts";
import { type DetailedIssue, detailIssues } from "../../forge/issues/details.ts";
import { type Issue, issuesWith, kindsAmong } from "../../forge/issues/issues.ts";
import { listLabels } from "../../forge/issues/labels.ts";
import { type IssueFilter, type IssueSearch, listIssues } from "../../forge/issues/listing.ts";
import { allMilestones } from "../../forge/issues/milestones.ts";
import { reactionsWith } from "../../forge/issues/reactions.ts";
import { type BatchQuery, batchQuery, keyedBy, wholeQuery } from "../batch-query.ts";
import { type RepositoryContext, repositoryQuery } from "../operation.ts";
import { requirePart } from "./access.ts";

/** A pull request comes with its branches and commits, so the issues scope does not reach it here. */
function whyUnreadable({ app, actor, repository }: RepositoryContext, kind: Issue["kind"]): Refusal | undefined {
  return whyNot(app.db, actor, [repository, `${kind}:read`]);
}

function issuesBy(column: "id" | "number"): BatchQuery<number, DetailedIssue> {
  return batchQuery("repository:see", (context, keys: number[]) => {
    const { app, repository } = context;
    const issues = detailIssues(app.db, repository, issuesWith(app.db, repository, column, keys));
    const kinds = new Set(issues.map(({ kind }) => kind));
    const refusals = new Map([...kinds].map((kind) => [kind, whyUnreadable(context, kind)]));
    return new Map(issues.map((issue) => [issue[column], refusals.get(issue.kind) ?? issue]));
  });
}

export const batchIssues = issuesBy("id");
export const batchIssuesByNumber = issuesBy("number");

export const queryIssuePage = repositoryQuery({
  ability: "repository:see",
  input: v.object({ search: v.custom<IssueSearch & Pick<Issue, "kind">>(() => true) }),
  read: ({ app, actor, repository }, { search }) => {
    authorise(app.db, actor, repository, `${search.kind}:read`);
    const page = listIssues(app.db, repository, search);
    return { ...page, rows: detailIssues(app.db, repository, page.rows) };
  },
});

export const queryIssueCount = repositoryQuery({
  ability: "repository:see",
  input: v.object({ filter: v.custom<IssueFilter & Pick<Issue, "kind">>(() => true) }),
  read: ({ app, actor, repository }, { filter }) => {
    authorise(app.db, actor, repository, `${filter.kind}:read`);
    return listIssues(app.db, repository, { ...filter, page: 1, limit: 1 }).total ?? 0;
  },
});

/** Those of the rows that are on this repository's issues and pull requests, which the caller has to be able to read. */
export function ownRows<Row extends { issueId: number }>(context: RepositoryContext, rows: Row[]): Row[] {
  const issues = kindsAmong(context.app.db, context.repository, [...new Set(rows.map(({ issueId }) => issueId))]);
  for (const kind of new Set(issues.map((issue) => issue.kind))) requirePart(context, { kind }, "read");
  const own = new Set(issues.map(({ id }) => id));
  return rows.filter(({ issueId }) => own.has(issueId));
}

export function byIssue<Row extends { issueId: number }>(rows: Row[]): Map<number, Row[]> {
  return Map.groupBy(rows, ({ issueId }) => issueId);
}

export const batchCommentOutlines = batchQuery("repository:see", (context, issueIds: number[]) => {
  return byIssue(ownRows(context, outlineComments(context.app.db, issueIds)));
});

export const batchComments = batchQuery("repository:see", (context, ids: number[]) => {
  const { app, repository } = context;
  return keyedBy(withAssociations(app.db, repository, ownRows(context, loadComments(app.db, ids))), ({ id }) => id);
});

/** By issue, with those on its comments. */
export const batchReactionsOfIssues = batchQuery("repository:see", (context, issueIds: number[]) => {
  return byIssue(ownRows(context, reactionsWith(context.app.db, "issueId", issueIds)));
});

export const batchReactions = batchQuery("repository:see", (context, ids: number[]) => {
  return keyedBy(ownRows(context, reactionsWith(context.app.db, "id", ids)), ({ id }) => id);
});

export const queryLabels = wholeQuery("repository:see", ({ app, repository }) => listLabels(app.db, repository.id));

export const queryMilestones = wholeQuery("repository:see", (context) => {
  requirePart(context, { kind: "pull" }, "read");
  return allMilestones(context.app.db, context.repository);
});

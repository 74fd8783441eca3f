// Events, timelines and a whole repository's comments as records, for GitHub's API.
import * as v from "valibot";
import { Positive, Words } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { can } from "../../forge/access.ts";
import {
  allEntries,
  commentsOfRepository,
  type DetailedEntry,
  type IssueScope,
  pageOfEntries,
} from "../../forge/issues/across-issues.ts";
import { allComments } from "../../forge/issues/comments.ts";
import {
  type DetailedComment,
  type DetailedIssue,
  type DetailedReview,
  detailComments,
  detailReviews,
} from "../../forge/issues/details.ts";
import type { Issue } from "../../forge/issues/issues.ts";
import { type Reference, referencesTo } from "../../forge/issues/references.ts";
import { loadFound } from "../../forge/issues/search/everywhere.ts";
import { TIMELINE_KINDS } from "../../forge/issues/timeline.ts";
import { pullOf } from "../../forge/pulls/pulls.ts";
import { allReviews } from "../../forge/pulls/reviews.ts";
import { EVENT_NAMES } from "../../github/timeline-names.ts";
import type { Db } from "../../store/database.ts";
import { slicePage } from "../../store/query.ts";
import { Direction, omittable, PAGE_FIELDS, PathId } from "../fields.ts";
import { type RepositoryContext, repositoryQuery } from "../operation.ts";
import { issueFor, requirePart } from "./access.ts";
import { Since } from "./fields.ts";

export type TimelineItem = { event: string; createdAt: number } & (
  | { entry: DetailedEntry }
  | { comment: DetailedComment }
  | { review: DetailedReview }
  | { reference: Reference; source?: DetailedIssue }
);

const kinds = TIMELINE_KINDS.filter((kind) => EVENT_NAMES[kind] !== null);

/** All of the repository's issues, or only its pull requests for a token that has only that scope. */
function readableScope(context: RepositoryContext): IssueScope {
  const { app, actor, repository } = context;
  requirePart(context, { kind: "pull" }, "read");
  return { repositoryId: repository.id, kind: can(app.db, actor, repository, "issue:read") ? undefined : "pull" };
}

function issuesById(db: Db, ids: number[]): Map<number, DetailedIssue> {
  return new Map(loadFound(db, ids).map(({ issue }) => [issue.id, issue]));
}

function withIssues(db: Db, entries: DetailedEntry[]): { entry: DetailedEntry; issue: DetailedIssue }[] {
  const issues = issuesById(
    db,
    entries.map(({ issueId }) => issueId),
  );
  return entries.map((entry) => ({ entry, issue: issues.get(entry.issueId) as DetailedIssue }));
}

export const queryRepositoryComments = repositoryQuery({
  ability: "repository:see",
  input: v.object({
    inThreads: v.boolean(),
    since: Since,
    sort: omittable(v.picklist(["created", "updated"])),
    direction: Direction,
    ...PAGE_FIELDS,
  }),
  read: (context, { inThreads, since, ...request }) => {
    const filter = { ...readableScope(context), inThreads, since };
    // As on GitHub, the oldest come first until a sort is named.
    const { direction = request.sort ? "desc" : "asc" } = request;
    return commentsOfRepository(context.app.db, context.repository, filter, { ...request, direction });
  },
});

export const queryRepositoryEvents = repositoryQuery({
  ability: "repository:see",
  input: v.object(PAGE_FIELDS),
  read: (context, request) => {
    const page = pageOfEntries(context.app.db, { ...readableScope(context), kinds }, request);
    return { ...page, rows: withIssues(context.app.db, page.rows) };
  },
});

export const queryEvent = repositoryQuery({
  ability: "repository:see",
  input: v.object({ id: PathId }),
  read: (context, { id }) => {
    const [found] = withIssues(context.app.db, allEntries(context.app.db, { ...readableScope(context), kinds, id }));
    return found ?? refuse("not_found", `${context.repository.fullName} has no such event.`);
  },
});

export const queryIssueEvents = repositoryQuery({
  ability: "repository:see",
  input: v.object({ number: Positive, ...PAGE_FIELDS }),
  read: (context, { number, ...request }) => {
    const { id: issueId, repositoryId } = issueFor(context, number, "read");
    return pageOfEntries(context.app.db, { repositoryId, issueId, kinds }, request);
  },
});

export const queryTimeline = repositoryQuery({
  ability: "repository:see",
  input: v.object({
    number: Positive,
    exclude: v.optional(
      v.pipe(
        Words,
        v.everyItem((name) => /^[a-z_-]+$/.test(name), "must be the names of events"),
      ),
      [],
    ),
    ...PAGE_FIELDS,
  }),
  read: (context, { number, exclude, ...request }) => {
    const all = timelineOf(context, issueFor(context, number, "read"));
    const page = slicePage(
      all.filter(({ event }) => !exclude.includes(event)),
      request,
    );
    const sourceIdOf = (item: TimelineItem): number =>
      "reference" in item && item.reference.kind !== "commit" ? item.reference.sourceIssueId : 0;
    const sources = issuesById(context.app.db, page.rows.map(sourceIdOf));
    return {
      ...page,
      rows: page.rows.map((item): TimelineItem => ({ ...item, source: sources.get(sourceIdOf(item)) })),
    };
  },
});

/** Oldest first. */
function timelineOf({ app: { db }, actor, repository }: RepositoryContext, issue: Issue): TimelineItem[] {
  const comments = detailComments(db, repository, issue, allComments(db, { issueId: issue.id, inThreads: false }));
  const showsReviews = issue.kind === "pull" && can(db, actor, repository, "pull:read");
  const reviews = showsReviews ? detailReviews(db, repository, pullOf(db, issue), allReviews(db, issue)) : [];
  const entries = allEntries(db, { repositoryId: repository.id, issueId: issue.id, kinds });
  return [
    ...comments.map((comment) => ({ event: "commented", createdAt: comment.createdAt, comment })),
    ...reviews.map((review) => ({ event: "reviewed", createdAt: review.createdAt, review })),
    ...entries.map((entry) => ({ event: EVENT_NAMES[entry.kind] ?? entry.kind, createdAt: entry.createdAt, entry })),
    ...referencesTo(db, actor, issue).map((reference) => {
      return {
        event: reference.kind === "commit" ? "referenced" : "cross-referenced",
        createdAt: reference.createdAt,
        reference,
      };
    }),
  ].sort((one, other) => one.createdAt - other.createdAt);
}

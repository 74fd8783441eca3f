// Comments and timeline entries of all of a repository's issues, and entries with what they refer to looked up.
import { accountIdNamed } from "../../accounts/names.ts";
import type { Db } from "../../store/database.ts";
import { type ListQuery, type Page, type PageRequest, selectAll, selectPage } from "../../store/query.ts";
import type { Repository } from "../repositories.ts";
import type { Comment } from "./comments.ts";
import { type DetailedComment, detailComments } from "./details.ts";
import type { Issue } from "./issues.ts";
import type { TimelineEntry } from "./timeline.ts";

/** `kind` is for a caller who may read only pull requests. */
export type IssueScope = { repositoryId: number; kind?: Issue["kind"] };

const SCOPE = { repositoryId: "issues.repositoryId = $repositoryId", kind: "issues.kind = $kind" };

type CommentFilter = IssueScope & { inThreads: boolean; since?: number };

const COMMENTS: ListQuery<CommentFilter> = {
  select: "SELECT comments.*, issues.kind, issues.number FROM comments JOIN issues ON issues.id = issueId",
  filters: { ...SCOPE, inThreads: "(threadId IS NOT NULL) = $inThreads", since: "comments.updatedAt >= $since" },
  key: "comments.id",
};

export function commentsOfRepository(
  db: Db,
  repository: Repository,
  filter: CommentFilter,
  { sort = "created", ...request }: PageRequest & { sort?: "created" | "updated"; direction?: "asc" | "desc" },
): Page<DetailedComment> {
  const page: Page<Comment & DetailedComment["issue"]> = selectPage(db, COMMENTS, filter, {
    ...request,
    sort: `comments.${sort}At`,
  });
  const [first] = page.rows;
  const detailed = first ? detailComments(db, repository, first, page.rows) : [];
  const issues = page.rows.map(({ kind, number }) => ({ kind, number }));
  return { ...page, rows: detailed.map((comment, index) => ({ ...comment, issue: issues[index] ?? comment.issue })) };
}

/** An entry keeps names as they were. Each of these is null unless its kind has such a thing, and that still exists. */
export type DetailedEntry = TimelineEntry & {
  issueId: number;
  labelColour: string | null;
  personId: number | null;
  teamId: number | null;
  newTitle: string | null;
  reviewId: number | null;
  verdict: string | null;
};

export type EntryFilter = IssueScope & { kinds: TimelineEntry["kind"][]; issueId?: number; id?: number };

const PERSON = "coalesce(entry.fields ->> 'assignee', entry.fields ->> 'reviewer')";

const ENTRIES: ListQuery<EntryFilter> = {
  select: `
    SELECT entry.*, ${accountIdNamed(PERSON)} AS personId, review.id AS reviewId, review.verdict,
      (SELECT colour FROM labels WHERE repositoryId = issues.repositoryId AND name = entry.fields ->> 'label') AS labelColour,
      (SELECT id FROM teams WHERE organisationId = (SELECT ownerId FROM repositories WHERE id = issues.repositoryId)
         AND name = substr(${PERSON}, instr(${PERSON}, '/') + 1)) AS teamId,
      iif(entry.kind = 'renamed', coalesce(
        (SELECT later.fields ->> 'old_title' FROM timeline_entries AS later
         WHERE later.issueId = entry.issueId AND later.kind = 'renamed' AND later.id > entry.id ORDER BY later.id LIMIT 1),
        issues.title), NULL) AS newTitle
    FROM timeline_entries AS entry JOIN issues ON issues.id = entry.issueId
    LEFT JOIN reviews AS review ON review.id = iif(entry.kind = 'review_dismissed',
      (SELECT max(id) FROM reviews WHERE issueId = entry.issueId AND isDismissed AND createdAt <= entry.createdAt
         AND authorId = coalesce(${accountIdNamed(PERSON)}, 0)), NULL)`,
  filters: {
    ...SCOPE,
    kinds: "entry.kind IN (SELECT value FROM json_each($kinds))",
    issueId: "entry.issueId = $issueId",
    id: "entry.id = $id",
  },
  key: "entry.id",
};

type Row = Omit<DetailedEntry, "fields"> & { fields: string };

function fromRow(row: Row): DetailedEntry {
  return { ...row, fields: JSON.parse(row.fields) };
}

/** One issue's come oldest first, and a repository's newest first. */
export function pageOfEntries(db: Db, filter: EntryFilter, request: PageRequest): Page<DetailedEntry> {
  const page: Page<Row> = selectPage(db, ENTRIES, filter, { ...request, direction: filter.issueId ? "asc" : "desc" });
  return { ...page, rows: page.rows.map(fromRow) };
}

export function allEntries(db: Db, filter: EntryFilter): DetailedEntry[] {
  return selectAll<Row, EntryFilter>(db, ENTRIES, filter, { direction: "asc" }).map(fromRow);
}

import { refuse } from "../../common/refusal.ts";
import type { Bit, Db } from "../../store/database.ts";
import { type ListQuery, type Page, type PageRequest, selectAll, selectIn, selectPage } from "../../store/query.ts";
import { writersAmong } from "../access.ts";
import type { Authored, Issue } from "../issues/issues.ts";
import type { Repository } from "../repositories.ts";

export const VERDICTS = ["approved", "changes_requested", "commented"] as const;

export type Review = Authored & {
  id: number;
  issueId: number;
  verdict: (typeof VERDICTS)[number];
  body: string;
  /** The head that was reviewed. */
  sha: string;
  isDismissed: Bit;
};

const REVIEWS: ListQuery<{ issueId: number }> = {
  select: "SELECT * FROM reviews",
  key: "reviews.id",
  filters: { issueId: "issueId = $issueId" },
};

/** Oldest first. */
export function allReviews(db: Db, { id }: Issue): Review[] {
  return selectAll(db, REVIEWS, { issueId: id }, { direction: "asc" });
}

/** Oldest first. */
export function listReviews(db: Db, { id }: Issue, request: PageRequest): Page<Review> {
  return selectPage(db, REVIEWS, { issueId: id }, { ...request, direction: "asc" });
}

export function findReview(db: Db, issue: Issue, id: number): Review {
  const review = db.get<Review>("SELECT * FROM reviews WHERE id = $id AND issueId = $issueId", {
    id,
    issueId: issue.id,
  });
  return review ?? refuse("not_found", `#${issue.number} has no review ${id}.`);
}

export function canWrite(db: Db, repository: Repository, userId: number): boolean {
  return writersAmong(db, repository, [userId]).has(userId);
}

/** The latest approval or request for changes of each reviewer who can write to the repository now. */
export function bindingReviews(db: Db, repository: Repository, issue: Issue): Review[] {
  return bindingReviewsOf(db, repository, [issue.id]).get(issue.id) ?? [];
}

/** The same for many pull requests, by their ids. */
export function bindingReviewsOf(db: Db, repository: Repository, issueIds: number[]): Map<number, Review[]> {
  const decisions = reviewsWith(db, "issueId", issueIds).filter(({ verdict }) => verdict !== "commented");
  const latest = new Map(decisions.map((review) => [`${review.issueId} ${review.authorId}`, review]));
  const writers = writersAmong(db, repository, [...new Set(decisions.map(({ authorId }) => authorId))]);
  const binding = [...latest.values()].filter(({ isDismissed, authorId }) => !isDismissed && writers.has(authorId));
  return Map.groupBy(binding, ({ issueId }) => issueId);
}

/** Oldest first. */
export function reviewsWith(db: Db, column: "id" | "issueId", values: number[]): Review[] {
  return selectIn(db, "SELECT * FROM reviews", column, values, "ORDER BY id");
}

import { enabledUser } from "../../accounts/accounts.ts";
import { reaches } from "../../accounts/scopes.ts";
import { refuse } from "../../common/refusal.ts";
import type { Bit, Db } from "../../store/database.ts";
import { userRole } from "../access.ts";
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

/** Oldest first. */
export function listReviews(db: Db, { id }: Issue): Review[] {
  return db.all("SELECT * FROM reviews WHERE issueId = $id ORDER BY id", { id });
}

export function findReview(db: Db, issue: Issue, id: number): Review {
  const review = listReviews(db, issue).find((each) => each.id === id);
  return review ?? refuse("not_found", `#${issue.number} has no review ${id}.`);
}

export function canWrite(db: Db, repository: Repository, userId: number): boolean {
  const user = enabledUser(db, userId);
  return user !== undefined && reaches(userRole(db, user, repository), "write");
}

/** The latest approval or request for changes of each reviewer who can write to the repository now. */
export function bindingReviews(db: Db, repository: Repository, issue: Issue): Review[] {
  const decisions = listReviews(db, issue).filter(({ verdict }) => verdict !== "commented");
  const latest = new Map(decisions.map((review) => [review.authorId, review]));
  return [...latest.values()].filter(({ isDismissed, authorId }) => !isDismissed && canWrite(db, repository, authorId));
}

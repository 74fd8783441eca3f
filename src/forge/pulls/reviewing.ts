import { refuse } from "../../common/refusal.ts";
import type { PreparedChange } from "../../store/changes.ts";
import type { ChangeContext } from "../change-context.ts";
import { recordFact } from "../issues/activity.ts";
import { type DetailedReview, detailReviews } from "../issues/details.ts";
import { authoredBy } from "../issues/issues.ts";
import { requireUnlocked } from "../issues/locking.ts";
import { requireOpen } from "./proposing.ts";
import { type Pull, pullOf } from "./pulls.ts";
import { answerRequests } from "./review-requests.ts";
import { findReview, type Review } from "./reviews.ts";
import { type Anchor, anchorAt, type LineAddress, startThread } from "./threads.ts";

export type NewReview = Pick<Review, "verdict" | "body"> & {
  /** The head and the base that the reviewer saw. */
  sha?: string;
  base?: string;
  comments: (LineAddress & { body: string })[];
};

export async function prepareReview(
  context: ChangeContext,
  pull: Pull,
  review: NewReview,
): Promise<PreparedChange<DetailedReview>> {
  const { app, repository } = context;
  const { verdict, body, comments, sha = pull.headSha, base = pull.baseBranch } = review;
  checkReview(context, pull, review);
  const threads: [Anchor, string][] = [];
  for (const comment of comments) {
    threads.push([await anchorAt(app, repository, pull, { ...comment, sha }), comment.body]);
  }

  return () => {
    // The pull request may have changed while the lines were being found.
    checkReview(context, pullOf(app.db, pull), { ...review, sha, base });
    requireUnlocked(context, pull);
    const id = app.db.insert("reviews", { issueId: pull.id, verdict, body, sha, ...authoredBy(context) });
    for (const [anchor, text] of threads) startThread(context, pull, anchor, text);
    // What its author says of it is no answer for their team.
    if (context.sender.id !== pull.authorId) answerRequests(app.db, pull.id, context.sender.id);
    const submitted = detailedReview(context, pull, id);
    recordFact(context, pull, { kind: "reviewed", review: submitted });
    return submitted;
  };
}

function checkReview({ sender }: ChangeContext, pull: Pull, review: NewReview): void {
  const { verdict, body, comments, sha = pull.headSha, base = pull.baseBranch } = review;
  if (verdict !== "approved" && !body.trim() && comments.length === 0) {
    refuse("invalid", "body: say what you think. Only an approval can be empty.");
  }
  if (verdict === "commented") return;
  requireOpen(pull);
  if (sender.isJob) refuse("forbidden", "A job's token can comment, but cannot approve or request changes.");
  if (sender.id === pull.authorId) {
    refuse("forbidden", "You cannot approve or request changes to your own pull request.");
  }
  if (verdict === "approved" && sha !== pull.headSha) {
    refuse("conflict", `#${pull.number} has been pushed to since you looked. Review the new changes first.`);
  }
  if (verdict === "approved" && base !== pull.baseBranch) {
    refuse("conflict", `The base of #${pull.number} has become ${pull.baseBranch} since you looked. Review it again.`);
  }
}

export function dismissReview(context: ChangeContext, pull: Pull, review: Review, reason: string): DetailedReview {
  if (review.verdict === "commented" || review.isDismissed) {
    refuse("conflict", "That review has no verdict to dismiss.");
  }
  return context.app.db.transaction(() => {
    context.app.db.update("reviews", { id: review.id }, { isDismissed: true });
    const dismissed = detailedReview(context, pull, review.id);
    recordFact(context, pull, { kind: "review_dismissed", review: dismissed, reason });
    return dismissed;
  });
}

function detailedReview({ app, repository }: ChangeContext, pull: Pull, id: number): DetailedReview {
  return detailReviews(app.db, repository, pull, [findReview(app.db, pull, id)])[0] as DetailedReview;
}

import { refuse } from "../../common/refusal.ts";
import type { PreparedChange } from "../../store/changes.ts";
import { type ChangeContext, lockRepository, type PrepareContext } from "../change-context.ts";
import { recordFact } from "../issues/activity.ts";
import { addComment } from "../issues/commenting.ts";
import { findThread } from "../issues/comments.ts";
import { type DetailedReview, detailReviews } from "../issues/details.ts";
import { authoredBy } from "../issues/issues.ts";
import { requireUnlocked } from "../issues/locking.ts";
import { anchorAt, type LineAddress } from "./anchors.ts";
import { deletePending, listPending, type PendingComment } from "./pending-comments.ts";
import { requireOpen } from "./proposing.ts";
import { type Pull, pullOf } from "./pulls.ts";
import { answerRequests } from "./review-requests.ts";
import { findReview, type Review } from "./reviews.ts";
import { startThread } from "./threads.ts";

export type NewReview = Pick<Review, "verdict" | "body"> & {
  /** The head and the base that the reviewer saw. */
  sha?: string;
  base?: string;
  comments: (LineAddress & { body: string })[];
  /** The reviewer's pending comments go with it. */
  pending?: boolean;
};

type NewComment = Pick<PendingComment, "threadId" | "anchor" | "body">;

export async function prepareReview(
  context: PrepareContext,
  stale: Pull,
  review: NewReview,
): Promise<PreparedChange<DetailedReview>> {
  const { app, repository, sender } = context;
  const { verdict, body, comments, sha = stale.headSha, base = stale.baseBranch } = review;
  // A push would otherwise move the threads before these are among them.
  if (comments.length > 0) await lockRepository(context);
  const pull = pullOf(app.db, stale);
  const given: NewComment[] = [];
  for (const comment of comments) {
    const anchor = await anchorAt(app, repository, pull, { ...comment, sha });
    given.push({ threadId: null, anchor, body: comment.body });
  }

  return () => {
    requireUnlocked(context, pull);
    const pending = review.pending ? listPending(app.db, pull, sender.id) : [];
    const all = [...pending, ...given];
    if (verdict !== "approved" && !body.trim() && all.length === 0) {
      refuse("invalid", "body: say what you think. Only an approval can be empty.");
    }
    checkVerdict(context, pullOf(app.db, pull), { verdict, sha, base });
    const id = app.db.insert("reviews", { issueId: pull.id, verdict, body, sha, ...authoredBy(context) });
    deletePending(app.db, pending);
    for (const { threadId, anchor, body: text } of all) {
      if (threadId) addComment(context, pull, text, findThread(app.db, pull, threadId), id);
      else startThread(context, pull, anchor, text, id);
    }
    // What its author says of it is no answer for their team.
    if (context.sender.id !== pull.authorId) answerRequests(app.db, pull.id, context.sender.id);
    const submitted = detailedReview(context, pull, id);
    recordFact(context, pull, { kind: "reviewed", review: submitted });
    return submitted;
  };
}

function checkVerdict(
  { sender }: ChangeContext,
  pull: Pull,
  review: Pick<NewReview, "verdict" | "sha" | "base">,
): void {
  const { verdict, sha, base } = review;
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

// Records with all that is shown of them, so that presenting one needs no query. Many cost as many queries as one.
import type { Db } from "../../store/database.ts";
import { loadMany, selectIn } from "../../store/query.ts";
import { loadPulls, type Pull } from "../pulls/pulls.ts";
import { type Reviewer, requestedReviewersOf } from "../pulls/review-requests.ts";
import type { Review } from "../pulls/reviews.ts";
import { type Repository, SELECT_REPOSITORIES } from "../repositories.ts";
import { type Associated, withAssociations } from "./associations.ts";
import { type Anchor, type Comment, type CommentCounts, countComments } from "./comments.ts";
import { type Issue, issueById } from "./issues.ts";
import { type Assignee, assigneesOf, type Label, labelsOf } from "./labels.ts";
import { loadMilestones, type Milestone } from "./milestones.ts";
import { countReactions, type ReactionCounts } from "./reaction-counts.ts";

type WithDetails<Row> = Associated<Row> & {
  labels: Label[];
  assignees: Assignee[];
  milestone: Milestone | null;
  comments: CommentCounts;
  reactions?: ReactionCounts;
};

export type DetailedPull = WithDetails<Pull> & {
  kind: "pull";
  headRepository: Repository | null;
  requestedReviewers: Reviewer[];
};
export type DetailedIssue = (WithDetails<Issue> & { kind: "issue" }) | DetailedPull;

export function detailIssues(db: Db, repository: Repository, issues: Issue[]): DetailedIssue[] {
  const ids = issues.map(({ id }) => id);
  const [labels, assignees, counts] = [labelsOf(db, ids), assigneesOf(db, ids), countComments(db, ids)];
  const milestoneIds = issues.flatMap(({ milestoneId }) => milestoneId ?? []);
  const milestones = loadMilestones(db, milestoneIds);
  const reactions = countReactions(db, "issueId", ids);
  const pulls = loadPulls(db, ids);
  const headIds = [...pulls.values()].flatMap(({ headRepositoryId }) => headRepositoryId ?? []);
  const heads = loadMany<Repository>(db, SELECT_REPOSITORIES, "repositories.id", headIds);
  const reviewers = requestedReviewersOf(db, [...pulls.keys()]);

  return withAssociations(db, repository, issues).map((issue) => {
    const pull = pulls.get(issue.id);
    const detailed = {
      ...issue,
      labels: labels.get(issue.id) ?? [],
      assignees: assignees.get(issue.id) ?? [],
      milestone: milestones.get(issue.milestoneId ?? 0) ?? null,
      comments: counts.get(issue.id) ?? { inConversation: 0, inThreads: 0 },
      reactions: reactions.get(issue.id),
    };
    if (!pull) return { ...detailed, kind: "issue" };
    const headRepository = heads.get(pull.headRepositoryId ?? 0) ?? null;
    return { ...detailed, ...pull, kind: "pull", headRepository, requestedReviewers: reviewers.get(pull.id) ?? [] };
  });
}

/** As it is now. */
export function detailedIssue(db: Db, repository: Repository, { id }: Pick<Issue, "id">): DetailedIssue {
  return detailIssues(db, repository, [issueById(db, id)])[0] as DetailedIssue;
}

export function detailedPull(db: Db, repository: Repository, pull: Pull): DetailedPull {
  return detailedIssue(db, repository, pull) as DetailedPull;
}

/** Where in the diff a comment is, at the pull request's head. */
export type ThreadPosition = Omit<Anchor, "originalPath"> & {
  firstCommentId: number;
  headSha: string;
};

export type DetailedComment = Associated<Comment> & {
  issue: Pick<Issue, "kind" | "number">;
  position: ThreadPosition | null;
  reactions?: ReactionCounts;
};

const SELECT_POSITIONS = `
  SELECT id, path, line, side, subject, earlierLines, originalLine, originalSha, excerpt, headSha,
         (SELECT min(id) FROM comments WHERE threadId = threads.id) AS firstCommentId
  FROM threads JOIN pulls USING (issueId)`;

/** For comments on one issue or pull request. */
export function detailComments(
  db: Db,
  repository: Repository,
  issue: DetailedComment["issue"],
  comments: Comment[],
): DetailedComment[] {
  const threadIds = comments.flatMap(({ threadId }) => threadId ?? []);
  const rows = selectIn<ThreadPosition & { id: number }>(db, SELECT_POSITIONS, "id", threadIds);
  const positions = new Map(rows.map(({ id, ...position }) => [id, position]));
  const reactions = countReactions(
    db,
    "commentId",
    comments.map(({ id }) => id),
  );
  return withAssociations(db, repository, comments).map((comment) => ({
    ...comment,
    issue: { kind: issue.kind, number: issue.number },
    position: positions.get(comment.threadId ?? 0) ?? null,
    reactions: reactions.get(comment.id),
  }));
}

export function detailedComment(db: Db, repository: Repository, comment: Comment): DetailedComment {
  return detailComments(db, repository, issueById(db, comment.issueId), [comment])[0] as DetailedComment;
}

export type DetailedReview = Associated<Review> & { pullNumber: number };

export function detailReviews(db: Db, repository: Repository, pull: Pull, reviews: Review[]): DetailedReview[] {
  return withAssociations(db, repository, reviews).map((review) => ({ ...review, pullNumber: pull.number }));
}

// Reviews, the people who have been asked for one, and threads on a diff.
import { mapValues } from "../../../common/json.ts";
import type { CommentOutline } from "../../../forge/issues/comments.ts";
import type { Reviewer } from "../../../forge/pulls/review-requests.ts";
import { batchAccountsByName } from "../../../operations/accounts/account-batches.ts";
import { batchCommentOutlines } from "../../../operations/issues/issue-batches.ts";
import {
  batchReviewDecisions,
  batchReviewsOfPulls,
  batchThreadsOfPulls,
} from "../../../operations/pulls/pull-batches.ts";
import { type Connection, connectionType, listConnection, type Paging } from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import { type Definition, extension, type Fields, objectType, type Resolver } from "../definitions.ts";
import { unresolved } from "../errors.ts";
import { anchorFields, COMMENT_FIELDS, COMMENT_INTERFACES } from "../issues/comments.ts";
import { REACTABLE } from "../issues/reactions.ts";
import { isViewers, mayLookAfter, WRITING } from "../issues/writing.ts";
import { issueOf, loadComment, loadReview, loadThread } from "../lookup.ts";
import * as nodes from "../nodes.ts";

type OnPull = nodes.Held<{ issueId: number }>;

const ON_PULL: Fields<OnPull> = {
  ...nodes.IN_REPOSITORY,
  "pullRequest: PullRequest!": (part, context) => issueOf(context, part),
};

function stateOf({ isDismissed, verdict }: nodes.ReviewNode): string {
  return isDismissed ? "DISMISSED" : verdict.toUpperCase();
}

function canPush({ association }: nodes.ReviewNode): boolean {
  return ["OWNER", "MEMBER", "COLLABORATOR"].includes(association);
}

async function outlinesOf({ repository, issueId }: OnPull, context: GraphQLContext): Promise<CommentOutline[]> {
  return (await context.load(batchCommentOutlines, repository, issueId)) ?? [];
}

function commentsBy(column: "reviewId" | "threadId"): Resolver<OnPull & { id: number }> {
  return async (part, context, paging: Paging): Promise<Connection> => {
    const comments = (await outlinesOf(part, context)).filter((comment) => comment[column] === part.id);
    return listConnection(comments, paging, ({ id }) => loadComment(context, part.repository, id));
  };
}

const REVIEW = objectType<nodes.ReviewNode>(
  "PullRequestReview implements Node & Comment & Reactable & RepositoryNode",
  {
    ...WRITING,
    ...REACTABLE,
    ...ON_PULL,
    ...nodes.FULL_DATABASE_ID,
    ...anchorFields("review"),
    "state: PullRequestReviewState!": stateOf,
    "submittedAt: DateTime": ({ createdAt }) => createdAt,
    "commit: Commit": ({ repository, sha }) => nodes.commitNode(repository, sha),
    "authorCanPushToRepository: Boolean!": canPush,
    "comments: PullRequestReviewCommentConnection!": commentsBy("reviewId"),
  },
);

/** Where a thread is, which each of its comments says too. */
const POSITION: Record<string, (thread: nodes.ThreadNode) => unknown> = {
  "path: String!": ({ path }) => path,
  "subjectType: PullRequestReviewThreadSubjectType!": ({ subject }) => subject.toUpperCase(),
  "line: Int": ({ line }) => line,
  "originalLine: Int": ({ originalLine }) => originalLine,
  "startLine: Int": ({ line, earlierLines }) => (line && earlierLines > 0 ? line - earlierLines : null),
  "originalStartLine: Int": ({ originalLine, earlierLines }) => (earlierLines > 0 ? originalLine - earlierLines : null),
};

async function mayResolve(thread: nodes.ThreadNode, context: GraphQLContext): Promise<boolean> {
  return mayLookAfter(await issueOf(context, thread), "pull", context);
}

const THREAD = objectType<nodes.ThreadNode>("PullRequestReviewThread implements Node", {
  ...nodes.ID,
  ...ON_PULL,
  ...POSITION,
  "diffSide: DiffSide!": ({ side }) => side,
  "startDiffSide: DiffSide": ({ side, earlierLines }) => (earlierLines > 0 ? side : null),
  "isOutdated: Boolean!": ({ line }) => line === null,
  "isResolved: Boolean!": ({ resolvedBy }) => resolvedBy !== null,
  "isCollapsed: Boolean!": ({ resolvedBy }) => resolvedBy !== null,
  "resolvedBy: User": async ({ resolvedBy: name }, context) => {
    if (name === null) return null;
    return nodes.asUser(nodes.accountNode((await context.loadOpen(batchAccountsByName, name)) ?? { id: 0, name }));
  },
  "viewerCanResolve: Boolean!": (thread, context) => thread.resolvedBy === null && mayResolve(thread, context),
  "viewerCanUnresolve: Boolean!": (thread, context) => thread.resolvedBy !== null && mayResolve(thread, context),
  "comments: PullRequestReviewCommentConnection!": commentsBy("threadId"),
});

function fromThread(take: (thread: nodes.ThreadNode) => unknown): Resolver<nodes.CommentNode> {
  return async ({ repository, threadId }, context) => {
    return take((await loadThread(context, repository, threadId ?? 0)) ?? unresolved("a PullRequestReviewThread"));
  };
}

const REVIEW_COMMENT = objectType<nodes.CommentNode>(`PullRequestReviewComment implements ${COMMENT_INTERFACES}`, {
  ...COMMENT_FIELDS,
  ...ON_PULL,
  ...mapValues(POSITION, fromThread),
  "diffHunk: String!": fromThread(({ excerpt }) => excerpt),
  "outdated: Boolean!": fromThread(({ line }) => line === null),
  "originalCommit: Commit": fromThread(({ repository, originalSha }) => nodes.commitNode(repository, originalSha)),
  "commit: Commit": async (comment, context) => {
    return nodes.commitNode(comment.repository, ((await issueOf(context, comment)) as nodes.PullNode).headSha);
  },
  "state: PullRequestReviewCommentState!": () => "SUBMITTED",
  "pullRequestReview: PullRequestReview": ({ repository, reviewId }, context) => {
    return reviewId && loadReview(context, repository, reviewId);
  },
  "replyTo: PullRequestReviewComment": async (comment, context) => {
    const first = (await outlinesOf(comment, context)).find(({ threadId }) => threadId === comment.threadId);
    return first && first.id !== comment.id ? loadComment(context, comment.repository, first.id) : null;
  },
});

async function reviewsOf({ repository, id }: nodes.PullNode, context: GraphQLContext): Promise<nodes.ReviewNode[]> {
  const reviews = (await context.load(batchReviewsOfPulls, repository, id)) ?? [];
  return reviews.map((review) => nodes.held("PullRequestReview", repository, review));
}

function latestOfEach(reviews: nodes.ReviewNode[]): nodes.ReviewNode[] {
  return [...new Map(reviews.map((review) => [review.author, review])).values()].sort((a, b) => a.id - b.id);
}

type Request = Reviewer & { pull: nodes.PullNode };

const REQUEST = objectType<Request>("ReviewRequest", {
  "pullRequest: PullRequest!": ({ pull }) => pull,
  // Only a team of the repository's owner can be asked.
  "requestedReviewer: RequestedReviewer": ({ kind, id, name, pull }) => {
    if (kind === "user") return nodes.accountNode({ id, name });
    return { __typename: "Team", id, name: name.slice(name.indexOf("/") + 1), organisationId: pull.repository.ownerId };
  },
});

export const REVIEWS: Definition[] = [
  REVIEW,
  THREAD,
  REVIEW_COMMENT,
  REQUEST,
  "union RequestedReviewer = User | Team | Bot",
  "enum PullRequestReviewState { APPROVED CHANGES_REQUESTED COMMENTED DISMISSED PENDING }",
  "enum PullRequestReviewDecision { APPROVED CHANGES_REQUESTED REVIEW_REQUIRED }",
  "enum PullRequestReviewCommentState { PENDING SUBMITTED }",
  "enum PullRequestReviewThreadSubjectType { LINE FILE }",
  "enum DiffSide { LEFT RIGHT }",
  ...["PullRequestReview", "PullRequestReviewThread", "PullRequestReviewComment", "ReviewRequest"].flatMap((node) => {
    return connectionType(node);
  }),
  extension<nodes.PullNode>("PullRequest", {
    "reviewDecision: PullRequestReviewDecision": ({ repository, id }, context) => {
      return context.load(batchReviewDecisions, repository, id);
    },
    "reviews(states: [PullRequestReviewState!], author: String): PullRequestReviewConnection": async (
      pull,
      context,
      search: Paging & { states?: string[]; author?: string },
    ) => {
      const inState = (await reviewsOf(pull, context)).filter(
        (review) => search.states?.includes(stateOf(review)) ?? true,
      );
      const isBy = ({ author }: nodes.ReviewNode): boolean =>
        author.toLowerCase() === (search.author ?? author).toLowerCase();
      return listConnection(inState.filter(isBy), search);
    },
    // Somebody who has been asked again is among the requests instead.
    "latestReviews: PullRequestReviewConnection": async (pull, context, paging: Paging) => {
      const asked = pull.requestedReviewers.filter(({ kind }) => kind === "user").map(({ id }) => id);
      const latest = latestOfEach(await reviewsOf(pull, context));
      return listConnection(
        latest.filter(({ authorId }) => !asked.includes(authorId)),
        paging,
      );
    },
    "latestOpinionatedReviews(writersOnly: Boolean = false): PullRequestReviewConnection": async (
      pull,
      context,
      search: Paging & { writersOnly?: boolean },
    ) => {
      const latest = latestOfEach((await reviewsOf(pull, context)).filter(({ verdict }) => verdict !== "commented"));
      return listConnection(
        latest.filter((review) => !review.isDismissed && (!search.writersOnly || canPush(review))),
        search,
      );
    },
    "viewerLatestReview: PullRequestReview": async (pull, context) => {
      return (await reviewsOf(pull, context)).findLast((review) => isViewers(review, context));
    },
    "reviewRequests: ReviewRequestConnection": (pull, _, paging: Paging) => {
      return listConnection(pull.requestedReviewers, paging, (reviewer): Request => ({ ...reviewer, pull }));
    },
    "reviewThreads: PullRequestReviewThreadConnection!": async ({ repository, id }, context, paging: Paging) => {
      const threads = (await context.load(batchThreadsOfPulls, repository, id)) ?? [];
      return listConnection(threads, paging, (thread) => nodes.held("PullRequestReviewThread", repository, thread));
    },
  }),
];

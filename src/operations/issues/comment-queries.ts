// Comments, reviews and reactions as records, a page at a time, for GitHub's API. Ours gives a conversation whole.
import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { findComment, listComments } from "../../forge/issues/comments.ts";
import { type DetailedReview, detailComments, detailedComment, detailReviews } from "../../forge/issues/details.ts";
import { listReactions } from "../../forge/issues/reactions.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { findReview, listReviews } from "../../forge/pulls/reviews.ts";
import { Direction, omittable, PAGE_FIELDS } from "../fields.ts";
import { repositoryQuery } from "../operation.ts";
import { issueFor, requirePart } from "./access.ts";
import { ReactionContent, Since } from "./fields.ts";

const CommentSearch = v.object({ number: Positive, since: Since, ...PAGE_FIELDS });

export const queryComment = repositoryQuery({
  ability: "repository:see",
  input: v.object({ comment: Positive }),
  read: (context, { comment: id }) => {
    const { app, repository } = context;
    const comment = detailedComment(app.db, repository, findComment(app.db, repository, id));
    requirePart(context, comment.issue, "read");
    return comment;
  },
});

export const queryComments = repositoryQuery({
  ability: "repository:see",
  input: CommentSearch,
  read: (context, { number, ...search }) => {
    const { app, repository } = context;
    const issue = issueFor(context, number, "read");
    const page = listComments(app.db, { ...search, issueId: issue.id, inThreads: false });
    return { ...page, rows: detailComments(app.db, repository, issue, page.rows) };
  },
});

export const queryThreadComments = repositoryQuery({
  ability: "pull:read",
  input: v.object({
    ...CommentSearch.entries,
    reviewId: omittable(Positive),
    sort: omittable(v.picklist(["created", "updated"])),
    direction: Direction,
  }),
  read: ({ app, repository }, { number, sort, ...search }) => {
    const pull = findPull(app.db, repository, number);
    const page = listComments(app.db, {
      ...search,
      issueId: pull.id,
      inThreads: true,
      sort: sort && `comments.${sort}At`,
    });
    return { ...page, rows: detailComments(app.db, repository, pull, page.rows) };
  },
});

export const queryReviews = repositoryQuery({
  ability: "pull:read",
  input: v.object({ number: Positive, ...PAGE_FIELDS }),
  read: ({ app, repository }, { number, ...request }) => {
    const pull = findPull(app.db, repository, number);
    const page = listReviews(app.db, pull, request);
    return { ...page, rows: detailReviews(app.db, repository, pull, page.rows) };
  },
});

export const queryReview = repositoryQuery({
  ability: "pull:read",
  input: v.object({ number: Positive, review: Positive }),
  read: ({ app, repository }, { number, review }) => {
    const pull = findPull(app.db, repository, number);
    return detailReviews(app.db, repository, pull, [findReview(app.db, pull, review)])[0] as DetailedReview;
  },
});

export const queryReactions = repositoryQuery({
  ability: "repository:see",
  input: v.object({
    number: Positive,
    comment: omittable(Positive),
    content: omittable(ReactionContent),
    ...PAGE_FIELDS,
  }),
  read: (context, { number, comment: commentId = null, ...search }) => {
    return listReactions(context.app.db, { ...search, issueId: issueFor(context, number, "read").id, commentId });
  },
});

// The forms with which a pull request is reviewed.
import { fileAnchor } from "../../../../views/diff/anchors.ts";
import { markFileViewed } from "../../../operations/pulls/diff.ts";
import * as pending from "../../../operations/pulls/pending-comments.ts";
import * as reviewing from "../../../operations/pulls/reviews.ts";
import { applySuggestions } from "../../../operations/pulls/suggested-changes.ts";
import type { RepositoryPageContext } from "../context.ts";
import { edits, type FormHandler, submits } from "../forms.ts";
import { backTo } from "../issues/discussion.ts";

type Handler = FormHandler<RepositoryPageContext>;

/** The same page, without the form for a new thread. */
function withoutChoice({ url }: RepositoryPageContext, anchor: string): string {
  const query = new URLSearchParams(url.search);
  for (const name of ["side", "line", "start"]) query.delete(name);
  return `${url.pathname}${query.size > 0 ? `?${query}` : ""}#${anchor}`;
}

/** For an operation that is not audited, and so has no verb to word its notice from. */
function noting(verb: string, handler: Handler): Handler {
  return (context, fields) => {
    context.verbs.push(verb);
    return handler(context, fields);
  };
}

/** One form has a button for each. */
function nowOrPending(now: Handler, later: Handler): Handler {
  return (context, fields) => (fields.is_pending ? noting("pending_comment.added", later) : now)(context, fields);
}

const apply: Handler = submits(applySuggestions, (_, { url, query: { diff, w } }) => {
  // The versions that were being compared would leave the new commit out.
  const layout = Object.entries({ diff, w }).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return `${url.pathname}${layout.length > 0 ? `?${new URLSearchParams(layout)}` : ""}`;
});

export const REVIEW_FORMS: Record<string, Handler> = {
  dismiss: submits(reviewing.dismissReview),
  review: submits(reviewing.submitReview, ({ review }, { header, params }) => {
    return `${header.path}/pull/${params.number}#review-${review.id}`;
  }),
  "start-thread": nowOrPending(
    submits(reviewing.startThread, ({ comment }, context) => withoutChoice(context, `thread-${comment.thread}`)),
    submits(pending.addPendingComment, (added, context) => withoutChoice(context, `pending-${added.pending.id}`)),
  ),
  reply: nowOrPending(
    submits(reviewing.replyInThread, ({ comment }, context) => backTo(context, `comment-${comment.id}`)),
    submits(pending.addPendingReply, (added, context) => backTo(context, `pending-${added.pending.id}`)),
  ),
  "edit-pending": noting(
    "pending_comment.saved",
    edits(
      pending.editPendingComment,
      ({ readNow }, fields) => readNow(reviewing.listReviews).pending.find(({ id }) => id === Number(fields.pending)),
      (edited, context) => backTo(context, `pending-${edited.pending.id}`),
    ),
  ),
  "delete-pending": noting("pending_comment.deleted", submits(pending.deletePendingComments)),
  "discard-review": noting("review.discarded", submits(pending.deletePendingComments)),
  apply,
  "apply-fixes": (context, { fixes }) => apply(context, { fixes: String(fixes).split(",") }),
  "apply-together": (context, fields) => apply(context, { comments: [], ...fields }),

  viewed: noting("file.marked", async (context, fields) => {
    await context.forward(markFileViewed, fields);
    return backTo(context, fileAnchor(String(fields.path)));
  }),

  async resolve(context, fields) {
    await context.call(reviewing.resolveThread, fields);
    return backTo(context, `thread-${Number(fields.thread)}`);
  },
};

// Gathering a review's comments before it is sent. Nobody else can see them, so they are not audited either.
import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { lockRepository } from "../../forge/change-context.ts";
import { findThread } from "../../forge/issues/comments.ts";
import { anchorAt } from "../../forge/pulls/anchors.ts";
import * as pending from "../../forge/pulls/pending-comments.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { Nothing, omittable, Sha } from "../fields.ts";
import { Remark } from "../issues/fields.ts";
import { repositoryOperation } from "../operation.ts";
import { DIFF_COMMENT_FIELDS, PendingSummary, summarisePending } from "./thread-shapes.ts";

const OnePending = v.object({ pending: PendingSummary });

export const addPendingComment = repositoryOperation({
  route: "POST /api/repos/pulls/pending",
  summary: "Add a comment on a changed file, or on lines of it, to the caller's pending review",
  ability: "pull:take-part",
  input: v.object({ number: Positive, ...DIFF_COMMENT_FIELDS, sha: omittable(Sha) }),
  output: OnePending,
  prepare: async (context, { number, body: _, ...address }) => {
    const { app, repository } = context;
    await lockRepository(context);
    const pull = findPull(app.db, repository, number);
    return { pull, anchor: await anchorAt(app, repository, pull, address) };
  },
  commit: (context, { body }, { pull, anchor }) => {
    return { pending: summarisePending(pending.addPending(context, pull, anchor, body)) };
  },
});

export const addPendingReply = repositoryOperation({
  route: "POST /api/repos/pulls/pending/reply",
  summary: "Add a reply in a thread to the caller's pending review",
  ability: "pull:take-part",
  input: v.object({ number: Positive, thread: Positive, body: Remark }),
  output: OnePending,
  commit: (context, { number, thread, body }) => {
    const pull = findPull(context.app.db, context.repository, number);
    const added = pending.addPending(context, pull, findThread(context.app.db, pull, thread), body);
    return { pending: summarisePending(added) };
  },
});

export const editPendingComment = repositoryOperation({
  route: "POST /api/repos/pulls/pending/update",
  summary: "Edit a pending comment",
  ability: "pull:take-part",
  input: v.object({ number: Positive, pending: Positive, body: Remark }),
  output: OnePending,
  commit: (context, { number, pending: id, body }) => {
    const comment = pending.findPending(context, findPull(context.app.db, context.repository, number), id);
    return { pending: summarisePending(pending.editPending(context.app.db, comment, body)) };
  },
});

export const deletePendingComments = repositoryOperation({
  route: "POST /api/repos/pulls/pending/delete",
  summary: "Delete a pending comment, or without one all of the caller's",
  ability: "pull:take-part",
  input: v.object({ number: Positive, pending: omittable(Positive) }),
  output: Nothing,
  commit: (context, { number, pending: id }) => {
    const { app, repository, sender } = context;
    const pull = findPull(app.db, repository, number);
    const doomed = id ? [pending.findPending(context, pull, id)] : pending.listPending(app.db, pull, sender.id);
    pending.deletePending(app.db, doomed);
    return {};
  },
});

// Starting, resolving and moving the threads on a diff.

import { type App, announce } from "../../store/app.ts";
import type { PreparedChange } from "../../store/changes.ts";
import { wakeAutoMerges } from "../auto-merge/records.ts";
import type { ChangeContext } from "../change-context.ts";
import { addComment } from "../issues/commenting.ts";
import { type Anchor, findThread, listThreads, type Thread } from "../issues/comments.ts";
import type { DetailedComment } from "../issues/details.ts";
import { wakeQueue } from "../queue/entries.ts";
import { gitDirectory, type Repository } from "../repositories.ts";
import { followAnchors } from "./anchors.ts";
import { listPending, movePending } from "./pending-comments.ts";
import type { Pull } from "./pulls.ts";

export function startThread(
  context: ChangeContext,
  pull: Pull,
  anchor: Anchor,
  body: string,
  reviewId?: number,
): DetailedComment {
  const { db, now } = context.app;
  return db.transaction(() => {
    const id = db.insert("threads", { issueId: pull.id, ...anchor, createdAt: now() });
    return addComment(context, pull, body, findThread(db, pull, id), reviewId);
  });
}

export function setResolved(
  { app, repository, sender }: ChangeContext,
  { id, issueId }: Thread,
  isResolved: boolean,
): void {
  app.db.update("threads", { id }, { resolvedBy: isResolved ? sender.name : null });
  wakeQueue(app, repository.id);
  wakeAutoMerges(app, repository.id, { issueId });
  announce(app, `repository:${repository.id}`);
  announce(app, `issue:${issueId}`);
}

/** Everybody's pending comments move with them. */
export async function prepareThreadMoves(app: App, repository: Repository, pull: Pull): Promise<PreparedChange> {
  const { db } = app;
  const threads = listThreads(db, pull);
  const pending = listPending(db, pull);
  const anchors = [...threads, ...pending.map(({ anchor }) => anchor)];
  const positions = await followAnchors(gitDirectory(app, repository), pull, anchors);
  return () => {
    for (const thread of threads) db.update("threads", { id: thread.id }, positions.get(thread) ?? { line: null });
    for (const { id, anchor } of pending) movePending(db, id, { ...anchor, ...positions.get(anchor) });
  };
}

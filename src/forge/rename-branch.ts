// A rename is several changes, in an order that loses nothing if it stops half way: the old branch goes last.
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import { BRANCHES, NO_COMMIT } from "../git/refs.ts";
import { applyChange, type PreparedChange } from "../store/changes.ts";
import { type ChangeContext, type PrepareContext, withRepositoryLock } from "./change-context.ts";
import { moveRef, prepareRefMove } from "./move-ref.ts";
import { isProtected } from "./protection.ts";
import { recordNewBase } from "./pulls/proposing.ts";
import { openPullsInto } from "./pulls/pulls.ts";
import { prepareDefaultBranch, tipOf } from "./refs.ts";
import { requireRepository } from "./repositories.ts";

export type Rename = { from: string; to: string; sha: string };

declare module "../store/outbox.ts" {
  interface Events {
    "branch.renamed": { from: string; to: string };
  }
}

/** Creates the new branch. */
export async function prepareRename(
  context: PrepareContext,
  from: string,
  to: string,
): Promise<PreparedChange<Rename>> {
  const { app, repository } = context;
  const sha = tipOf(app.db, repository, from) ?? refuse("not_found", `There is no branch ${quote(from)}.`);
  if (tipOf(app.db, repository, to)) refuse("conflict", `There is already a branch ${quote(to)}.`);
  if (isProtected(app.db, repository.id, BRANCHES + from)) {
    refuse("conflict", `${from} is protected, so it cannot be renamed. Protect ${to} in its place first.`);
  }
  const recordMove = await prepareRefMove(context, {
    ref: BRANCHES + to,
    before: NO_COMMIT,
    after: sha,
    isDirect: true,
  });
  return () => {
    recordMove();
    return { from, to, sha };
  };
}

export async function finishRename(context: ChangeContext, { from, to, sha }: Rename): Promise<void> {
  const { app, repository, sender } = context;
  await withRepositoryLock(app, repository, async () => {
    if (requireRepository(app.db, repository.id).defaultBranch === from) {
      await applyChange(app, (preparation) => prepareDefaultBranch(preparation, repository, to, sender.id));
    }
    app.db.transaction(() => {
      for (const pull of openPullsInto(app.db, repository, from)) recordNewBase(context, pull, to);
      app.outbox.emit(repository.id, "branch.renamed", { from, to });
    });
    await moveRef(context, { ref: BRANCHES + from, before: sha, after: NO_COMMIT });
  });
}

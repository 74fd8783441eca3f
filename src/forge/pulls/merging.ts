import { refuse } from "../../common/refusal.ts";
import { BRANCHES, NO_COMMIT } from "../../git/refs.ts";
import type { PreparedChange } from "../../store/changes.ts";
import type { Db } from "../../store/database.ts";
import { removeAutoMerge } from "../auto-merge/records.ts";
import { type ChangeContext, lockRepository, type PrepareContext } from "../change-context.ts";
import { recordFact } from "../issues/activity.ts";
import { closeIssue } from "../issues/changes.ts";
import { closeMentioned } from "../issues/keywords.ts";
import { prepareRefMove } from "../move-ref.ts";
import { protectionOf } from "../protection.ts";
import { type Repository, repositoryById } from "../repositories.ts";
import { catchUpWithBase, tipOf } from "./comparison.ts";
import { buildLanding } from "./landing.ts";
import { obstaclesTo } from "./obstacles.ts";
import { isFromFork, type MergeMethod, openPullsFrom, openPullsInto, type Pull, pullOf, updatePull } from "./pulls.ts";

/** `sha` is the head that the caller means to merge, and `base` the branch that they mean to merge it into. */
export type MergeRequest = { method: MergeMethod; sha?: string; base?: string; message?: string };

export async function prepareMerge(
  context: PrepareContext,
  stale: Pull,
  { method, message, ...seen }: MergeRequest,
): Promise<PreparedChange<Pull>> {
  const { app, repository } = context;
  await lockRepository(context);
  const pull = await requireMergeable(context, stale, seen);
  if (protectionOf(app.db, repository.id, pull.baseBranch)?.usesQueue) {
    refuse("conflict", `Changes land on ${pull.baseBranch} through its merge queue. Add #${pull.number} to that.`);
  }
  return prepareLanding(context, pull, { method, message });
}

/** For a caller who holds the repository's lock, and has seen that nothing stands in the way. */
export async function prepareLanding(
  context: PrepareContext,
  pull: Pull,
  { method, message }: Pick<MergeRequest, "method" | "message">,
): Promise<PreparedChange<Pull>> {
  const after = await buildLanding(context, pull, { method, parent: pull.baseSha, message });
  const ref = BRANCHES + pull.baseBranch;
  const recordMove = await prepareRefMove(context, { ref, before: pull.baseSha, after, isReviewed: true });
  return () => {
    recordMove();
    recordMerge(context, pull, after, method);
    return pullOf(context.app.db, pull);
  };
}

/** The pull request as it is now, if nothing stands in its way. For a caller who holds the repository's lock. */
export async function requireMergeable(
  { app, repository }: ChangeContext,
  stale: Pull,
  { sha, base }: Pick<MergeRequest, "sha" | "base">,
): Promise<Pull> {
  const pull = await catchUpWithBase(app, repository, stale);
  const obstacles = obstaclesTo(app.db, repository, pull);
  if (obstacles.length > 0) refuse("conflict", `#${pull.number} cannot be merged. ${obstacles.join(" ")}`);
  requireAsSeen(app.db, pull, { sha, base: base ?? stale.baseBranch });
  return pull;
}

/** Whether its branch has been pushed to, and it has yet to follow. */
export function hasUnseenPush(db: Db, pull: Pull): boolean {
  const source = pull.headRepositoryId === null ? undefined : repositoryById(db, pull.headRepositoryId);
  return ((source && tipOf(db, source, pull.headBranch)) ?? pull.headSha) !== pull.headSha;
}

export function requireAsSeen(db: Db, pull: Pull, seen: Pick<MergeRequest, "sha" | "base">): void {
  const { sha = pull.headSha, base = pull.baseBranch } = seen;
  if (sha !== pull.headSha || hasUnseenPush(db, pull)) {
    refuse("conflict", `#${pull.number} has been pushed to since you looked. Review the new changes first.`);
  }
  if (base !== pull.baseBranch) {
    refuse("conflict", `The base of #${pull.number} has become ${pull.baseBranch} since you looked. Review it again.`);
  }
}

export function recordMerge(
  context: ChangeContext,
  pull: Pull,
  mergeSha: string,
  mergeMethod: MergeMethod | null,
): void {
  const { app, repository, sender } = context;
  app.db.transaction(() => {
    updatePull(app.db, pull, {
      mergeSha,
      mergeMethod,
      mergedAt: app.now(),
      mergedById: sender.id,
      mergedBy: sender.name,
    });
    removeAutoMerge(app.db, pull.id);
    closeIssue(context, pull, { kind: "merged", branch: pull.baseBranch, sha: mergeSha });
    if (pull.baseBranch === repository.defaultBranch) {
      closeMentioned(context, pull.body, { kind: "closed_by_pull", number: pull.number });
    }
  });
}

/** A branch is spare once its pull request is closed, if deleting it would lose nothing and close nothing. */
export function whyBranchStays(db: Db, repository: Repository, pull: Pull): string | undefined {
  const { headBranch: branch } = pull;
  if (isFromFork(pull)) return "it belongs to a fork";
  if (tipOf(db, repository, branch) !== pull.headSha) return "it has since been pushed to, or deleted";
  if (branch === repository.defaultBranch) return "it is the default branch";
  if (protectionOf(db, repository.id, branch)) return "it is protected";
  const [other] = [...openPullsFrom(db, repository, branch), ...openPullsInto(db, repository, branch)];
  return other && `#${other.number} is open and uses it`;
}

export async function prepareHeadDeletion(context: PrepareContext, pull: Pull): Promise<PreparedChange> {
  const reason = whyBranchStays(context.app.db, context.repository, pull);
  if (reason) refuse("conflict", `${pull.headBranch} was not deleted: ${reason}.`);
  const recordMove = await prepareRefMove(context, {
    ref: BRANCHES + pull.headBranch,
    before: pull.headSha,
    after: NO_COMMIT,
  });
  return () => {
    recordMove();
    recordFact(context, pull, { kind: "branch_deleted", branch: pull.headBranch });
  };
}

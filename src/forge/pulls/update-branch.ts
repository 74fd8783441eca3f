// Bringing a pull request's branch up to date with its base.
import { enabledUser } from "../../accounts/accounts.ts";
import type { Actor } from "../../accounts/actor.ts";
import { refuse } from "../../common/refusal.ts";
import { writeCommit } from "../../git/merge.ts";
import { BRANCHES } from "../../git/refs.ts";
import { copyCommit } from "../../git/update-refs.ts";
import { announce } from "../../store/app.ts";
import type { PreparedChange } from "../../store/changes.ts";
import type { Db } from "../../store/database.ts";
import { authorise, can } from "../access.ts";
import { type ChangeContext, lockRepository, type PrepareContext } from "../change-context.ts";
import { personFor } from "../commit-person.ts";
import { shareLfsObjects } from "../lfs.ts";
import { prepareRefMove } from "../move-ref.ts";
import { gitDirectory, type Repository, repositoryById } from "../repositories.ts";
import { catchUpWithBase } from "./comparison.ts";
import { findDivergence } from "./divergence.ts";
import { mergeCleanly, replayCommits } from "./landing.ts";
import { requireAsSeen } from "./merging.ts";
import { describeConflicts, isBehind } from "./obstacles.ts";
import { forkHasGone, requireOpen } from "./proposing.ts";
import { isFromFork, type Pull, updatePull } from "./pulls.ts";

export const UPDATE_METHODS = ["merge", "rebase"] as const;
export type UpdateRequest = { method: (typeof UPDATE_METHODS)[number]; sha?: string };

function forkOf(db: Db, pull: Pull): Repository | undefined {
  return isFromFork(pull) && pull.headRepositoryId !== null ? repositoryById(db, pull.headRepositoryId) : undefined;
}

export function writesToFork(db: Db, actor: Actor, pull: Pull): boolean {
  const fork = forkOf(db, pull);
  return fork !== undefined && can(db, actor, fork, "repository:push");
}

/** The leave lasts only as long as whoever gave it could make the push themselves. */
export function areUpdatesAllowed(db: Db, pull: Pull): boolean {
  const user = pull.updatesAllowedById === null ? undefined : enabledUser(db, pull.updatesAllowedById);
  return user !== undefined && writesToFork(db, { kind: "user", user }, pull);
}

export function mayUpdateBranch(db: Db, actor: Actor, repository: Repository, pull: Pull): boolean {
  if (repository.isArchived) return false;
  if (writesToFork(db, actor, pull)) return true;
  return (!isFromFork(pull) || areUpdatesAllowed(db, pull)) && can(db, actor, repository, "repository:push");
}

export function allowUpdates(context: ChangeContext & { actor: Actor }, pull: Pull, isAllowed: boolean): void {
  const { app, actor, repository, sender } = context;
  if (!isFromFork(pull)) refuse("conflict", `#${pull.number} is not from a fork, so every writer can update it.`);
  if (!writesToFork(app.db, actor, pull))
    refuse("forbidden", "Only somebody who can push to the fork can decide that.");
  updatePull(app.db, pull, { updatesAllowedById: isAllowed ? sender.id : null });
  announce(app, `repository:${repository.id}`);
}

/** It is a push to the branch like any other. The result is the repository that has the branch. */
export async function prepareBranchUpdate(
  context: PrepareContext & { actor: Actor },
  stale: Pull,
  { method, sha }: UpdateRequest,
): Promise<PreparedChange<Repository>> {
  const { app, actor, repository } = context;
  if (!mayUpdateBranch(app.db, actor, repository, stale)) {
    authorise(app.db, actor, repository, "repository:push");
    if (!forkOf(app.db, stale)) forkHasGone(stale);
    refuse("forbidden", `#${stale.number} is from a fork, whose writers have not allowed its branch to be updated.`);
  }
  await lockRepository(context);
  const pull = requireOpen(await catchUpWithBase(app, repository, stale));
  requireAsSeen(app.db, pull, { sha, base: stale.baseBranch });
  if (!isBehind(pull)) refuse("conflict", `#${pull.number} already has all of ${pull.baseBranch}.`);
  if (pull.conflicts.length > 0) {
    refuse("conflict", `It conflicts in ${describeConflicts(pull.conflicts)}. Merge or rebase in a clone, then push.`);
  }

  const after = await buildUpdate(context, pull, method);
  const fork = forkOf(app.db, pull);
  if (fork) {
    await copyCommit(gitDirectory(app, fork), gitDirectory(app, repository), after);
    await shareLfsObjects(app, repository, fork, after);
  }
  const source = fork ?? repository;
  const move = { ref: BRANCHES + pull.headBranch, before: pull.headSha, after };
  const recordMove = await prepareRefMove({ ...context, repository: source }, move);
  return () => {
    recordMove();
    return source;
  };
}

async function buildUpdate(context: ChangeContext, pull: Pull, method: UpdateRequest["method"]): Promise<string> {
  const { baseSha, headSha, baseBranch, headBranch } = pull;
  const directory = gitDirectory(context.app, context.repository);
  const committer = personFor(context.app, context.sender.name);
  const divergence = await findDivergence(directory, baseSha, headSha, pull);
  const tree = await mergeCleanly(directory, divergence);
  if (method === "rebase") {
    const explain = (why: string): string => `It cannot be rebased: ${why}. Update it with a merge instead.`;
    return replayCommits(directory, { divergence, tree, committer }, explain);
  }
  const message = `Merge branch '${baseBranch}' into ${headBranch}`;
  return writeCommit(directory, { tree, parents: [headSha, baseSha], message, author: committer, committer });
}

// Pull requests that build on each other: the base of one is the branch of another.
import type { Db } from "../../store/database.ts";
import type { ChangeContext } from "../change-context.ts";
import { protectionOf } from "../protection.ts";
import { tipOf } from "../refs.ts";
import { gitDirectory, type Repository } from "../repositories.ts";
import { recompare } from "./comparison.ts";
import { findDivergence } from "./divergence.ts";
import { recordNewBase } from "./proposing.ts";
import { isFromFork, openPullsFrom, openPullsInto, type Pull, updatePull } from "./pulls.ts";

const MOST_IN_A_STACK = 30;

/** Such a branch outlives its pull requests, as `develop` does when it is merged for a release. */
function isLongLived(db: Db, repository: Repository, branch: string): boolean {
  return branch === repository.defaultBranch || protectionOf(db, repository.id, branch) !== undefined;
}

function carriesStack(db: Db, repository: Repository, pull: Pull): boolean {
  return !isFromFork(pull) && !isLongLived(db, repository, pull.headBranch);
}

function proposing(db: Db, repository: Repository, branch: string): Pull[] {
  return openPullsFrom(db, repository, branch).filter(({ repositoryId }) => repositoryId === repository.id);
}

/** `depth` is 0 for the one that has to land first. */
export type StackedPull = { pull: Pull; depth: number };

/** Those that it builds on, itself, and those that build on it, each after its parent. Empty if it stands alone. */
export function stackOf(db: Db, repository: Repository, pull: Pull): StackedPull[] {
  if (pull.state === "closed") return [];
  const seen = new Set([pull.id]);
  const admit = ({ id }: Pull): boolean => seen.size < MOST_IN_A_STACK && !seen.has(id) && Boolean(seen.add(id));
  const below = ({ baseBranch }: Pull): Pull[] => {
    const parent = isLongLived(db, repository, baseBranch) ? undefined : proposing(db, repository, baseBranch)[0];
    return parent && admit(parent) ? [...below(parent), parent] : [];
  };
  const withThoseAbove = (parent: Pull, depth: number): StackedPull[] => {
    const children = carriesStack(db, repository, parent) ? openPullsInto(db, repository, parent.headBranch) : [];
    const shown = children.toSorted((a, b) => a.number - b.number).filter(admit);
    return [{ pull: parent, depth }, ...shown.flatMap((child) => withThoseAbove(child, depth + 1))];
  };
  const ancestors = below(pull).map((ancestor, depth) => ({ pull: ancestor, depth }));
  const stack = [...ancestors, ...withThoseAbove(pull, ancestors.length)];
  return stack.length > 1 ? stack : [];
}

/** Gives those that built on a merged pull request its base. For a caller who holds the repository's lock. */
export async function retargetDependants(context: ChangeContext, merged: Pull): Promise<void> {
  const { app, repository } = context;
  const { headBranch, headSha, baseBranch } = merged;
  const baseSha = tipOf(app.db, repository, baseBranch);
  // A branch that has moved on, or is still proposed elsewhere, is not done with.
  const hasMovedOn = (tipOf(app.db, repository, headBranch) ?? headSha) !== headSha;
  const isStillProposed = proposing(app.db, repository, headBranch).length > 0;
  if (!baseSha || !carriesStack(app.db, repository, merged) || hasMovedOn || isStillProposed) return;

  for (const pull of openPullsInto(app.db, repository, headBranch)) {
    if (!canTakeBase(app.db, repository, pull, baseBranch)) continue;
    const { forkPoint = null } = await findDivergence(gitDirectory(app, repository), headSha, pull.headSha, pull);
    const inheritance = { inheritedSha: forkPoint, inheritedAs: merged.mergeSha };
    await recompare(app, repository, { ...pull, ...inheritance }, { baseSha, headSha: pull.headSha }, () => {
      updatePull(app.db, pull, inheritance);
      recordNewBase(context, pull, baseBranch, merged.number);
    });
  }
}

function canTakeBase(db: Db, repository: Repository, pull: Pull, branch: string): boolean {
  if (!isFromFork(pull) && pull.headBranch === branch) return false;
  const sql = `SELECT 1 FROM pulls JOIN issues ON issues.id = issueId
               WHERE headRepositoryId = $headRepositoryId AND headBranch = $headBranch AND baseBranch = $branch
                 AND +repositoryId = $id AND state = 'open'`;
  const { headRepositoryId, headBranch } = pull;
  return db.get(sql, { headRepositoryId, headBranch, branch, id: repository.id }) === undefined;
}

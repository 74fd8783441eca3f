// Merges, or queues, the pull requests that have auto-merge on and wait for nothing more.

import { setImmediate } from "node:timers/promises";
import { Refusal, refuse } from "../../common/refusal.ts";
import { readCommit } from "../../git/commits.ts";
import { BRANCHES, resolveCommit } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import { applyChange, type PreparedChange } from "../../store/changes.ts";
import type { Db } from "../../store/database.ts";
import { auditDeed } from "../audit.ts";
import { type ChangeContext, type PrepareContext, withRepositoryLock } from "../change-context.ts";
import { protectionOf } from "../protection.ts";
import { catchUpWithBase } from "../pulls/comparison.ts";
import { whyMethodIsOff } from "../pulls/merge-methods.ts";
import { hasUnseenPush, prepareLanding } from "../pulls/merging.ts";
import { obstaclesTo, requirementObstacles } from "../pulls/obstacles.ts";
import { loadPulls, type Pull } from "../pulls/pulls.ts";
import { bindingReviews, canWrite } from "../pulls/reviews.ts";
import { enqueue, requireMayJoinQueue } from "../queue/membership.ts";
import { gitDirectory, type Repository, repositoryById } from "../repositories.ts";
import { cancelAutoMerge } from "./cancel.ts";
import { type AutoMerge, enablerOf, wakeAutoMerges } from "./records.ts";

/** Nobody is there to weigh a request for changes, so it holds an automatic merge even where no rule says so. */
export function autoMergeWaitsFor(db: Db, repository: Repository, pull: Pull): string[] {
  const objections = bindingReviews(db, repository, pull)
    .filter(({ verdict }) => verdict === "changes_requested")
    .map(({ author }) => `${author} has requested changes.`);
  return [...new Set([...obstaclesTo(db, repository, pull), ...objections])];
}

export async function advanceAutoMerges(app: App, repositoryId: number, issueIds: number[]): Promise<void> {
  for (const issueId of issueIds) {
    const repository = repositoryById(app.db, repositoryId);
    if (!repository) return;
    await withRepositoryLock(app, repository, () => advanceAutoMerge(app, repositoryId, issueId));
    await setImmediate();
  }
}

async function advanceAutoMerge(app: App, repositoryId: number, issueId: number): Promise<void> {
  const repository = repositoryById(app.db, repositoryId);
  const stale = loadPulls(app.db, [issueId]).get(issueId);
  if (!repository || !stale?.autoMerge) return;
  const { autoMerge } = stale;
  const context = { app, repository, sender: enablerOf(autoMerge) };
  const lapse = whyLapsed(context) ?? whyMethodIsOff(repository, autoMerge.method);
  if (lapse) return cancelAutoMerge(context, stale, lapse);
  // Comparing costs several runs of git, and most of those that are woken still wait for a check or a person.
  const protection = protectionOf(app.db, repositoryId, stale.baseBranch);
  if (requirementObstacles(app.db, repository, stale, protection).length > 0) return;

  const pull = await catchUpWithBase(app, repository, stale);
  if (!pull.autoMerge || hasUnseenPush(app.db, pull) || autoMergeWaitsFor(app.db, repository, pull).length > 0) return;
  try {
    await applyChange(app, (preparation) => prepareDeed({ ...context, ...preparation }, pull, autoMerge));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // A push to the base came in between, and will wake it again.
    if ((await resolveCommit(gitDirectory(app, repository), BRANCHES + pull.baseBranch)) !== pull.baseSha) return;
    cancelAutoMerge(context, pull, error.message);
  }
}

function whyLapsed({ app, repository, sender }: ChangeContext): string | undefined {
  if (repository.isArchived) return "The repository was archived.";
  if (repository.isMirror) return "The repository has become a mirror.";
  if (sender.isJob || canWrite(app.db, repository, sender.id)) return undefined;
  return `${sender.name}, who turned it on, can no longer merge.`;
}

async function prepareDeed(context: PrepareContext, pull: Pull, autoMerge: AutoMerge): Promise<PreparedChange> {
  const { app, repository } = context;
  const { method, message } = autoMerge;
  const detail = { number: pull.number, method, automatically: true };
  if (protectionOf(app.db, repository.id, pull.baseBranch)?.usesQueue) {
    return () => {
      requireMayJoinQueue(context, pull);
      enqueue(context, pull, method);
      auditDeed(context, "pull.queued", detail);
    };
  }
  await requireSomethingToLand(context, pull);
  const recordLanding = await prepareLanding(context, pull, { method, message: message ?? undefined });
  return () => {
    recordLanding();
    auditDeed(context, "pull.merged", detail);
  };
}

/** After a crash between moving the branch and recording that, a squash would otherwise land a second, empty commit. */
async function requireSomethingToLand({ app, repository }: ChangeContext, pull: Pull): Promise<void> {
  const treeOf = async (sha: string | null): Promise<string | undefined> => {
    return sha ? (await readCommit(gitDirectory(app, repository), sha))?.tree : undefined;
  };
  if (pull.changedFiles > 0 && (await treeOf(pull.mergeSha)) === (await treeOf(pull.baseSha))) {
    refuse("conflict", `${pull.baseBranch} already has all of its changes.`);
  }
}

/** Whose approval counts, and who may merge, also change with roles and teams, which belong to no repository's events. */
export async function wakeOverlookedAutoMerges(app: App): Promise<void> {
  for (const issueId of app.db.column<number>("SELECT issueId FROM auto_merges")) {
    const pull = loadPulls(app.db, [issueId]).get(issueId);
    const repository = pull && repositoryById(app.db, pull.repositoryId);
    if (!repository || !pull.autoMerge) continue;
    const hasLapsed = whyLapsed({ app, repository, sender: enablerOf(pull.autoMerge) }) !== undefined;
    if (hasLapsed || autoMergeWaitsFor(app.db, repository, pull).length === 0) {
      wakeAutoMerges(app, repository.id, { issueId });
    }
    await setImmediate();
  }
}

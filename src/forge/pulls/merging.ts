import { refuse } from "../../common/refusal.ts";
import { BRANCHES } from "../../git/refs.ts";
import type { PreparedChange } from "../../store/changes.ts";
import type { Db } from "../../store/database.ts";
import { auditDeed } from "../audit.ts";
import { removeAutoMerge } from "../auto-merge/records.ts";
import { type ChangeContext, lockRepository, type PrepareContext } from "../change-context.ts";
import { recordFact } from "../issues/activity.ts";
import { closeIssue } from "../issues/changes.ts";
import { closeMentioned } from "../issues/keywords.ts";
import { prepareRefMove } from "../move-ref.ts";
import { type Protection, protectionBinding, protectionOf } from "../protection.ts";
import { tipOf } from "../refs.ts";
import { repositoryById } from "../repositories.ts";
import { catchUpWithBase } from "./comparison.ts";
import { buildLanding, type Landing } from "./landing.ts";
import { chooseMethod } from "./merge-methods.ts";
import { obstaclesUnder } from "./obstacles.ts";
import { type MergeMethod, type Pull, pullOf, updatePull } from "./pulls.ts";

/** `sha` is the head that the caller means to merge, and `base` the branch that they mean to merge it into. */
export type MergeRequest = { method?: MergeMethod; sha?: string; base?: string; message?: string };

/** With `bypass`, the rules that list the sender do not hold it. */
export async function prepareMerge(
  context: PrepareContext,
  stale: Pull,
  { method: asked, message, bypass, ...seen }: MergeRequest & { bypass?: boolean },
): Promise<PreparedChange<Pull>> {
  const { app, repository, sender } = context;
  const method = chooseMethod(repository, asked);
  await lockRepository(context);
  const pull = await catchUpWithBase(app, repository, stale);
  const whole = protectionOf(app.db, repository.id, pull.baseBranch);
  const binding = bypass ? protectionBinding(app.db, repository.id, pull.baseBranch, sender) : whole;
  requireMergeable(context, pull, binding, { sha: seen.sha, base: seen.base ?? stale.baseBranch });
  const queueing = `Changes land on ${pull.baseBranch} through its merge queue.`;
  if (binding?.usesQueue) refuse("conflict", `${queueing} Add #${pull.number} to that.`);

  const unmet = bypass
    ? [...obstaclesUnder(app.db, repository, pull, whole), ...(whole?.usesQueue ? [queueing] : [])]
    : [];
  const recordLanding = await prepareLanding(context, pull, { method, message });
  return () => {
    if (unmet.length > 0) recordBypass(context, pull, unmet.join(" "));
    return recordLanding();
  };
}

function recordBypass(context: ChangeContext, pull: Pull, reason: string): void {
  recordFact(context, pull, { kind: "rules_bypassed", branch: pull.baseBranch, reason });
  auditDeed(context, "protection.bypassed", { ref: BRANCHES + pull.baseBranch, number: pull.number, reason });
}

/** For a caller who holds the repository's lock, and has seen that nothing stands in the way. */
export async function prepareLanding(
  context: PrepareContext,
  pull: Pull,
  { method, message }: Omit<Landing, "parent">,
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

/** For a caller who holds the repository's lock, and has caught it up with its base. */
export function requireMergeable(
  { app, repository }: ChangeContext,
  pull: Pull,
  protection: Protection | undefined,
  seen: Pick<MergeRequest, "sha" | "base">,
): void {
  const obstacles = obstaclesUnder(app.db, repository, pull, protection);
  if (obstacles.length > 0) refuse("conflict", `#${pull.number} cannot be merged. ${obstacles.join(" ")}`);
  requireAsSeen(app.db, pull, seen);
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

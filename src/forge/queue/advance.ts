// Moves a repository's merge queues on. Each entry is tested on top of those ahead, all at the same time.

import { Refusal } from "../../common/refusal.ts";
import { MINUTE } from "../../common/time.ts";
import { allOf, count } from "../../common/words.ts";
import { BRANCHES, resolveCommit } from "../../git/refs.ts";
import { setRefs } from "../../git/update-refs.ts";
import { type App, announce } from "../../store/app.ts";
import { type ChangeContext, withRepositoryLock } from "../change-context.ts";
import type { EjectionCause } from "../issues/facts.ts";
import { moveRef } from "../move-ref.ts";
import { checksOfQueueCommit } from "../own-checks.ts";
import { type Protection, protectionOf } from "../protection.ts";
import { catchUpWithBase } from "../pulls/comparison.ts";
import { buildLanding } from "../pulls/landing.ts";
import { whyMethodIsOff } from "../pulls/merge-methods.ts";
import { recordMerge } from "../pulls/merging.ts";
import { consentObstacles } from "../pulls/obstacles.ts";
import { type Pull, pullOf, pullRef } from "../pulls/pulls.ts";
import { canWrite } from "../pulls/reviews.ts";
import { gitDirectory, type Repository, repositoryById } from "../repositories.ts";
import { unmetRequirements } from "../required-checks.ts";
import { type Entry, waitingEntries } from "./entries.ts";
import { eject, finishEntry } from "./membership.ts";

export async function advanceQueues(app: App, repositoryId: number): Promise<void> {
  const repository = repositoryById(app.db, repositoryId);
  if (!repository) return;
  await withRepositoryLock(app, repository, async () => {
    for (const [branch, entries] of Map.groupBy(waitingEntries(app.db, repositoryId), ({ branch }) => branch)) {
      await advanceQueue(app, repository, branch, entries);
    }
  });
  announce(app, `repository:${repositoryId}`);
}

/** Where the branch is, and the commit on which the next entry belongs. They are equal for the entry at the front. */
type Position = { tip: string; parent: string };

async function advanceQueue(app: App, repository: Repository, branch: string, entries: Entry[]): Promise<void> {
  const tip = (await resolveCommit(gitDirectory(app, repository), BRANCHES + branch)) ?? "";
  let position: Position = { tip, parent: tip };
  for (const entry of entries) {
    const sender = {
      id: entry.addedById,
      name: entry.addedBy,
      isJob: false,
      lacksWorkflows: entry.lacksWorkflows === 1,
    };
    const context = { app, repository, sender };
    try {
      position = await advanceEntry(context, entry, position);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      eject(context, entry, error.message, error instanceof Ejection ? error.because : undefined);
    }
  }
}

class Ejection extends Refusal {
  constructor(
    readonly because: EjectionCause,
    reason: string,
  ) {
    super("conflict", reason);
  }
}

/** Returns the position for the entry behind. A refusal ejects this one. */
async function advanceEntry(context: ChangeContext, entry: Entry, { tip, parent }: Position): Promise<Position> {
  const { app } = context;
  const pull = pullOf(app.db, { id: entry.issueId });
  // The server stopped between moving the branch and recording that.
  if (entry.sha === tip) return recordLanding(context, entry, pull, tip);

  // An entry that landed ahead of it may have changed CODEOWNERS.
  const needsOwners = protectionOf(app.db, entry.repositoryId, entry.branch)?.requiresCodeOwners;
  const current = needsOwners ? await catchUpWithBase(app, context.repository, pull) : pull;
  const protection = requireEligible(context, entry, current);
  const isFront = parent === tip;
  const deadline = isFront ? app.now() + protection.queueTimeoutMinutes * MINUTE : null;
  if (entry.parentSha !== parent || !entry.sha)
    return { tip, parent: await build(context, entry, pull, parent, deadline) };
  // A failure further back may be the fault of an entry ahead, so only the front is judged.
  if (!isFront) return { tip, parent: entry.sha };

  const unmet = unmetRequirements(protection.requiredChecks, checksOfQueueCommit(app.db, pull, entry.sha));
  if (unmet.length === 0) {
    const move = { ref: BRANCHES + entry.branch, before: tip, after: entry.sha };
    await moveRef(context, { ...move, isReviewed: true });
    return recordLanding(context, entry, pull, entry.sha);
  }
  const failure = unmet.find(({ verdict }) => verdict === "failed");
  if (failure) throw new Ejection("failure", failure.reason);
  if (entry.deadline === null) app.db.update("merge_queue_entries", { id: entry.id }, { deadline });
  else if (entry.deadline <= app.now()) {
    const limit = count(protection.queueTimeoutMinutes, "minute");
    throw new Ejection("timeout", `${allOf(unmet.map(({ name }) => name))} did not finish within ${limit}.`);
  }
  return { tip, parent: entry.sha };
}

function requireEligible({ app, repository }: ChangeContext, entry: Entry, pull: Pull): Protection {
  const protection = protectionOf(app.db, repository.id, entry.branch);
  if (pull.state === "closed") throw new Ejection("removal", "The pull request was closed.");
  if (!protection?.usesQueue) throw new Ejection("rules", `${entry.branch} no longer has a merge queue.`);
  if (pull.headSha !== entry.headSha) throw new Ejection("removal", "The pull request was pushed to.");
  if (pull.baseBranch !== entry.branch) throw new Ejection("removal", "The pull request's base was changed.");
  if (!canWrite(app.db, repository, entry.addedById))
    throw new Ejection("rules", `${entry.addedBy}, who added it, can no longer merge.`);
  const obstacle =
    whyMethodIsOff(repository, entry.method) ?? consentObstacles(app.db, repository, pull, protection)[0];
  if (obstacle) throw new Ejection("rules", obstacle);
  return protection;
}

async function build(
  context: ChangeContext,
  entry: Entry,
  pull: Pull,
  parentSha: string,
  deadline: number | null,
): Promise<string> {
  const { app, repository, sender } = context;
  const sha = await buildLanding(context, pull, { method: entry.method, parent: parentSha }).catch((error) => {
    throw error instanceof Refusal ? new Ejection("conflict", error.message) : error;
  });
  const ref = pullRef(pull, "queue");
  await setRefs(gitDirectory(app, repository), { [ref]: sha });
  app.db.transaction(() => {
    if (entry.sha) app.outbox.emit(repository.id, "queue.commit_dropped", { sha: entry.sha });
    app.db.update("merge_queue_entries", { id: entry.id }, { parentSha, sha, deadline });
    const title = `${pull.title} (#${pull.number})`;
    app.outbox.emit(repository.id, "queue.commit_built", { ref, sha, parentSha, branch: entry.branch, title, sender });
  });
  return sha;
}

function recordLanding(context: ChangeContext, entry: Entry, pull: Pull, sha: string): Position {
  context.app.db.transaction(() => {
    finishEntry(context, entry, "landed", null);
    recordMerge(context, pull, sha, entry.method);
  });
  return { tip: sha, parent: sha };
}

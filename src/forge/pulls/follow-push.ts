// What a moved branch means for pull requests, the merge queue and issues.

import { branchOf, isAncestor, NO_COMMIT } from "../../git/refs.ts";
import { newlyMergedRefs, PULLS } from "../../git/update-refs.ts";
import type { App } from "../../store/app.ts";
import type { Event } from "../../store/outbox.ts";
import { cancelAutoMerge } from "../auto-merge/cancel.ts";
import { wakeAutoMerges } from "../auto-merge/records.ts";
import { type ChangeContext, withRepositoryLock } from "../change-context.ts";
import { recordFact } from "../issues/activity.ts";
import { closeIssue } from "../issues/changes.ts";
import { closeMentionedInPush } from "../issues/keywords.ts";
import { wakeQueue } from "../queue/entries.ts";
import { tipOf } from "../refs.ts";
import { gitDirectory, type Repository, repositoryById, requireRepository } from "../repositories.ts";
import { catchUpWithBase, recompare } from "./comparison.ts";
import { recordMerge } from "./merging.ts";
import { fetchHead, recordRewoundBase } from "./proposing.ts";
import {
  isFromFork,
  mergedPullFrom,
  openPullsFrom,
  openPullsInto,
  type Pull,
  pullOf,
  pullRef,
  updatePull,
} from "./pulls.ts";
import { canWrite } from "./reviews.ts";
import { retargetDependants } from "./stacks.ts";

// A push waits for this, so the rest are compared again when they are next read.
const MOST_COMPARED_AT_ONCE = 10;

type Update = Event<"ref.updated">;

export async function followPush(app: App, update: Update): Promise<void> {
  const repository = repositoryById(app.db, update.repositoryId);
  const branch = branchOf(update.ref);
  if (!repository || !branch) return;
  const context = { app, repository, sender: update.sender };

  for (const pull of openPullsFrom(app.db, repository, branch)) {
    const base = requireRepository(app.db, pull.repositoryId);
    if (!base.isArchived)
      await withRepositoryLock(app, base, () => followHead({ ...context, repository: base }, pull, repository, update));
  }
  await withRepositoryLock(app, repository, () => followBase(context, branch, update));
  await closeMentionedInPush(context, update);
  wakeQueue(app, repository.id);
  wakeAutoMerges(app, repository.id, { baseBranch: branch });
}

async function followHead(context: ChangeContext, stale: Pull, source: Repository, update: Update): Promise<void> {
  const { app, repository, sender } = context;
  const pull = pullOf(app.db, stale);
  const before = pull.headSha;
  const after = tipOf(app.db, source, pull.headBranch);
  if (pull.state === "closed" || after === before) return;
  if (!after) return closeIssue(context, pull, { kind: "closed_by_deletion", branch: pull.headBranch });

  await fetchHead(app, repository, { repository: source, branch: pull.headBranch, sha: after });
  const isForced = !(await isAncestor(gitDirectory(app, repository), before, after));
  const baseSha = tipOf(app.db, repository, pull.baseBranch) ?? pull.baseSha;
  await recompare(app, repository, pull, { baseSha, headSha: after }, () => {
    updatePull(app.db, pull, { pusherId: sender.id });
    recordFact(context, pull, { kind: isForced ? "force_pushed" : "pushed", before, after });
    // If the fork's branch has moved on since this event, it is not known who pushed the rest.
    if (isFromFork(pull) && (after !== update.after || !canWrite(app.db, repository, sender.id))) {
      const who = after === update.after ? `${sender.name}, who does` : "somebody who may";
      cancelAutoMerge(context, pull, `It was pushed to by ${who} not have write access.`);
    }
  });
}

async function followBase(context: ChangeContext, branch: string, update: Update): Promise<void> {
  const { app, repository } = context;
  const pulls = openPullsInto(app.db, repository, branch);
  if (pulls.length === 0 || update.before === NO_COMMIT) return;
  if (update.after === NO_COMMIT) {
    // One push can both merge a branch and delete it.
    const merged = mergedPullFrom(app.db, repository, branch, update.before);
    if (merged) await retargetDependants(context, merged);
    for (const pull of openPullsInto(app.db, repository, branch)) {
      closeIssue(context, pull, { kind: "closed_by_deletion", branch });
    }
    return;
  }

  const directory = gitDirectory(app, repository);
  const arrived = await newlyMergedRefs(directory, `${PULLS}*/head`, update);
  const isForced = !(await isAncestor(directory, update.before, update.after));
  for (const [place, pull] of pulls.entries()) {
    if (arrived.includes(pullRef(pull, "head"))) recordMerge(context, pull, update.after, null);
    else if (isForced && !(await isAncestor(directory, pull.forkPoint, update.after))) {
      const tips = { baseSha: update.after, headSha: pull.headSha };
      await recompare(app, repository, pull, tips, () => recordRewoundBase(context, pull));
    } else if (place < MOST_COMPARED_AT_ONCE) await catchUpWithBase(app, repository, pull);
  }
}

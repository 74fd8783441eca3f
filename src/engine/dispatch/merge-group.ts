// The `merge_group` event: a merge queue asks for one of its commits to be tested.

import { gitDirectory, repositoryById } from "../../forge/repositories.ts";
import { readCommit } from "../../git/commits.ts";
import { githubMergeGroup } from "../../github/pushes.ts";
import { isFinished } from "../../protocol/states.ts";
import type { App } from "../../store/app.ts";
import type { Event } from "../../store/outbox.ts";
import { cancelRun } from "../control/cancellation.ts";
import { listRuns, runById } from "../records/runs.ts";
import { readWorkflowFiles } from "./files.ts";
import { offerEvent } from "./offer.ts";

const ACTION = "checks_requested";
const MOST_RUNS_OF_A_COMMIT = 1000;

/** The run is trusted wherever the commits came from: somebody who may merge them has asked to. */
export async function dispatchMergeGroup(app: App, built: Event<"queue.commit_built">): Promise<void> {
  const { id, repositoryId, ref, sha, branch, title, sender } = built;
  const repository = repositoryById(app.db, repositoryId);
  const commit = repository && (await readCommit(gitDirectory(app, repository), sha));
  if (!repository || !commit) return;

  const merge_group = githubMergeGroup(app.url, repository, built, commit);
  const trigger = { repository, event: "merge_group", cause: `merge_group ${id}`, ref, sha, title, sender };
  const offer = { ...trigger, payload: { action: ACTION, merge_group }, facts: { type: ACTION, branch } };
  await offerEvent(app, { ...offer, reportsBrokenFiles: true }, await readWorkflowFiles(app, { repository, ref, sha }));
}

export function cancelMergeGroup(app: App, { repositoryId, sha }: Event<"queue.commit_dropped">): void {
  for (const { id } of listRuns(app.db, repositoryId, { sha, event: "merge_group" }, MOST_RUNS_OF_A_COMMIT)) {
    // Cancelling one run can end another, through a concurrency group.
    const run = runById(app.db, id);
    if (!run || isFinished(run.state) || run.cancellation) continue;
    cancelRun(app, run, "The merge queue no longer needs this commit tested.");
  }
}

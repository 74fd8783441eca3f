import type { Account } from "../accounts/accounts.ts";
import { leavePools } from "../fleet/pools.ts";
import type { ChangeContext } from "../forge/change-context.ts";
import type { Repository } from "../forge/repositories.ts";
import { changeOwner, TRANSFERRED } from "../forge/transfer.ts";
import type { App } from "../store/app.ts";
import { move } from "./advance/transitions.ts";
import { cancelRun } from "./control/cancellation.ts";
import { endTriggersAcross } from "./dispatch/trigger.ts";
import { runById } from "./records/runs.ts";
import { settle } from "./settle/settle.ts";

export type Transfer = { to: Account; name: string; by: Account };

export type Transferred = { repository: Repository; cancelledRuns: number; poolsLeft: string[] };

/** Call it in a transaction, holding the repository's lock. */
export function transferRepository(context: ChangeContext, { to, name, by }: Transfer): Transferred {
  const { app } = context;
  // First, so that what other repositories are told names only the address which they knew.
  endTriggersAcross(app, context.repository, `${context.repository.fullName} was transferred.`);
  const cancelledRuns = endRuns(app, context.repository);
  const repository = changeOwner(context, to, name);
  return { repository, cancelledRuns, poolsLeft: leavePools(app, repository.id, by) };
}

/** A run that began under one owner must not get another's secrets or identity, so its jobs have no time to clean up. */
function endRuns(app: App, { id }: Repository): number {
  const runIds = app.db.column<number>("SELECT id FROM runs WHERE repositoryId = $id AND finishedAt IS NULL", { id });
  // The latest first, or ending one would start the next in its concurrency group.
  for (const runId of runIds.sort((a, b) => b - a)) {
    const run = runById(app.db, runId);
    if (!run || run.finishedAt !== null) continue;
    cancelRun(app, run, TRANSFERRED, true);
    settle(app, runId, ({ jobs }) => {
      const onRunners = jobs.inState("cancelling").filter(({ plan }) => plan?.steps);
      return onRunners.map((job) => move(job, "cancelled", TRANSFERRED));
    });
  }
  return runIds.length;
}

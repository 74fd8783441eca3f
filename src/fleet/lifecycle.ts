// A runner's state is worked out from facts, because the change that matters most, going quiet, is made by nobody.
import { HOUR } from "../common/time.ts";
import { type App, announce } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { loadMany, selectIn } from "../store/query.ts";
import { isOnline, type Runner, SILENCE_BEFORE_OFFLINE } from "./runners.ts";

export const LIFECYCLES = ["never-seen", "idle", "running", "stopping", "stopped", "lost", "disabled"] as const;
export type Lifecycle = (typeof LIFECYCLES)[number];

export type HeldJob = { id: number; runId: number; repositoryId: number; name: string; startedAt: number };
type LastJob = { finishedAt: number; failure: string | null };
export type Workload = { held: HeldJob[]; last?: LastJob };

const SILENCE_BEFORE_RETIRING = HOUR;

const SELECT_HELD = "SELECT id, runId, repositoryId, name, startedAt, runnerId FROM jobs";
const SELECT_LAST = `
  SELECT runners.id, finishedAt, failure FROM runners JOIN jobs ON jobs.id = (
    SELECT id FROM jobs WHERE runnerId = runners.id AND finishedAt IS NOT NULL ORDER BY finishedAt DESC LIMIT 1
  )`;

/** By runner. One that holds none is left out. */
export function jobsHeldBy(db: Db, runnerIds: number[]): Map<number, HeldJob[]> {
  const unfinished = "AND finishedAt IS NULL ORDER BY startedAt";
  const jobs = selectIn<HeldJob & { runnerId: number }>(db, SELECT_HELD, "runnerId", runnerIds, unfinished);
  return Map.groupBy(jobs, ({ runnerId }) => runnerId);
}

export function heldJobs(db: Db, { id }: Pick<Runner, "id">): HeldJob[] {
  return jobsHeldBy(db, [id]).get(id) ?? [];
}

/** By runner, how its latest job ended. */
export function lastJobsOf(db: Db, runnerIds: number[]): Map<number, LastJob> {
  return loadMany<LastJob & { id: number }>(db, SELECT_LAST, "runners.id", runnerIds);
}

export function lifecycleOf(runner: Runner, workload: Workload, now: number): { lifecycle: Lifecycle; since: number } {
  const { createdAt, connectedAt, lastSeenAt, disabledAt, leftAt, stopRequestedAt } = runner;
  const [oldest] = workload.held;
  const { finishedAt = 0, failure } = workload.last ?? {};
  if (disabledAt !== null) return { lifecycle: "disabled", since: disabledAt };
  if (lastSeenAt === null) return { lifecycle: "never-seen", since: createdAt };

  if (!oldest && leftAt !== null) return { lifecycle: "stopped", since: leftAt };

  // A lease that still runs is a sign of life, and one that ran out shows silence sooner than the polls do.
  // A forced stop ends a job in the same way, so that says nothing about a runner that is stopping.
  const stoppingAt = stopRequestedAt ?? runner.drainingAt;
  const droppedAJob = failure === "lost" && lastSeenAt < finishedAt && stoppingAt === null;
  if (!oldest && (droppedAJob || !isOnline(runner, now))) {
    const silentFrom = Math.max(lastSeenAt, finishedAt) + SILENCE_BEFORE_OFFLINE;
    const wasToldInTime = stopRequestedAt !== null && stopRequestedAt < silentFrom;
    return { lifecycle: wasToldInTime ? "stopped" : "lost", since: lastSeenAt };
  }
  if (stoppingAt !== null) return { lifecycle: "stopping", since: stoppingAt };
  if (oldest) return { lifecycle: "running", since: oldest.startedAt };
  return { lifecycle: "idle", since: Math.max(connectedAt ?? 0, finishedAt) };
}

export function setRunnerDisabled(app: App, { id, disabledAt }: Runner, isDisabled: boolean): void {
  app.db.update("runners", { id }, { disabledAt: isDisabled ? (disabledAt ?? app.now()) : null });
  announce(app, "work", "fleet");
}

/** It is told at its next claim, or at once if it has one open. */
export function requestStop(app: App, { id, stopRequestedAt }: Runner): void {
  app.db.update("runners", { id }, { stopRequestedAt: stopRequestedAt ?? app.now() });
  announce(app, `runner:${id}`);
}

export function recordDraining(app: App, { id, drainingAt }: Runner): void {
  app.db.update("runners", { id }, { drainingAt: drainingAt ?? app.now() });
  announce(app, "runners");
}

/** One that joined with a registration token kept its credential only in memory, so it cannot come back. */
export function recordLeft(app: App, runner: Runner): void {
  if (runner.registrationTokenId !== null) retireRunner(app, runner);
  else app.db.update("runners", { id: runner.id }, { leftAt: app.now(), stopRequestedAt: null });
  announce(app, "runners");
}

/** Two processes can share a token, and the one that remains goes on claiming. */
export function recordReturn(app: App, { id, drainingAt, leftAt }: Runner): void {
  if (drainingAt === null && leftAt === null) return;
  app.db.update("runners", { id }, { drainingAt: null, leftAt: null });
  announce(app, "runners");
}

/** Its credential ends and its name is free. A job that it holds goes on, under the attempt's own credential. */
export function retireRunner(app: App, { id }: Pick<Runner, "id">): void {
  app.db.update("runners", { id }, { digest: null });
  announce(app, `runner:${id}`);
}

/**
 * Those that joined by themselves and have gone quiet, and those that were started for a job that needs them no more.
 */
export function retireSpentRunners(app: App): void {
  app.db.run(
    `UPDATE runners SET digest = NULL
     WHERE digest IS NOT NULL AND registrationTokenId IS NOT NULL AND CASE
       WHEN reservedJobId IS NULL THEN lastSeenAt < $silentSince
       ELSE NOT EXISTS (
         SELECT 1 FROM jobs
         WHERE jobs.id = reservedJobId AND finishedAt IS NULL AND coalesce(runnerId, runners.id) = runners.id
       )
     END`,
    { silentSince: app.now() - SILENCE_BEFORE_RETIRING },
  );
  app.db.run(
    `DELETE FROM runners
     WHERE digest IS NULL AND NOT EXISTS (SELECT 1 FROM jobs WHERE runnerId = runners.id AND finishedAt IS NULL)`,
  );
}

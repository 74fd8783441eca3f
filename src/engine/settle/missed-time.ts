// Time that the server missed is held against nobody: a job's timers count only the time in which it could be heard.

import { HOUR, isoTime, MINUTE, SECOND } from "../../common/time.ts";
import type { App } from "../../store/app.ts";
import type { Lapse } from "../../store/clock.ts";
import { longestRetryDelay } from "../advance/retry.ts";
import { LONGEST_WAIT_FOR_REUSE } from "../advance/reuse.ts";
import { type Job, jobById } from "../records/jobs.ts";
import { activeRuns } from "./active-runs.ts";

// After a longer gap, connections have to be made again, and a lease starts afresh. Doing so after every short stall
// would keep a dead runner's job for as long as the server is overloaded.
const PART_OF_LEASE_BEFORE_RENEWAL = 1 / 3;

export function shiftJobTimers(app: App, lapse: Lapse): void {
  const { db } = app;
  const { missed } = lapse;
  const lease = app.settings.lease_seconds * SECOND;
  const isLong = Math.abs(missed) >= lease * PART_OF_LEASE_BEFORE_RENEWAL;
  const leased = db.column<number>(
    `UPDATE jobs SET leaseExpiresAt = iif($isLong, $end, leaseExpiresAt + $missed)
     WHERE leaseExpiresAt IS NOT NULL RETURNING runId`,
    { isLong, missed, end: app.now() + lease },
  );
  db.run("UPDATE kept_machines SET leaseExpiresAt = leaseExpiresAt + $missed WHERE leaseExpiresAt IS NOT NULL", {
    missed,
  });
  const timed = db.column<number>(
    "UPDATE jobs SET deadline = deadline + $missed WHERE deadline IS NOT NULL AND state <> 'paused' RETURNING runId",
    { missed },
  );
  const paused = pausedJobs(app);
  for (const job of paused) shiftWait(app, job, lapse);

  const active = activeRuns(db);
  for (const runId of [...leased, ...timed, ...paused.map(({ runId }) => runId)]) active.forget(runId);
}

function pausedJobs({ db }: App): Job[] {
  return db.column<number>("SELECT id FROM jobs WHERE state = 'paused'").flatMap((id) => jobById(db, id) ?? []);
}

/** A wait goes on during a pause, unless it is for an event, which could not arrive. One for a date keeps its date. */
function shiftWait({ db }: App, { id, plan, deadline, heldAt, reason }: Job, { missed, stepped }: Lapse): void {
  const shift = plan?.await?.event === undefined ? stepped : missed;
  if (shift === 0 || plan?.await?.until !== undefined) return;
  if (heldAt !== null) db.update("jobs", { id }, { heldAt: heldAt + shift });
  if (deadline === null) return;
  const reworded = reason?.replace(isoTime(deadline), isoTime(deadline + shift));
  db.update("jobs", { id }, { deadline: deadline + shift, reason: reworded });
}

/**
 * At start, before any run is in hand. How long the server was down is not known, so every runner gets a lease's time to
 * be heard from, and to report or claim what is overdue.
 */
export function resumeJobTimers(app: App): void {
  const end = app.now() + app.settings.lease_seconds * SECOND;
  app.db.run("UPDATE jobs SET leaseExpiresAt = $end WHERE leaseExpiresAt IS NOT NULL", { end });
  app.db.run("UPDATE kept_machines SET leaseExpiresAt = $end WHERE leaseExpiresAt IS NOT NULL", { end });
  app.db.run("UPDATE jobs SET deadline = $end WHERE deadline < $end AND state <> 'paused'", { end });
  bringBackDistantDeadlines(app);
  for (const job of pausedJobs(app)) {
    // A wait that seems not to have begun was set by a clock that has since gone back.
    const stepped = app.now() - startOfWait(job);
    if (stepped < 0) shiftWait(app, job, { missed: stepped, stepped });
  }
}

/** One that is further off than it could be set now was set by a clock that has since gone back. */
function bringBackDistantDeadlines({ db, settings, now }: App): void {
  const unclaimed = now() + Math.ceil(settings.unclaimed_job_hours * HOUR);
  db.run("UPDATE jobs SET deadline = $unclaimed WHERE state = 'queued' AND deadline > $unclaimed", { unclaimed });
  const sql = "SELECT id FROM jobs WHERE deadline IS NOT NULL AND state NOT IN ('paused', 'queued')";
  for (const job of db.column<number>(sql).flatMap((id) => jobById(db, id) ?? [])) {
    const latest = Math.ceil(now() + longestTimer(job));
    if (Number(job.deadline) > latest) db.update("jobs", { id: job.id }, { deadline: latest });
  }
}

function longestTimer({ state, plan }: Job): number {
  if (state === "blocked" || !plan?.steps) return LONGEST_WAIT_FOR_REUSE;
  const minutes = state === "cancelling" ? plan.steps.cancelTimeoutMinutes : plan.steps.timeoutMinutes;
  // The runner's grace for saying so itself is a minute at most.
  return (minutes + 1) * MINUTE;
}

function startOfWait(job: Job): number {
  const { plan, heldAt, deadline } = job;
  const length = longestRetryDelay(job) ?? plan?.await?.duration ?? plan?.await?.timeout;
  return deadline === null || length === undefined ? (heldAt ?? 0) : deadline - length;
}

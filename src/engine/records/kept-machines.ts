// The server's record of the machines that runners have kept. A runner holds each on a lease, as it does a running job.
import { MINUTE, SECOND } from "../../common/time.ts";
import { type App, announce } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";

export type KeptMachineRow = {
  jobId: number;
  step: string | null;
  obstacle: string | null;
  expiresAt: number;
  leaseExpiresAt: number | null;
  whyGone: string | null;
};

export function keptMachineOf(db: Db, jobId: number): KeptMachineRow | undefined {
  return db.get("SELECT * FROM kept_machines WHERE jobId = $jobId", { jobId });
}

export function recordKeptMachine(
  app: App,
  jobId: number,
  { step, obstacle }: { step?: string; obstacle?: string },
): void {
  const times = { expiresAt: fullTerm(app), leaseExpiresAt: app.now() + app.settings.lease_seconds * SECOND };
  app.db.insert("kept_machines", { jobId, step, obstacle, ...times });
}

/** Starts its time again. */
export function keepLonger(app: App, jobId: number): void {
  app.db.update("kept_machines", { jobId }, { expiresAt: fullTerm(app) });
}

function fullTerm(app: App): number {
  return app.now() + app.settings.keep_failed_minutes * MINUTE;
}

/** Nothing while the machine is there. */
export function whyNotKept(machine: KeptMachineRow | undefined): string | undefined {
  if (!machine) return "Its runner did not keep its machine.";
  return machine.whyGone === null ? undefined : `Its machine has gone: ${machine.whyGone}`;
}

/** So that their runners hear at once whether they are still wanted. */
export function announceMachinesOf(app: App, runId: number): void {
  const sql = "SELECT jobId FROM jobs JOIN kept_machines ON jobId = id WHERE runId = $runId AND whyGone IS NULL";
  for (const jobId of app.db.column<number>(sql, { runId })) announce(app, `job:${jobId}`);
}

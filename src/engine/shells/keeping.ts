// How long a runner keeps a failed job's machine. It asks again and again, and the server decides.
import { SECOND } from "../../common/time.ts";
import type { MachineReply } from "../../protocol/shells.ts";
import { type App, announce } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { move } from "../advance/transitions.ts";
import { requireLease } from "../claims/leases.ts";
import { attemptsOf, type Job, jobById } from "../records/jobs.ts";
import { keepLonger, keptMachineOf } from "../records/kept-machines.ts";
import { settle } from "../settle/settle.ts";
import { endShell, shellsOf } from "./open-shells.ts";

const POLLS_PER_LEASE = 3;

/** An attempt's credential outlives it only for the sake of its machine. */
export function requireMachine(db: Db, job: Job): Job {
  return keptMachineOf(db, job.id) ? job : requireLease(job);
}

/** Renews the lease, then holds the request until a shell is asked for or the next renewal is due. */
export async function pollMachine(app: App, job: Job, known: string[], leaving: AbortSignal): Promise<MachineReply> {
  const lease = app.settings.lease_seconds * SECOND;
  const hasNews = (): boolean => shellsOf(app, job.id).some((id) => !known.includes(id));
  if (!reconsider(app, job.id)) return { keep: false, shells: [] };
  await app.db.batched(() => {
    const sql = "UPDATE kept_machines SET leaseExpiresAt = $end WHERE jobId = $id AND whyGone IS NULL";
    app.db.run(sql, { id: job.id, end: app.now() + lease });
    if (shellsOf(app, job.id).length > 0) keepLonger(app, job.id);
  });
  if (!hasNews()) await app.signals.next([`job:${job.id}`], lease / POLLS_PER_LEASE, leaving);
  return { keep: reconsider(app, job.id), shells: shellsOf(app, job.id) };
}

/** Returns whether it is still wanted. */
function reconsider(app: App, jobId: number): boolean {
  const machine = keptMachineOf(app.db, jobId);
  const job = jobById(app.db, jobId);
  if (!job || machine?.whyGone !== null) return false;
  const heir = heirOf(app.db, job);
  // One that a runner has claimed is about to be handed the machine.
  if (shellsOf(app, jobId).length > 0 || heir?.startedAt) return true;
  if (machine.expiresAt <= app.now()) forgetMachine(app, job, "its time was up.");
  else if (job.replacedIn !== null && !heir) forgetMachine(app, job, "the job was run again.");
  else return true;
  return false;
}

/** The unfinished attempt that is to carry on from this one. */
function heirOf(db: Db, job: Job): Job | undefined {
  if (job.replacedIn === null) return undefined;
  return attemptsOf(db, job).find(({ plan, finishedAt }) => plan?.steps?.carriesOnFrom === job.id && !finishedAt);
}

/** Its shells end, and so does an attempt that was waiting to carry on there. */
export function forgetMachine(app: App, job: Job, whyGone: string): void {
  app.db.transaction(() => {
    const sql =
      "UPDATE kept_machines SET whyGone = $whyGone, leaseExpiresAt = NULL WHERE jobId = $id AND whyGone IS NULL";
    if (app.db.run(sql, { id: job.id, whyGone }) === 0) return;
    announce(app, `run:${job.runId}`, `job:${job.id}`);
    const heir = heirOf(app.db, job);
    if (!heir || heir.startedAt) return;
    const reason = `The machine that it was to carry on with has gone: ${whyGone} Re-run the whole job.`;
    settle(app, job.runId, ({ jobs }) => [move(jobs.withId(heir.id) as Job, "failed", reason)]);
  });
  for (const shell of app.shells.values()) {
    if (shell.jobId === job.id) endShell(app, shell, `The job's machine has gone: ${whyGone}`);
  }
}

/** Forgets those whose runners have gone quiet, and those whose time is up. */
export function sweepMachines(app: App): void {
  type Due = { jobId: number; leaseExpiresAt: number };
  const now = app.now();
  const due = app.db.all<Due>(
    `SELECT jobId, leaseExpiresAt FROM kept_machines
     WHERE leaseExpiresAt IS NOT NULL AND min(leaseExpiresAt, expiresAt) <= $now`,
    { now },
  );
  for (const { jobId, leaseExpiresAt } of due) {
    if (!reconsider(app, jobId) || leaseExpiresAt > now) continue;
    forgetMachine(app, jobById(app.db, jobId) as Job, "its runner stopped answering.");
  }
}

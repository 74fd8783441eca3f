// An attempt has one owner: the runner that holds its credential, for as long as it keeps renewing the lease.
import { LruCache } from "../../common/lru-cache.ts";
import { refuse } from "../../common/refusal.ts";
import { SECOND } from "../../common/time.ts";
import { recordSeen } from "../../fleet/runners.ts";
import { Masker } from "../../protocol/masking.ts";
import type { Assignment, Heartbeat, HeartbeatReply } from "../../protocol/messages.ts";
import { isFinished } from "../../protocol/states.ts";
import type { App } from "../../store/app.ts";
import { type Job, jobById } from "../records/jobs.ts";
import { activeRuns } from "../settle/active-runs.ts";
import { shellsOf } from "../shells/open-shells.ts";

const HEARTBEATS_PER_LEASE = 3;

const maskers = new LruCache<string, Masker>(500);

function leaseEnd(app: App): number {
  return app.now() + app.settings.lease_seconds * SECOND;
}

/** Records the attempt's credential and what its output must not show. Returns when the lease ends. */
export function grantLease(app: App, { id, credential, contexts, masks }: Assignment, claimNonce?: string): number {
  const hidden = JSON.stringify([credential, ...Object.values(contexts.secrets), ...masks]);
  const columns = {
    claimNonce,
    credential: app.key.digest("attempt", credential),
    sealedMasks: app.key.seal(`masks/${id}`, hidden),
  };
  app.db.update("jobs", { id }, columns);
  return leaseEnd(app);
}

/** The attempt that a credential was issued for, whether or not it has ended. */
export function attemptFor(app: App, credential: string): Job {
  const sql = "SELECT id FROM jobs WHERE credential = $digest";
  const [id] = app.db.column<number>(sql, { digest: app.key.digest("attempt", credential) });
  return jobById(app.db, id ?? 0) ?? refuse("unauthenticated", "The job credential is not valid.");
}

export function requireLease(job: Job): Job {
  if (isFinished(job.state)) refuse("conflict", `This attempt has ended as ${job.state}. ${job.reason ?? ""}`.trim());
  return job;
}

export function maskerFor(app: App, { id }: Job): Masker {
  const [sealed] = app.db.column<string | null>("SELECT sealedMasks FROM jobs WHERE id = $id", { id });
  if (!sealed) return refuse("conflict", "This attempt has ended.");
  return maskers.get(sealed, () => new Masker(JSON.parse(app.key.open(`masks/${id}`, sealed))));
}

/** Renews the lease, then holds the request until the job is to be cancelled, a shell is asked for, or the next renewal is due. */
export async function heartbeat(app: App, job: Job, known: Heartbeat, leaving: AbortSignal): Promise<HeartbeatReply> {
  const interval = (app.settings.lease_seconds * SECOND) / HEARTBEATS_PER_LEASE;
  // The first heartbeat follows the claim at once, and need not cost a durable write.
  if (leaseEnd(app) - (requireLease(job).leaseExpiresAt ?? 0) > interval / 2) {
    app.db.transaction(() => {
      renewLease(app, job);
      if (job.runnerId !== null) recordSeen(app, job.runnerId);
    });
  }
  const isCancelled = job.state === "cancelling" && (!known.cancelling || (job.isForced && known.forced === false));
  const hasNewShell = shellsOf(app, job.id).some((id) => known.shells?.includes(id) === false);
  if (!isCancelled && !hasNewShell) await app.signals.next([`job:${job.id}`], interval, leaving);
  const { state, isForced } = requireLease(jobById(app.db, job.id) ?? job);
  const shells = known.shells && shellsOf(app, job.id);
  return isForced ? { cancel: true, force: true, shells } : { cancel: state === "cancelling", shells };
}

function renewLease(app: App, { id, runId }: Job): void {
  const leaseExpiresAt = leaseEnd(app);
  app.db.update("jobs", { id }, { leaseExpiresAt });
  const active = activeRuns(app.db).find(runId)?.jobs.withId(id);
  if (active) active.leaseExpiresAt = leaseExpiresAt;
}

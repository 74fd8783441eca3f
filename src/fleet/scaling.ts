// The server's half of an autoscaler that starts one runner for each waiting job.
import { refuse } from "../common/refusal.ts";
import { MOST_JOBS_PER_POLL, type Registration, type ScalerPoll, type ScalerReply } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { newCredential } from "../store/key.ts";
import { backlogs } from "./load.ts";
import { mayTake } from "./matching.ts";
import type { Queue } from "./queues.ts";
import { admit, type RegistrationToken } from "./registration.ts";
import { SEEN_RESOLUTION } from "./runners.ts";

/** Writes only what has changed, since most polls say what the last one did. */
export function recordPoll(app: App, queue: Queue, { profile, problems }: ScalerPoll): void {
  const { db } = app;
  const given = { id: queue.id, problems: JSON.stringify(problems) };
  db.transaction(() => {
    if (!Bun.deepEquals(profile, queue.profile) || app.now() - (queue.lastSeenAt ?? 0) >= SEEN_RESOLUTION) {
      db.update("queues", { id: queue.id }, { profile: JSON.stringify(profile), scalerSeenAt: app.now() });
    }
    db.run(
      `DELETE FROM scaler_problems
       WHERE queueId = $id
         AND (jobId, message) NOT IN (SELECT value ->> 'job', value ->> 'message' FROM json_each($problems))`,
      given,
    );
    db.run(
      `INSERT OR IGNORE INTO scaler_problems (jobId, queueId, message)
       SELECT jobs.id, $id, value ->> 'message' FROM json_each($problems) JOIN jobs ON jobs.id = value ->> 'job'`,
      given,
    );
  });
}

export function describeWork(db: Db, queue: Queue): ScalerReply {
  const demands = backlogs(db).flatMap(({ demand }) => (mayTake(queue, JSON.parse(demand)) ? [demand] : []));
  const waiting = db.column<number>(
    `SELECT id FROM jobs WHERE state = 'queued' AND demand IN (SELECT value FROM json_each($demands))
     ORDER BY priority DESC, queuedAt, id LIMIT $most`,
    { demands: JSON.stringify(demands), most: MOST_JOBS_PER_POLL },
  );
  const running = db.column<number>(
    `SELECT jobs.id FROM jobs JOIN runners ON runners.id = runnerId
     WHERE leaseExpiresAt IS NOT NULL AND queueId = $id AND reservedJobId = jobs.id`,
    { id: queue.id },
  );
  const version = Bun.hash(`${waiting} ${running.sort()}`).toString(36);
  return { pool: queue.pool, queue: queue.queue, waiting, running, version };
}

/** A runner whose credential can claim this one job. Asking again withdraws the credential that was given before. */
export function reserve(app: App, token: RegistrationToken, queue: Queue, jobId: number, name: string): Registration {
  const { db } = app;
  return db.transaction(() => {
    const [demand] = db.column<string>("SELECT demand FROM jobs WHERE id = $jobId AND state = 'queued'", { jobId });
    if (!demand || !mayTake(queue, JSON.parse(demand))) {
      refuse("not_found", `Job ${jobId} is not waiting for this queue.`);
    }
    const withdrawal = `UPDATE runners SET digest = NULL
                        WHERE digest IS NOT NULL AND reservedJobId = $jobId AND queueId = $id`;
    db.run(withdrawal, { jobId, id: queue.id });
    const credential = newCredential("rvr");
    const runner = admit(app, token, queue, name, credential);
    db.update("runners", { id: runner.id }, { reservedJobId: jobId });
    return { name: runner.name, token: credential };
  });
}

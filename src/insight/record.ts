// Adds each attempt of a run to its day's tally as it ends, and keeps count of the time that runners offer.
import { DAY, MINUTE } from "../common/time.ts";
import { isToleratedFailure, type Job, jobsOfAttempt } from "../engine/records/jobs.ts";
import { atAttempt, type Run, runById } from "../engine/records/runs.ts";
import { isOnline, listRunners } from "../fleet/runners.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import type { Event } from "../store/outbox.ts";
import { failedOnlyByKnownFlakes } from "../suites/runs.ts";
import { add, emptyTally, histogramOf, type Tally } from "./tally.ts";

export const SAMPLE_INTERVAL = MINUTE;

export function dayOf(time: number): number {
  return Math.floor(time / DAY);
}

type Try = Pick<Job, "name" | "state" | "failure" | "attempt"> & {
  pool: string;
  queue: string;
  wait: number;
  milliseconds: number;
  step: string | null;
};

export function recordRun({ db }: App, { runId, attempt, to }: Event<"run.transitioned">): void {
  if (to !== "succeeded" && to !== "failed" && to !== "cancelled") return;
  db.transaction(() => {
    const latest = runById(db, runId);
    const counting = "INSERT INTO insight_counted VALUES ($runId, $attempt) ON CONFLICT DO NOTHING";
    if (!latest || db.run(counting, { runId, attempt }) === 0) return;

    const run = atAttempt(db, latest, attempt);
    const place = { day: dayOf(run.finishedAt ?? run.queuedAt), workflowId: run.workflowId };
    const [stored] = db.column<string>(
      "SELECT tally FROM insight_days WHERE workflowId = $workflowId AND day = $day",
      place,
    );
    const tries = triesOf(db, run);
    const tally = add<Tally>(stored ? JSON.parse(stored) : emptyTally(), { [to]: 1, ...measureRun(db, run, tries) });
    for (const each of tries) {
      add(tally, measureTry(each));
      addCapacity(db, place.day, each, { offered: 0, used: each.milliseconds });
    }
    db.run("REPLACE INTO insight_days VALUES ($day, $workflowId, $tally)", { ...place, tally: JSON.stringify(tally) });
  });
}

/** Every time that a runner took one of the attempt's jobs. */
function triesOf(db: Db, { id, attempt }: Run): Try[] {
  return db.all(
    `SELECT name, state, failure, attempt, coalesce(pool, '') AS pool, coalesce(queue, '') AS queue,
            startedAt - queuedAt AS wait, finishedAt - startedAt AS milliseconds,
            (SELECT name FROM steps WHERE jobId = jobs.id AND state = 'failed' ORDER BY number LIMIT 1) AS step
     FROM jobs
     WHERE runId = $id AND runAttempt = $attempt AND credential NOT NULL AND finishedAt NOT NULL`,
    { id, attempt },
  );
}

function measureRun(db: Db, run: Run, tries: Try[]): Partial<Tally> {
  const { state, attempt, startedAt, finishedAt } = run;
  const jobs = state === "failed" ? jobsOfAttempt(db, run) : [];
  const failed = jobs.filter((job) => job.state === "failed" && job.kind !== "call" && !isToleratedFailure(job));
  const isTimed = state !== "cancelled" && startedAt !== null && finishedAt !== null;
  return {
    retried: Number(attempt > 1 || tries.some((each) => each.attempt > 1)),
    flaky: Number(failed.length > 0 && failed.every(({ id }) => failedOnlyByKnownFlakes(db, id))),
    durations: isTimed ? histogramOf(finishedAt - startedAt) : [],
  };
}

const WITHOUT_A_STEP = { lost: "(its runner was lost)", timeout: "(timed out)", other: "(outside any step)" };

function measureTry({ name, state, failure, step, pool, queue, wait, milliseconds }: Try): Partial<Tally> {
  return {
    failures: state === "failed" ? { [JSON.stringify([name, step ?? WITHOUT_A_STEP[failure ?? "other"]])]: 1 } : {},
    queues: { [JSON.stringify([pool, queue])]: { jobs: 1, milliseconds, waits: histogramOf(wait) } },
  };
}

type Place = { pool: string | null; queue: string | null };

function addCapacity(db: Db, day: number, { pool, queue }: Place, time: { offered: number; used: number }): void {
  db.run(
    `INSERT INTO insight_capacity VALUES ($day, $pool, $queue, $offered, $used)
     ON CONFLICT DO UPDATE SET offered = offered + $offered, used = used + $used`,
    { day, pool: pool ?? "", queue: queue ?? "", ...time },
  );
}

export function sampleCapacity({ db, now }: App): void {
  const online = listRunners(db).filter((runner) => isOnline(runner, now()) && !runner.disabledAt);
  db.transaction(() => {
    for (const runner of online) {
      addCapacity(db, dayOf(now()), runner, { offered: (runner.profile?.capacity ?? 1) * SAMPLE_INTERVAL, used: 0 });
    }
  });
}

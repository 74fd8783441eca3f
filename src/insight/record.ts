// Adds each attempt of a run to its day's tally as it ends, and keeps count of the time that runners offer.
import { DAY, MINUTE } from "../common/time.ts";
import { isToleratedFailure, type Job, jobById, jobsOfAttempt } from "../engine/records/jobs.ts";
import { atAttempt, type Run, runById } from "../engine/records/runs.ts";
import { isTried } from "../engine/records/tried.ts";
import { isOnline, listRunners } from "../fleet/runners.ts";
import { failingSteps, listSteps } from "../results/steps.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import type { Event } from "../store/outbox.ts";
import { failedOnlyByFlakes } from "../test-results/runs.ts";
import { add, emptyTally, histogramOf, type Tally } from "./tally.ts";

export const SAMPLE_INTERVAL = MINUTE;

export function dayOf(time: number): number {
  return Math.floor(time / DAY);
}

type Try = Pick<Job, "id" | "name" | "state" | "failure" | "attempt"> & {
  pool: string;
  queue: string;
  wait: number;
  milliseconds: number;
};

export function recordRun({ db }: App, { runId, attempt, to }: Event<"run.transitioned">): void {
  if (to !== "succeeded" && to !== "failed" && to !== "cancelled") return;
  db.transaction(() => {
    const latest = runById(db, runId);
    const counting = "INSERT INTO insight_counted (runId, attempt) VALUES ($runId, $attempt) ON CONFLICT DO NOTHING";
    if (!latest || db.run(counting, { runId, attempt }) === 0) return;

    const run = atAttempt(db, latest, attempt);
    const tries = triesOf(db, run);
    for (const each of tries) addCapacity(db, dayOfRun(run), each, { offered: 0, used: each.milliseconds });
    // It kept runners busy, and says nothing about the workflow's health.
    if (isTried(run)) return;
    addToDay(db, run, [
      { [to]: 1, ...measureRun(run, tries), ...measureReuse(db, run) },
      ...tries.map((each) => measureTry(db, each)),
    ]);
    countIfFlaky(db, run);
  });
}

/** The usual way to learn that a test is flaky is a re-run that passes, by when the failed attempt has been counted. */
export function recordFlakes({ db }: App, { run: { sha, suiteId } }: Event<"test.flaky">): void {
  const attempts = db.all<{ runId: number; attempt: number }>(
    `SELECT DISTINCT counted.runId, counted.attempt
     FROM test_runs JOIN jobs ON jobs.id = jobId JOIN insight_counted counted ON counted.runId = jobs.runId
     WHERE test_runs.sha = $sha AND suiteId = $suiteId AND jobs.state = 'failed' AND NOT isFlaky`,
    { sha, suiteId },
  );
  db.transaction(() => {
    for (const { runId, attempt } of attempts) countIfFlaky(db, atAttempt(db, runById(db, runId) as Run, attempt));
  });
}

function countIfFlaky(db: Db, run: Run): void {
  const jobs = run.state === "failed" ? jobsOfAttempt(db, run) : [];
  const failed = jobs.filter((job) => job.state === "failed" && job.kind !== "call" && !isToleratedFailure(job));
  const isFlake = ({ id, failure }: Job): boolean => {
    // Of two failed steps, one was not the tests, even if the other was allowed to fail.
    const hasOtherCause = listSteps(db, id).filter(({ state }) => state === "failed").length > 1;
    return failure !== "lost" && failure !== "timeout" && !hasOtherCause && failedOnlyByFlakes(db, id);
  };
  if (failed.length === 0 || !failed.every(isFlake)) return;
  db.update("insight_counted", { runId: run.id, attempt: run.attempt }, { isFlaky: true });
  addToDay(db, run, [{ flaky: 1 }]);
}

function dayOfRun({ finishedAt, queuedAt }: Run): number {
  return dayOf(finishedAt ?? queuedAt);
}

function addToDay(db: Db, run: Run, parts: Partial<Tally>[]): void {
  const place = { day: dayOfRun(run), workflowId: run.workflowId };
  const sql = "SELECT tally FROM insight_days WHERE workflowId = $workflowId AND day = $day";
  const [stored] = db.column<string>(sql, place);
  const tally: Tally = stored ? JSON.parse(stored) : emptyTally();
  for (const part of parts) add(tally, part);
  db.run("REPLACE INTO insight_days VALUES ($day, $workflowId, $tally)", { ...place, tally: JSON.stringify(tally) });
}

/** Every time that a runner took one of the attempt's jobs. */
function triesOf(db: Db, { id, attempt }: Run): Try[] {
  return db.all(
    `SELECT id, name, state, failure, attempt, coalesce(pool, '') AS pool, coalesce(queue, '') AS queue,
            startedAt - queuedAt AS wait, finishedAt - startedAt AS milliseconds
     FROM jobs
     WHERE runId = $id AND runAttempt = $attempt AND credential NOT NULL AND finishedAt NOT NULL`,
    { id, attempt },
  );
}

function measureRun({ state, attempt, startedAt, finishedAt }: Run, tries: Try[]): Partial<Tally> {
  const isTimed = state !== "cancelled" && startedAt !== null && finishedAt !== null;
  return {
    retried: Number(attempt > 1 || tries.some((each) => each.attempt > 1)),
    durations: isTimed ? histogramOf(finishedAt - startedAt) : [],
  };
}

function measureReuse(db: Db, { id, attempt }: Run): Partial<Tally> | undefined {
  return db.get(
    `SELECT count(reuse ->> 'savedMs') AS reused, total(reuse ->> 'savedMs') AS savedMilliseconds
     FROM jobs WHERE runId = $id AND runAttempt = $attempt`,
    { id, attempt },
  );
}

const WITHOUT_A_STEP = {
  lost: "(its runner was lost)",
  timeout: "(timed out)",
  visited: "(somebody had a shell in it)",
  other: "(outside any step)",
};

function measureTry(db: Db, { id, name, state, failure, pool, queue, wait, milliseconds }: Try): Partial<Tally> {
  const isFailure = state === "failed" && !isToleratedFailure(jobById(db, id) as Job);
  const [step] = isFailure ? failingSteps(db, id) : [];
  return {
    failures: isFailure ? { [JSON.stringify([name, step?.name ?? WITHOUT_A_STEP[failure ?? "other"]])]: 1 } : {},
    queues: { [JSON.stringify([pool, queue])]: { jobs: 1, milliseconds, waits: histogramOf(wait) } },
  };
}

type QueueKey = { pool: string | null; queue: string | null };

function addCapacity(db: Db, day: number, { pool, queue }: QueueKey, time: { offered: number; used: number }): void {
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

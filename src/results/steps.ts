import type { Masker } from "../protocol/masking.ts";
import type { StepUpdate } from "../protocol/messages.ts";
import type { StepState } from "../protocol/states.ts";
import type { Db } from "../store/database.ts";
import { selectIn } from "../store/query.ts";

export type StepRow = {
  number: number;
  name: string;
  state: StepState;
  reason: string | null;
  summary: string | null;
  startedAt: number | null;
  finishedAt: number | null;
  /** The earlier attempt at the job in which it really ran. */
  carriedFrom: number | null;
};

export function recordSteps(db: Db, jobId: number, updates: StepUpdate[], masker: Masker): void {
  for (const { number, name, state, reason, summary, started_at, finished_at, carried_from } of updates) {
    // A finished step stays as it is, so a chunk that arrives again late cannot reopen it.
    db.run(
      `INSERT INTO steps (jobId, number, name, state, reason, summary, startedAt, finishedAt, carriedFrom)
       VALUES ($jobId, $number, $name, $state, $reason, $summary, $started_at, $finished_at, $carried_from)
       ON CONFLICT DO UPDATE
       SET name = $name, state = $state, reason = $reason, summary = $summary,
           startedAt = $started_at, finishedAt = $finished_at, carriedFrom = $carried_from
       WHERE steps.state IN ('queued', 'running')`,
      {
        jobId,
        number,
        name: masker.mask(name),
        state,
        reason: reason && masker.mask(reason),
        summary: summary && masker.mask(summary),
        started_at,
        finished_at,
        carried_from,
      },
    );
  }
}

/** Ends the steps that a job left open, as when its runner was lost. */
export function closeSteps(db: Db, jobId: number, now: number): void {
  db.run(
    `UPDATE steps SET state = iif(state = 'running', 'cancelled', 'skipped'), finishedAt = $now
     WHERE jobId = $jobId AND state IN ('queued', 'running')`,
    { jobId, now },
  );
}

export function listSteps(db: Db, jobId: number): StepRow[] {
  return db.all("SELECT * FROM steps WHERE jobId = $jobId ORDER BY number", { jobId });
}

export function stepsOfJobs(db: Db, jobIds: number[]): Map<number, StepRow[]> {
  const steps = selectIn<StepRow & { jobId: number }>(db, "SELECT * FROM steps", "jobId", jobIds, "ORDER BY number");
  return Map.groupBy(steps, ({ jobId }) => jobId);
}

/** The steps that failed their job. One whose failure was allowed has a reason that says so. */
export function failingSteps(db: Db, jobId: number): StepRow[] {
  return listSteps(db, jobId).filter(({ state, reason }) => state === "failed" && !reason);
}

export type StepSummaryText = { job: number; step: number; name: string; text: string | null };

/** In the order of the jobs. Those that come after `mostBytes` in all are listed without their text. */
export function summariesOfJobs(db: Db, jobIds: number[], mostBytes: number): StepSummaryText[] {
  return db.all(
    `SELECT job, step, name, iif(bytes <= $mostBytes,
              (SELECT summary FROM steps WHERE jobId = job AND number = step), NULL) AS text
     FROM (SELECT jobId AS job, number AS step, name, wanted.key AS position,
                  sum(octet_length(summary)) OVER (ORDER BY wanted.key, number) AS bytes
           FROM json_each($jobIds) AS wanted JOIN steps ON jobId = wanted.value
           WHERE octet_length(summary) > 0)
     ORDER BY position, step`,
    { jobIds: JSON.stringify(jobIds), mostBytes },
  );
}

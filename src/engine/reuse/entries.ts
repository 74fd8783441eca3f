// The record of which inputs have passed. Only a job that went to a runner has an entry, so a real run is behind each.
import { DAY } from "../../common/time.ts";
import { isFinished } from "../../protocol/states.ts";
import type { App } from "../../store/app.ts";
import type { Bit, Db } from "../../store/database.ts";
import { type Job, jobById } from "../records/jobs.ts";
import { sealOfJob } from "../records/seals.ts";

const MOST_REMOVED_IN_A_PASS = 2000;
const MOST_COMPARED = 20;

/** `inputs` has a digest for each of the things that make up `key`, by the name that a person knows it by. */
export type ReuseKey = { key: string; slot: string; stamp: string; inputs: Record<string, string> };

type Row = Omit<ReuseKey, "inputs"> & {
  jobId: number;
  inputs: string;
  hasPassed: Bit;
  obstacle: string | null;
  artifacts: number;
  endedAt: number;
  seal: string;
};

export type Entry = Omit<Row, "inputs"> & Pick<ReuseKey, "inputs"> & { runNumber: number };

/** Whether a job's ending may stand for every later job with its inputs. */
function mayBeRecorded(job: Job): boolean {
  // One that carried on began with whatever a failed attempt had left.
  return job.state === "succeeded" && !job.plan?.steps?.carriesOnFrom;
}

export function openEntry(app: App, { id, repositoryId }: Job, { inputs, ...key }: ReuseKey): void {
  const row = { jobId: id, repositoryId, ...key, inputs: JSON.stringify(inputs), createdAt: app.now() };
  app.db.insert("reuse_entries", row);
}

/** A failure is recorded too, so that inputs which have passed and then failed are run again. */
export function closeEntry(app: App, job: Job): void {
  if (job.reuse?.status !== "runs" || !isFinished(job.state)) return;
  const { db } = app;
  const jobId = job.id;
  const entry = db.get<Row>("SELECT * FROM reuse_entries WHERE jobId = $jobId AND endedAt IS NULL", { jobId });
  if (!entry) return;
  const hasFailed = job.state === "failed" && job.startedAt !== null && job.failure !== "lost";
  if (!hasFailed && !mayBeRecorded(job))
    return void db.run("DELETE FROM reuse_entries WHERE jobId = $jobId", { jobId });

  const sql = "SELECT count(*) FROM artifacts WHERE runId = $runId AND jobId = $jobId";
  const [artifacts = 0] = db.column<number>(sql, { runId: job.runId, jobId });
  const ending = { hasPassed: hasFailed ? 0 : 1, artifacts, endedAt: app.now() } as const;
  db.update("reuse_entries", { jobId }, { ...ending, seal: sealOf(app, { ...entry, ...ending }, job) });
}

function sealOf(app: App, { jobId, key, hasPassed, obstacle, endedAt }: Omit<Row, "inputs">, job: Job): string {
  return app.key.digest("reuse entry", JSON.stringify([jobId, key, hasPassed, obstacle, endedAt, sealOfJob(app, job)]));
}

/** The job that ran. Nothing if it or its entry has been edited in the database. */
export function jobOfEntry(app: App, entry: Entry): Job | undefined {
  const job = jobById(app.db, entry.jobId);
  return job && sealOf(app, entry, job) === entry.seal ? job : undefined;
}

/** Latest first. A deleted run has left its repository, and takes its entries with it. */
export function recentEntries(app: App, repositoryId: number, by: "key" | "slot", value: string): Entry[] {
  const rows = app.db.all<Row & { runNumber: number }>(
    `SELECT entries.*, runs.number AS runNumber
     FROM reuse_entries entries CROSS JOIN jobs ON jobs.id = jobId CROSS JOIN runs ON runs.id = runId
     WHERE entries.repositoryId = $repositoryId AND entries.${by} = $value AND endedAt > $since
       AND runs.repositoryId = $repositoryId
     ORDER BY endedAt DESC, jobId DESC LIMIT ${MOST_COMPARED}`,
    { repositoryId, value, since: app.now() - app.settings.reuse_days * DAY },
  );
  return rows.map((row) => ({ ...row, inputs: JSON.parse(row.inputs) }));
}

/** `obstacle` is a clause that says what the job did, or what happened to it. */
export function spoilEntry(db: Db, { id, reuse }: Job, obstacle: string): void {
  if (reuse)
    db.run("UPDATE reuse_entries SET obstacle = $obstacle WHERE jobId = $id AND endedAt IS NULL", { id, obstacle });
}

export function expireEntries({ db, now, settings }: App): void {
  db.run(
    `DELETE FROM reuse_entries WHERE jobId IN (
       SELECT jobId FROM reuse_entries WHERE createdAt < $before AND coalesce(endedAt, 0) < $before
       LIMIT ${MOST_REMOVED_IN_A_PASS})`,
    { before: now() - settings.reuse_days * DAY },
  );
}

// With S3 behind the blob store, finished logs move there too. What is still in the logs folder is the list of work.
import { readdir, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { MIB } from "../common/sizes.ts";
import { MINUTE } from "../common/time.ts";
import type { App } from "../store/app.ts";
import { openBlob, storeBlob } from "../store/blobs.ts";
import type { Db } from "../store/database.ts";
import { LogContent, logPath, type StoredChunk } from "./log-file.ts";
import type { LoggedJob } from "./log-writer.ts";

type Archived = { blob: string; archivedAt: number };

// For a last chunk that was still being written when the job ended.
const WAIT_FOR_WRITERS = MINUTE;
// For a download that began before the log was archived.
const WAIT_FOR_READERS = 30 * MINUTE;

function archivedLog(app: App, { id }: LoggedJob): Archived | undefined {
  return app.db.get("SELECT * FROM archived_logs WHERE jobId = $id", { id });
}

/** The log, wherever it is. */
export function openLog(app: App, job: LoggedJob): LogContent {
  const archived = archivedLog(app, job);
  if (archived) return new LogContent(openBlob(app, archived.blob), MIB);
  const file = Bun.file(logPath(app.folder, job));
  return new LogContent((file.size === 0 && noticeOfExpiry(app.db, job)) || file);
}

export function logsExpiredUpTo(db: Db): number {
  return db.column<number>("SELECT finishedAt FROM log_expiry")[0] ?? 0;
}

/** A log of one line that stands in for an expired one, so that every reader says why there is no more. */
function noticeOfExpiry(db: Db, { id }: LoggedJob): Blob | undefined {
  const sql = "SELECT finishedAt FROM jobs WHERE id = $id AND runnerName IS NOT NULL AND finishedAt <= $expired";
  const [at] = db.column<number>(sql, { id, expired: logsExpiredUpTo(db) });
  if (at === undefined) return undefined;
  const text = "This log has been removed: it was older than the server's log_retention_days.\n";
  const totals = { chunks: 1, lines: 1, printed: text.length, spans: [{ step: 0, first: 1, last: 1 }] };
  const chunk: StoredChunk = { ...totals, linesBefore: 0, blocks: [{ step: 0, at, kind: "notice", text }] };
  return new Blob([`${JSON.stringify(chunk)}\n`]);
}

export async function archiveLogs(app: App, stopping?: AbortSignal): Promise<void> {
  if (!app.settings.s3_url) return;
  const folder = join(app.folder, "logs");
  for (const runId of await readdir(folder).catch(() => [])) {
    const jobs = app.db.all<LoggedJob>("SELECT id, runId FROM jobs WHERE runId = $runId AND finishedAt <= $before", {
      runId: Number(runId),
      before: app.now() - WAIT_FOR_WRITERS,
    });
    for (const job of jobs) {
      if (stopping?.aborted) return;
      await advanceArchiving(app, job);
    }
    // It is refused while any log is left in it.
    if (jobs.length > 0) await rmdir(join(folder, runId)).catch(() => {});
  }
}

async function advanceArchiving(app: App, job: LoggedJob): Promise<void> {
  const file = Bun.file(logPath(app.folder, job));
  const archived = archivedLog(app, job);
  if (!(await file.exists())) return;
  if (!archived) {
    const { sha256 } = await storeBlob(app, file.stream());
    app.db.insert("archived_logs", { jobId: job.id, blob: sha256, archivedAt: app.now() });
  } else if (archived.archivedAt <= app.now() - WAIT_FOR_READERS) {
    await file.delete();
  }
}

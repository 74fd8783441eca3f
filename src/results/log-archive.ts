// With S3 behind the blob store, finished logs move there too. What is still in the logs folder is the list of work.
import { readdir, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { MINUTE } from "../common/time.ts";
import type { App } from "../store/app.ts";
import { openBlob, storeBlob } from "../store/blobs.ts";
import { LogContent, LogFile } from "./log-file.ts";
import type { LoggedJob } from "./log-writer.ts";

type Archived = { dataBlob: string; indexBlob: string; archivedAt: number };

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
  if (!archived) return new LogFile(app.folder, job.runId, job.id);
  return LogContent.readingAhead(openBlob(app, archived.dataBlob), openBlob(app, archived.indexBlob));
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
  const { dataPath, indexPath } = new LogFile(app.folder, job.runId, job.id);
  const archived = archivedLog(app, job);
  if (archived) {
    if (archived.archivedAt > app.now() - WAIT_FOR_READERS) return;
    await Promise.all([dataPath, indexPath].map((path) => rm(path, { force: true })));
  } else if (await Bun.file(indexPath).exists()) {
    const data = await storeBlob(app, Bun.file(dataPath).stream());
    const index = await storeBlob(app, Bun.file(indexPath).stream());
    app.db.insert("archived_logs", {
      jobId: job.id,
      dataBlob: data.sha256,
      indexBlob: index.sha256,
      archivedAt: app.now(),
    });
  }
}

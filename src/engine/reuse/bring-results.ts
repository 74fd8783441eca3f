// Gives a reused job what the job that ran left behind.

import { refuse } from "../../common/refusal.ts";
import { copyCoverage } from "../../coverage/reports.ts";
import { copyAnnotations } from "../../results/annotations.ts";
import { type Artifact, isExpired, requireFreeName, saveArtifact } from "../../results/artifacts/artifacts.ts";
import { attemptOfJob } from "../../results/attempts.ts";
import { copyFindingsAndFixes } from "../../results/findings/copy.ts";
import { setMetadata } from "../../results/metadata.ts";
import type { App } from "../../store/app.ts";
import { copyTestRuns } from "../../test-results/copy.ts";
import { originOfJob } from "../attempts/report-origin.ts";
import { testOriginOf } from "../attempts/test-reports.ts";
import type { Job } from "../records/jobs.ts";
import type { Entry } from "./entries.ts";
import { metadataSetBy } from "./traces.ts";

/** All of it, or else it refuses and has written nothing. The outputs go with the job's own transition. */
export function bringResults(app: App, entry: Entry, earlier: Job, job: Job): void {
  const { db } = app;
  db.transaction(() => {
    bringArtifacts(app, entry, earlier, job);
    for (const [key, value] of metadataSetBy(db, earlier)) setMetadata(db, attemptOfJob(job), key, value);
    copyAnnotations(db, earlier.id, job.id);
    const origin = originOfJob(db, job);
    copyCoverage(app, earlier.id, origin);
    copyFindingsAndFixes(app, earlier.id, origin);
    copyTestRuns(db, earlier.id, testOriginOf(db, job), app.now());
  });
}

function bringArtifacts(app: App, entry: Entry, { id, runId }: Job, job: Job): void {
  if (entry.artifacts === 0) return;
  const sql = "SELECT * FROM artifacts WHERE runId = $runId AND jobId = $id ORDER BY id";
  const kept = app.db.all<Artifact>(sql, { runId, id }).filter((artifact) => !isExpired(app, artifact));
  if (kept.length < entry.artifacts) refuse("gone", "One of its artifacts has expired or been deleted.");
  for (const { name, sha256, size, mediaType, isPacked, createdAt, expiresAt } of kept) {
    requireFreeName(app.db, attemptOfJob(job), name);
    const details = { name, mediaType, isPacked: isPacked === 1, expiresAt: app.now() + expiresAt - createdAt };
    saveArtifact(app, job, { ...details, blob: { sha256, size } });
  }
}

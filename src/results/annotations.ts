import type { Side } from "../git/hunks.ts";
import type { Masker } from "../protocol/masking.ts";
import { type Annotation, type LogChunk, MOST_ANNOTATIONS } from "../protocol/messages.ts";
import { type App, announce } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { selectIn } from "../store/query.ts";

export function recordAnnotations(db: Db, jobId: number, annotations: LogChunk["annotations"], masker: Masker): void {
  for (const { number, ...annotation } of annotations.filter((each) => each.number < MOST_ANNOTATIONS)) {
    const json = JSON.stringify(annotation, (key, value) => {
      return typeof value === "string" && key !== "level" ? masker.mask(value) : value;
    });
    const sql = "INSERT OR IGNORE INTO job_annotations (jobId, number, annotation) VALUES ($jobId, $number, $json)";
    db.run(sql, { jobId, number, json });
  }
}

export function copyAnnotations(db: Db, fromJobId: number, jobId: number): void {
  const sql = `INSERT INTO job_annotations (jobId, number, annotation)
               SELECT $jobId, number, annotation FROM job_annotations WHERE jobId = $fromJobId`;
  db.run(sql, { fromJobId, jobId });
}

/** By job. One that has none is left out. */
export function annotationsOfJobs(db: Db, jobIds: number[]): Map<number, Annotation[]> {
  type Row = { jobId: number; annotation: string };
  const rows = selectIn<Row>(db, "SELECT * FROM job_annotations", "jobId", jobIds, "ORDER BY number");
  const byJob = [...Map.groupBy(rows, ({ jobId }) => jobId)];
  return new Map(byJob.map(([jobId, ofJob]) => [jobId, ofJob.map(({ annotation }) => JSON.parse(annotation))]));
}

export function listAnnotations(db: Db, jobId: number): Annotation[] {
  return annotationsOfJobs(db, [jobId]).get(jobId) ?? [];
}

/** An annotation on a commit. `side` says which version of the file the line is in. */
export type Placed = Annotation & { side: Side; format: "text" | "markdown" };

/** `contexts` says who found it. */
export type CommitAnnotation = Placed & { contexts: string[] };

/** The same for two reports of one thing, whoever made them. */
export function identityOf({ path, side, line, column, level, title, message }: Placed): string {
  return Bun.hash(JSON.stringify([path, side, line, column, level, title, message])).toString(36);
}

export type Posting = { sha: string; context: string; annotations: Placed[]; append: boolean };

/** Replaces the context's annotations, or adds to them. Past the limit the oldest go, and their number is returned. */
export function postAnnotations(
  app: App,
  repositoryId: number,
  { sha, context, annotations, append }: Posting,
): number {
  const { db } = app;
  const key = { repositoryId, sha, context };
  const keepLatest = (kept: number): number => {
    const sql = `DELETE FROM posted_annotations WHERE id IN (
                   SELECT id FROM posted_annotations
                   WHERE repositoryId = $repositoryId AND sha = $sha AND context = $context
                   ORDER BY id DESC LIMIT -1 OFFSET $kept
                 )`;
    return db.run(sql, { ...key, kept });
  };
  return db.transaction(() => {
    if (!append) keepLatest(0);
    for (const each of annotations) db.insert("posted_annotations", { ...key, annotation: JSON.stringify(each) });
    announce(app, `repository:${repositoryId}`);
    return keepLatest(MOST_ANNOTATIONS);
  });
}

export function postedAnnotations(db: Db, repositoryId: number, sha: string): CommitAnnotation[] {
  const sql = "SELECT * FROM posted_annotations WHERE repositoryId = $repositoryId AND sha = $sha ORDER BY id";
  const rows = db.all<{ context: string; annotation: string }>(sql, { repositoryId, sha });
  return rows.map(({ context, annotation }) => ({ ...JSON.parse(annotation), contexts: [context] }));
}

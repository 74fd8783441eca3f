import type { Masker } from "../protocol/masking.ts";
import { type Annotation, type LogChunk, MOST_ANNOTATIONS } from "../protocol/messages.ts";
import type { Db } from "../store/database.ts";

export function recordAnnotations(db: Db, jobId: number, annotations: LogChunk["annotations"], masker: Masker): void {
  for (const { number, ...annotation } of annotations.filter((each) => each.number < MOST_ANNOTATIONS)) {
    const json = JSON.stringify(annotation, (key, value) => {
      return typeof value === "string" && key !== "level" ? masker.mask(value) : value;
    });
    const sql = "INSERT OR IGNORE INTO job_annotations (jobId, number, annotation) VALUES ($jobId, $number, $json)";
    db.run(sql, { jobId, number, json });
  }
}

export function listAnnotations(db: Db, jobId: number): Annotation[] {
  const sql = "SELECT annotation FROM job_annotations WHERE jobId = $jobId ORDER BY number";
  return db.column<string>(sql, { jobId }).map((json) => JSON.parse(json));
}

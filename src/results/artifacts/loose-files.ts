// Versions 1 to 3 of the artifact actions send an artifact one file at a time, and any job may add to it.
// Each time one of them finishes, the files so far are packed into the zip that everything else reads.

import type { ZipEntry as Entry } from "node:zlib";
import { KeyedMutex } from "../../common/keyed-mutex.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { App } from "../../store/app.ts";
import { type Bytes, openBlob, requireWithin, type StoredBlob, storeBlob } from "../../store/blobs.ts";
import type { Db } from "../../store/database.ts";
import { attemptOfJob, type RunAttempt } from "../attempts.ts";
import { limitOf } from "../uploads.ts";
import { type Artifact, artifactNamed, requireFreeName, saveArtifact, type Uploader, ZIP } from "./artifacts.ts";

export type LooseArtifactKey = RunAttempt & { artifact: string };
export type LooseFile = StoredBlob & { path: string };

const IN_PLACE = "runId = $runId AND attempt = $attempt AND artifact = $artifact";

const packing = new KeyedMutex();

export function listLooseFiles(db: Db, place: LooseArtifactKey): LooseFile[] {
  return db.all(`SELECT path, sha256, size FROM loose_files WHERE ${IN_PLACE} ORDER BY path`, place);
}

export function findLooseFile(db: Db, place: LooseArtifactKey, path: string): LooseFile {
  const sql = `SELECT path, sha256, size FROM loose_files WHERE ${IN_PLACE} AND path = $path`;
  return db.get(sql, { ...place, path }) ?? refuse("not_found", `The artifact has no file ${quote(path)}.`);
}

export function hasLooseFiles(db: Db, place: LooseArtifactKey): boolean {
  return db.get(`SELECT 1 FROM loose_files WHERE ${IN_PLACE}`, place) !== undefined;
}

export function placeOfFiles({ runId, attempt, name }: Artifact): LooseArtifactKey {
  return { runId, attempt, artifact: name };
}

/** The files of the artifact of that name which the attempt has carried forward, if it has any. */
function carriedFiles(db: Db, place: LooseArtifactKey): LooseArtifactKey | undefined {
  const carried = artifactNamed(db, place, place.artifact);
  return carried && hasLooseFiles(db, placeOfFiles(carried)) ? placeOfFiles(carried) : undefined;
}

/** A job that is run again adds to what the other jobs sent before, in a copy that is its own attempt's. */
function copyCarriedFiles(db: Db, place: LooseArtifactKey): void {
  const carried = hasLooseFiles(db, place) ? undefined : carriedFiles(db, place);
  if (!carried) return;
  db.run(
    `INSERT INTO loose_files (runId, attempt, artifact, path, sha256, size)
     SELECT runId, $later, artifact, path, sha256, size FROM loose_files WHERE ${IN_PLACE}`,
    { ...carried, later: place.attempt },
  );
}

/** An artifact that came in one piece cannot be added to. */
export function requireOpenToFiles(db: Db, place: LooseArtifactKey): void {
  if (!hasLooseFiles(db, place) && !carriedFiles(db, place)) requireFreeName(db, place, place.artifact);
}

export async function addLooseFile(app: App, place: LooseArtifactKey, path: string, bytes: Bytes): Promise<void> {
  const limit = limitOf(app, "artifact");
  const row = { ...place, path, ...(await storeBlob(app, bytes, limit)) };
  requireOpenToFiles(app.db, place);
  copyCarriedFiles(app.db, place);
  const sql = `SELECT total(size) FROM loose_files WHERE ${IN_PLACE} AND path <> $path`;
  const [others = 0] = app.db.column<number>(sql, row);
  requireWithin(limit, others + row.size);
  app.db.run(
    `REPLACE INTO loose_files (runId, attempt, artifact, path, sha256, size)
     VALUES ($runId, $attempt, $artifact, $path, $sha256, $size)`,
    row,
  );
}

export function packLooseFiles(app: App, uploader: Uploader, name: string, expiresAt?: number): Promise<Artifact> {
  return packing.run(`${uploader.runId}/${name}`, async () => {
    const files = listLooseFiles(app.db, { ...attemptOfJob(uploader), artifact: name });
    if (files.length === 0) refuse("not_found", `No file was uploaded for the artifact ${quote(name)}.`);

    const { createZipArchive, ZipEntry } = await import("node:zlib");
    function* entries(): Generator<Entry> {
      for (const { path, sha256 } of files) yield ZipEntry.createStream(path, openBlob(app, sha256).stream());
    }
    const blob = await storeBlob(app, createZipArchive(entries()), limitOf(app, "artifact"));
    return saveArtifact(app, uploader, { name, blob, mediaType: ZIP, isPacked: true, expiresAt });
  });
}

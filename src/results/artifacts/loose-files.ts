// Versions 1 to 3 of the artifact actions send an artifact one file at a time, and any job may add to it.
// Each time one of them finishes, the files so far are packed into the zip that everything else reads.
import type { ZipEntry as Entry } from "node:zlib";
import { Lanes } from "../../common/lanes.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { App } from "../../store/app.ts";
import { type Bytes, openBlob, requireWithin, type StoredBlob, storeBlob } from "../../store/blobs.ts";
import type { Db } from "../../store/database.ts";
import { limitOf } from "../uploads.ts";
import { type Artifact, requireFreeName, saveArtifact, type Uploader, ZIP } from "./artifacts.ts";

export type LoosePlace = { runId: number; artifact: string };
export type LooseFile = StoredBlob & { path: string };

const IN_PLACE = "runId = $runId AND artifact = $artifact";

const packing = new Lanes();

export function listLooseFiles(db: Db, place: LoosePlace): LooseFile[] {
  return db.all(`SELECT path, sha256, size FROM loose_files WHERE ${IN_PLACE} ORDER BY path`, place);
}

export function findLooseFile(db: Db, place: LoosePlace, path: string): LooseFile {
  const sql = `SELECT path, sha256, size FROM loose_files WHERE ${IN_PLACE} AND path = $path`;
  return db.get(sql, { ...place, path }) ?? refuse("not_found", `The artifact has no file ${quote(path)}.`);
}

export function hasLooseFiles(db: Db, place: LoosePlace): boolean {
  return db.get(`SELECT 1 FROM loose_files WHERE ${IN_PLACE}`, place) !== undefined;
}

/** An artifact that came in one piece cannot be added to. */
export function requireOpenToFiles(db: Db, place: LoosePlace): void {
  if (!hasLooseFiles(db, place)) requireFreeName(db, place.runId, place.artifact);
}

export async function addLooseFile(app: App, place: LoosePlace, path: string, bytes: Bytes): Promise<void> {
  const limit = limitOf(app, "artifact");
  const row = { ...place, path, ...(await storeBlob(app, bytes, limit)) };
  requireOpenToFiles(app.db, place);
  const sql = `SELECT total(size) FROM loose_files WHERE ${IN_PLACE} AND path <> $path`;
  const [others = 0] = app.db.column<number>(sql, row);
  requireWithin(limit, others + row.size);
  app.db.run(
    "REPLACE INTO loose_files (runId, artifact, path, sha256, size) VALUES ($runId, $artifact, $path, $sha256, $size)",
    row,
  );
}

export function packLooseFiles(app: App, uploader: Uploader, name: string, expiresAt?: number): Promise<Artifact> {
  return packing.run(`${uploader.runId}/${name}`, async () => {
    const files = listLooseFiles(app.db, { runId: uploader.runId, artifact: name });
    if (files.length === 0) refuse("not_found", `No file was uploaded for the artifact ${quote(name)}.`);

    const { createZipArchive, ZipEntry } = await import("node:zlib");
    function* entries(): Generator<Entry> {
      for (const { path, sha256 } of files) yield ZipEntry.createStream(path, openBlob(app, sha256).stream());
    }
    const blob = await storeBlob(app, createZipArchive(entries()), limitOf(app, "artifact"));
    return saveArtifact(app, uploader, { name, blob, mediaType: ZIP, isPacked: true, expiresAt });
  });
}

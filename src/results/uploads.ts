// Artifacts and caches arrive in parts, in any order. Each part is a blob, so an upload survives a restart.
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { App } from "../store/app.ts";
import {
  type Bytes,
  discardBlobs,
  openBlob,
  renewGrace,
  requireWithin,
  type SizeLimit,
  type StoredBlob,
  storeBlob,
} from "../store/blobs.ts";
import type { Db } from "../store/database.ts";

const MOST_PARTS = 50_000;
const MOST_UPLOADS_AT_ONCE = 100;

/** A job has one upload at a time under each kind and name. */
export type UploadKey = { jobId: number; kind: "artifact" | "loose file" | "cache"; name: string };

export type UploadDetails = { key?: string; version?: string; mediaType?: string; expiresAt?: number };

export type Upload = UploadKey & { id: number; details: UploadDetails; whole: StoredBlob | null };

type UploadRow = UploadKey & { id: number; details: string; sha256: string | null; size: number };
type Part = StoredBlob & { label: string };

function fromRow({ details, sha256, size, ...row }: UploadRow): Upload {
  return { ...row, details: JSON.parse(details), whole: sha256 === null ? null : { sha256, size } };
}

export function limitOf({ settings }: App, kind: UploadKey["kind"]): SizeLimit {
  return kind === "cache"
    ? { bytes: settings.cache_bytes_per_repository, what: "The cache entry", setting: "cache_bytes_per_repository" }
    : { bytes: settings.artifact_bytes, what: "The artifact", setting: "artifact_bytes" };
}

/** Beginning again discards what had been sent. */
export function beginUpload(db: Db, key: UploadKey, details: UploadDetails = {}): Upload {
  return db.transaction(() => {
    db.run("DELETE FROM uploads WHERE jobId = $jobId AND kind = $kind AND name = $name", key);
    const [open = 0] = db.column<number>("SELECT count(*) FROM uploads WHERE jobId = $jobId", key);
    if (open >= MOST_UPLOADS_AT_ONCE) refuse("conflict", `A job may have ${MOST_UPLOADS_AT_ONCE} unfinished uploads.`);
    return { ...key, id: db.insert("uploads", { ...key, details: JSON.stringify(details) }), details, whole: null };
  });
}

export function findUpload(db: Db, key: UploadKey): Upload | undefined {
  const row = db.get<UploadRow>("SELECT * FROM uploads WHERE jobId = $jobId AND kind = $kind AND name = $name", key);
  return row && fromRow(row);
}

export function requireUpload(db: Db, id: number): Upload {
  const row = db.get<UploadRow>("SELECT * FROM uploads WHERE id = $id", { id });
  return fromRow(row ?? refuse("not_found", "There is no such upload. It may have finished, or its job may have."));
}

export function endUpload(db: Db, { id }: Upload): void {
  db.run("DELETE FROM uploads WHERE id = $id", { id });
}

/** A part that is sent again replaces the first. */
export async function addPart(app: App, upload: Upload, label: string, bytes: Bytes): Promise<void> {
  const limit = limitOf(app, upload.kind);
  const key = { uploadId: upload.id, label };
  const requireRoom = (size: number): void => {
    const sql = `SELECT count(*) AS parts, total(size) AS bytes FROM upload_parts
                 WHERE uploadId = $uploadId AND label <> $label`;
    const others = app.db.get<{ parts: number; bytes: number }>(sql, key) ?? { parts: 0, bytes: 0 };
    if (others.parts >= MOST_PARTS) refuse("too_large", `An upload may have at most ${MOST_PARTS} parts.`);
    requireWithin(limit, others.bytes + size);
  };
  requireRoom(0);
  await storeBlob(app, bytes, limit, (part) => {
    requireUpload(app.db, upload.id);
    requireRoom(part.size);
    const sql = "REPLACE INTO upload_parts (uploadId, label, sha256, size) VALUES ($uploadId, $label, $sha256, $size)";
    app.db.run(sql, { ...key, ...part });
  });
}

function partsOf(db: Db, { id }: Upload): Part[] {
  return db.all("SELECT label, sha256, size FROM upload_parts WHERE uploadId = $id", { id });
}

/** Joins the parts in the order given. */
export async function joinListed(app: App, upload: Upload, labels: string[]): Promise<StoredBlob> {
  const byLabel = new Map(partsOf(app.db, upload).map((part) => [part.label, part]));
  if (upload.whole && byLabel.size === 0) return upload.whole;
  const parts = labels.map((label) => byLabel.get(label) ?? refuse("invalid", `The part ${quote(label)} never came.`));
  return join(app, upload, parts);
}

/** Joins parts that are labelled with their offsets, which have to add up to `size` with no gap or overlap. */
export async function joinByOffset(app: App, upload: Upload, size: number): Promise<StoredBlob> {
  const parts = partsOf(app.db, upload).sort((a, b) => Number(a.label) - Number(b.label));
  if (upload.whole && parts.length === 0) return requireWhole(upload, size);
  let position = 0;
  for (const part of parts) {
    if (Number(part.label) !== position) refuse("invalid", `The upload has a gap or an overlap at byte ${position}.`);
    position += part.size;
  }
  if (position !== size) refuse("invalid", `The upload was said to have ${size} bytes, and ${position} came.`);
  return join(app, upload, parts);
}

/** The parts are removed, so that the bytes are stored once. A client that asks again is given the whole. */
async function join(app: App, upload: Upload, parts: Part[]): Promise<StoredBlob> {
  async function* inOrder(): AsyncGenerator<Uint8Array> {
    for (const part of parts) yield* openBlob(app, part.sha256).stream();
  }
  const only = parts.length === 1 ? parts[0] : undefined;
  const { sha256, size } = only ?? (await storeBlob(app, inOrder(), limitOf(app, upload.kind)));
  app.db.transaction(() => {
    if (only) renewGrace(app, only);
    app.db.update("uploads", { id: upload.id }, { sha256, size });
    app.db.run("DELETE FROM upload_parts WHERE uploadId = $id", { id: upload.id });
  });
  if (!only)
    await discardBlobs(
      app,
      parts.map((part) => part.sha256),
    );
  return { sha256, size };
}

/** The joined bytes, if they are as many as the client counted. */
export function requireWhole({ whole }: Upload, size: number): StoredBlob {
  if (!whole) refuse("invalid", "Nothing was uploaded.");
  if (whole.size !== size) refuse("invalid", `The upload was said to have ${size} bytes, and ${whole.size} came.`);
  return whole;
}

export function dropAbandonedUploads({ db }: App): void {
  db.run("DELETE FROM uploads WHERE (SELECT finishedAt FROM jobs WHERE jobs.id = uploads.jobId) IS NOT NULL");
}

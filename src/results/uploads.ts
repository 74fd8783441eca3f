// Artifacts and caches arrive in parts, in any order. Each part is a blob, so an upload survives a restart.
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { App } from "../store/app.ts";
import {
  type Bytes,
  discardBlobs,
  openBlobs,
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

/** `order` has the labels of the parts, once the client has listed them. */
export type UploadDetails = {
  key?: string;
  version?: string;
  mediaType?: string;
  expiresAt?: number;
  order?: string[];
};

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

function listedParts(db: Db, upload: Upload, labels: string[]): Part[] {
  if (labels.length > MOST_PARTS) refuse("too_large", `An upload may have at most ${MOST_PARTS} parts.`);
  const byLabel = new Map(partsOf(db, upload).map((part) => [part.label, part]));
  return labels.map((label) => byLabel.get(label) ?? refuse("invalid", `The part ${quote(label)} never came.`));
}

function requireSize(said: number, actual: number): void {
  if (actual !== said) refuse("invalid", `The upload was said to have ${said} bytes, and ${actual} came.`);
}

/** Takes the client's list of parts. An artifact needs the digest of its whole, so only a cache is left unjoined. */
export async function putInOrder(app: App, upload: Upload, labels: string[]): Promise<void> {
  if (isJoined(app.db, upload)) return;
  const parts = listedParts(app.db, upload, labels);
  if (upload.kind !== "cache") await join(app, upload, parts);
  else app.db.update("uploads", { id: upload.id }, { details: JSON.stringify({ ...upload.details, order: labels }) });
}

/** The parts of a cache as `putInOrder` had them, if their bytes are as many as the client counted. */
export function partsInOrder(app: App, upload: Upload, size: number): StoredBlob[] {
  const parts = listedParts(app.db, upload, upload.details.order ?? refuse("invalid", "Nothing was uploaded."));
  requireSize(size, Math.sumPrecise(parts.map((part) => part.size)));
  // A list may name one part many times.
  requireWithin(limitOf(app, upload.kind), size);
  return parts;
}

/** Parts that are labelled with their offsets, which have to add up to `size` with no gap or overlap. */
export function partsByOffset(db: Db, upload: Upload, size: number): StoredBlob[] {
  const parts = partsOf(db, upload).sort((a, b) => Number(a.label) - Number(b.label));
  let position = 0;
  for (const part of parts) {
    if (Number(part.label) !== position) refuse("invalid", `The upload has a gap or an overlap at byte ${position}.`);
    position += part.size;
  }
  requireSize(size, position);
  return parts;
}

export async function joinByOffset(app: App, upload: Upload, size: number): Promise<StoredBlob> {
  if (isJoined(app.db, upload)) return requireWhole(upload, size);
  return join(app, upload, partsByOffset(app.db, upload, size));
}

function isJoined(db: Db, upload: Upload): boolean {
  return upload.whole !== null && partsOf(db, upload).length === 0;
}

/** The parts are removed, so that the bytes are stored once. A client that asks again is given the whole. */
async function join(app: App, upload: Upload, parts: StoredBlob[]): Promise<StoredBlob> {
  const only = parts.length === 1 ? parts[0] : undefined;
  const { sha256, size } = only ?? (await storeBlob(app, openBlobs(app, parts).stream(), limitOf(app, upload.kind)));
  app.db.transaction(() => {
    if (only) renewGrace(app, only);
    app.db.update("uploads", { id: upload.id }, { sha256, size });
    app.db.run("DELETE FROM upload_parts WHERE uploadId = $id", { id: upload.id });
  });
  const spent = only ? [] : parts.map((part) => part.sha256);
  await discardBlobs(app, spent);
  return { sha256, size };
}

/** The joined bytes, if they are as many as the client counted. */
export function requireWhole({ whole }: Upload, size: number): StoredBlob {
  if (!whole) refuse("invalid", "Nothing was uploaded.");
  requireSize(size, whole.size);
  return whole;
}

export function dropAbandonedUploads({ db }: App): void {
  db.run("DELETE FROM uploads WHERE (SELECT finishedAt FROM jobs WHERE jobs.id = uploads.jobId) IS NOT NULL");
}

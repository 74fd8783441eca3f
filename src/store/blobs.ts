// The one store for bytes that users and jobs send, addressed by their SHA-256.
// To keep a blob, give a table an indexed column that `REFERENCES blobs`. A blob that no row names is collected.

import { createHash, randomUUID } from "node:crypto";
import { mkdir, open, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { KeyedMutex } from "../common/keyed-mutex.ts";
import { refuse } from "../common/refusal.ts";
import { byteSize } from "../common/sizes.ts";
import { MINUTE } from "../common/time.ts";
import type { App, DataFolder } from "./app.ts";
import { type BlobBackend, diskBackend, type StoredBlob } from "./blob-backend.ts";
import { type Content, concatenated } from "./content.ts";
import type { Db } from "./database.ts";
import { s3Backend } from "./s3-backend.ts";

export type { StoredBlob };

export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** `what` begins the refusal, as in "The artifact". `setting` is the key that raises the limit. */
export type SizeLimit = { bytes: number; what: string; setting: string };

// How long the caller of `storeBlob` has to write the row that keeps it.
const GRACE = 10 * MINUTE;

// Storing and collecting the same content take turns.
const turns = new KeyedMutex();

export function backendOf({ folder, settings }: DataFolder): BlobBackend {
  const disk = diskBackend(join(folder, "blobs"));
  return settings.s3_url ? s3Backend(settings.s3_url, settings, disk) : disk;
}

/** For files on their way to becoming blobs. Nothing here outlives the server. */
export function scratchFolder(app: App): string {
  return join(app.folder, "scratch");
}

export function requireWithin({ bytes, what, setting }: SizeLimit, size: number): void {
  if (size <= bytes) return;
  refuse("too_large", `${what} is over the limit of ${byteSize(bytes)}. An operator can raise it with ${setting}.`);
}

/**
 * Streams the bytes into the store. They are durable once this resolves. If `keep` writes the row that names them, they
 * need no grace, and `discardBlobs` can remove them as soon as that row has gone.
 */
export async function storeBlob(
  app: App,
  bytes: Bytes,
  limit?: SizeLimit,
  keep?: (blob: StoredBlob) => void,
): Promise<StoredBlob> {
  const draft = join(scratchFolder(app), randomUUID());
  try {
    const blob = await writeDraft(draft, bytes, limit);
    await turns.run(blob.sha256, async () => {
      // The row comes first, so that a crash leaves nothing that the collector cannot find.
      app.db.run(
        `INSERT INTO blobs (sha256, size, storedAt) VALUES ($sha256, $size, $storedAt)
         ON CONFLICT DO UPDATE SET storedAt = iif($storedAt = 0, storedAt, $storedAt)`,
        { ...blob, storedAt: keep ? 0 : app.now() },
      );
      await backendOf(app).put(blob.sha256, draft);
      keep?.(blob);
    });
    return blob;
  } finally {
    await rm(draft, { force: true });
  }
}

/** For a blob that a row names now, and that is about to be handed from that row to another. */
export function renewGrace(app: App, { sha256 }: StoredBlob): void {
  app.db.run("UPDATE blobs SET storedAt = $now WHERE sha256 = $sha256", { sha256, now: app.now() });
}

async function writeDraft(path: string, bytes: Bytes, limit?: SizeLimit): Promise<StoredBlob> {
  await mkdir(dirname(path), { recursive: true });
  await using file = await open(path, "wx");
  const hash = createHash("sha256");
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (limit) requireWithin(limit, size);
    hash.update(chunk);
    await file.writeFile(chunk);
  }
  await file.sync();
  return { sha256: hash.digest("hex"), size };
}

/** The digest must come from a row. */
export function openBlob(app: App, sha256: string): Content {
  const blob = app.db.get<StoredBlob>("SELECT sha256, size FROM blobs WHERE sha256 = $sha256", { sha256 });
  return backendOf(app).get(blob ?? refuse("gone", "These bytes are no longer kept."));
}

/** Several as one. They must come from rows. */
export function openBlobs(app: App, parts: StoredBlob[]): Content {
  const backend = backendOf(app);
  return concatenated(parts.map((blob) => ({ content: backend.get(blob), size: blob.size })));
}

export function collectBlobs(app: App): Promise<void> {
  const sql = `SELECT sha256 FROM blobs WHERE ${garbageTest(app.db)}`;
  return discardBlobs(app, app.db.column<string>(sql, { before: app.now() - GRACE }));
}

/** Removes those of them that nothing needs. */
export async function discardBlobs(app: App, digests: string[]): Promise<void> {
  const sql = `DELETE FROM blobs WHERE sha256 = $sha256 AND ${garbageTest(app.db)}`;
  for (const sha256 of digests) {
    await turns.run(sha256, async () => {
      if (app.db.run(sql, { sha256, before: app.now() - GRACE })) await backendOf(app).remove(sha256);
    });
  }
}

function garbageTest(db: Db): string {
  return ["storedAt < $before", ...unreferencedTests(db)].join(" AND ");
}

/** Those that a row names. Any other may be on its way in or out. */
export function keptBlobs(db: Db): StoredBlob[] {
  return db.all(`SELECT sha256, size FROM blobs WHERE NOT (${unreferencedTests(db).join(" AND ")})`);
}

/** Read from the schema, so that a new table cannot be forgotten. */
function unreferencedTests(db: Db): string[] {
  const references = db.all<{ owner: string; field: string }>(
    `SELECT tables.name AS owner, keys."from" AS field
     FROM sqlite_schema AS tables, pragma_foreign_key_list(tables.name) AS keys
     WHERE tables.type = 'table' AND keys."table" = 'blobs'`,
  );
  return references.map(({ owner, field }) => {
    return `NOT EXISTS (SELECT 1 FROM ${owner} WHERE ${owner}.${field} = blobs.sha256)`;
  });
}

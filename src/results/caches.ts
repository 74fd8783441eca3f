// What actions/cache and the setup actions keep between runs. An entry never changes once it is written.
import { refuse } from "../common/refusal.ts";
import { DAY } from "../common/time.ts";
import { quote } from "../common/words.ts";
import type { App } from "../store/app.ts";
import { openBlobs, type StoredBlob } from "../store/blobs.ts";
import type { Content } from "../store/content.ts";
import type { Bit, Db } from "../store/database.ts";
import { type ListQuery, type Order, type Page, type PageRequest, selectPage, whereClause } from "../store/query.ts";
import { beginUpload, endUpload, type Upload, type UploadKey } from "./uploads.ts";

/** What untrusted runs write is kept apart, even under the same ref. */
export type CacheScope = { repositoryId: number; ref: string; isTrusted: Bit };

/** Where a run looks, in order, and where it writes, if it may. */
export type CacheAccess = { reads: CacheScope[]; writes?: CacheScope };

/** `version` is the client's digest of the paths and the compression. */
export type CacheName = { key: string; version: string };

export type CacheEntry = CacheScope & CacheName & { id: number; size: number; createdAt: number; usedAt: number };

const IN_SCOPE = "repositoryId = $repositoryId AND ref = $ref AND isTrusted = $isTrusted AND version = $version";

/** Scope by scope, and in each key by key: the exact key, or else the newest that starts with it. */
export function restoreCache(
  app: App,
  { reads }: CacheAccess,
  keys: string[],
  version: string,
): CacheEntry | undefined {
  const sql = `SELECT * FROM caches
               WHERE ${IN_SCOPE} AND substr(key, 1, length($key)) = $key
               ORDER BY key = $key DESC, id DESC LIMIT 1`;
  for (const scope of reads) {
    for (const key of keys) {
      const entry = app.db.get<CacheEntry>(sql, { ...scope, key, version });
      if (!entry) continue;
      app.db.update("caches", { id: entry.id }, { usedAt: app.now() });
      return entry;
    }
  }
  return undefined;
}

export function cacheUploadKey(jobId: number, { key, version }: CacheName): UploadKey {
  return { jobId, kind: "cache", name: `${version} ${key}` };
}

/** The toolkit knows a refusal by policy from a lost race by the first three words. */
function writableScope({ writes }: CacheAccess): CacheScope {
  if (writes) return writes;
  return refuse("forbidden", "cache write denied: a run started by pull_request_target may only read caches.");
}

function requireUnwritten(db: Db, scope: CacheScope, name: CacheName): void {
  if (db.get(`SELECT 1 FROM caches WHERE ${IN_SCOPE} AND key = $key`, { ...scope, ...name })) {
    refuse("conflict", `The cache ${quote(name.key)} already exists for ${scope.ref}.`);
  }
}

export function reserveCache(db: Db, access: CacheAccess, jobId: number, { key, version }: CacheName): Upload {
  requireUnwritten(db, writableScope(access), { key, version });
  return beginUpload(db, cacheUploadKey(jobId, { key, version }), { key, version });
}

/** Of two jobs that upload the same entry, the first to finish wins. Returns the entry's id. */
export function commitCache(app: App, access: CacheAccess, upload: Upload, parts: StoredBlob[]): number {
  const { db } = app;
  const { key = "", version = "" } = upload.details;
  const scope = writableScope(access);
  return db.transaction(() => {
    requireUnwritten(db, scope, { key, version });
    endUpload(db, upload);
    const size = Math.sumPrecise(parts.map((part) => part.size));
    const id = db.insert("caches", { ...scope, key, version, size, createdAt: app.now(), usedAt: app.now() });
    for (const [position, part] of parts.entries()) {
      db.insert("cache_parts", { cacheId: id, position, sha256: part.sha256, size: part.size });
    }
    trimToBudget(app, scope.repositoryId);
    return id;
  });
}

/** The least recently used go first, but a fork's before any other, so that it cannot push the others out. */
function trimToBudget(app: App, repositoryId: number): void {
  app.db.run(
    `DELETE FROM caches WHERE id IN (
       SELECT id FROM (
         SELECT id, sum(size) OVER (ORDER BY isTrusted DESC, usedAt DESC, id DESC) AS held
         FROM caches WHERE repositoryId = $repositoryId
       ) WHERE held > $budget
     )`,
    { repositoryId, budget: app.settings.cache_bytes_per_repository },
  );
}

export function evictCaches(app: App): void {
  // A pass is short, so that requests need not wait for it. The next one carries on.
  app.db.run("DELETE FROM caches WHERE id IN (SELECT id FROM caches WHERE usedAt <= $idle LIMIT 2000)", {
    idle: app.now() - app.settings.cache_idle_days * DAY,
  });
  // The budget may have been lowered since the last write.
  const sql = "SELECT repositoryId FROM caches GROUP BY repositoryId HAVING sum(size) > $budget";
  const budget = app.settings.cache_bytes_per_repository;
  for (const repositoryId of app.db.column<number>(sql, { budget })) trimToBudget(app, repositoryId);
}

export function requireCache(db: Db, id: number): CacheEntry {
  return db.get("SELECT * FROM caches WHERE id = $id", { id }) ?? refuse("gone", "The cache entry has been evicted.");
}

export function openCache(app: App, { id }: CacheEntry): Content {
  return openBlobs(
    app,
    app.db.all("SELECT sha256, size FROM cache_parts WHERE cacheId = $id ORDER BY position", { id }),
  );
}

export type CacheFilter = { repositoryId: number; id?: number; key?: string; prefix?: string; ref?: string };

const CACHES: ListQuery<CacheFilter> = {
  select: "SELECT * FROM caches",
  filters: {
    repositoryId: "repositoryId = $repositoryId",
    id: "id = $id",
    key: "key = $key",
    prefix: "substr(key, 1, length($prefix)) = $prefix",
    ref: "ref = $ref OR ref = 'refs/heads/' || $ref",
  },
  key: "caches.id",
};

export function pageOfCaches(db: Db, filter: CacheFilter, request: PageRequest & Order): Page<CacheEntry> {
  return selectPage(db, CACHES, filter, request);
}

/** Returns the entries that it deleted. */
export function deleteCaches(db: Db, filter: CacheFilter): CacheEntry[] {
  return db.all(`DELETE FROM caches ${whereClause(CACHES, filter)} RETURNING *`, filter);
}

export function cacheUsage(db: Db, repositoryId: number): { entries: number; bytes: number } {
  const sql = "SELECT count(*) AS entries, total(size) AS bytes FROM caches WHERE repositoryId = $repositoryId";
  return db.get(sql, { repositoryId }) ?? { entries: 0, bytes: 0 };
}

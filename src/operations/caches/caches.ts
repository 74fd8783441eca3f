import * as v from "valibot";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import * as caches from "../../results/caches.ts";
import { omittable, PAGE_FIELDS, PAGE_INFO, Time } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";

const CacheSummary = v.object({
  id: v.number(),
  key: v.string(),
  version: v.string(),
  ref: v.string(),
  trusted: v.boolean(),
  size: v.number(),
  created_at: Time,
  last_used_at: Time,
});
export type CacheSummary = v.InferOutput<typeof CacheSummary>;

function summarise({ id, key, version, ref, size, ...entry }: caches.CacheEntry): CacheSummary {
  return {
    id,
    key,
    version,
    ref,
    size,
    trusted: entry.isTrusted === 1,
    created_at: isoTime(entry.createdAt),
    last_used_at: isoTime(entry.usedAt),
  };
}

const SORTS = { created: "createdAt", used: "usedAt", size: "size" };

export const listCaches = repositoryOperation({
  route: "GET /api/repos/caches",
  summary: "List a repository's cache entries, newest first, with what they all take up",
  ability: "workflow:read",
  input: v.object({
    prefix: omittable(v.string()),
    ref: omittable(v.string()),
    sort: omittable(v.picklist(["created", "used", "size"])),
    direction: omittable(v.picklist(["asc", "desc"])),
    ...PAGE_FIELDS,
  }),
  output: v.object({
    caches: v.array(CacheSummary),
    usage: v.object({ entries: v.number(), bytes: v.number(), budget_bytes: v.number(), idle_days: v.number() }),
    ...PAGE_INFO,
  }),
  read: ({ app: { db, settings }, repository }, input) => {
    const { rows, ...info } = caches.pageOfCaches(
      db,
      { ...input, repositoryId: repository.id },
      { ...input, sort: input.sort && SORTS[input.sort] },
    );
    const rules = { budget_bytes: settings.cache_bytes_per_repository, idle_days: settings.cache_idle_days };
    return { caches: rows.map(summarise), usage: { ...caches.cacheUsage(db, repository.id), ...rules }, ...info };
  },
});

export const deleteCaches = repositoryOperation({
  route: "POST /api/repos/caches/delete",
  summary: "Delete cache entries: one by its id, those with a key, a prefix of it or a ref, or all",
  ability: "workflow:control",
  audit: "caches.deleted",
  input: v.object({
    cache: omittable(Positive),
    key: omittable(v.string()),
    prefix: omittable(v.string()),
    ref: omittable(v.string()),
    all: v.optional(YesOrNo, false),
  }),
  output: v.object({ caches: v.array(CacheSummary) }),
  commit: ({ app, repository, addToAudit }, { cache: id, key, prefix, ref, all }) => {
    const filter = { id, key, prefix, ref };
    if (!all && !Object.values(filter).some(Boolean))
      refuse("invalid", "Say what to delete: cache, key, prefix, ref or all.");
    const deleted = caches.deleteCaches(app.db, { ...filter, repositoryId: repository.id });
    if (!all && deleted.length === 0) refuse("not_found", "There is no such cache entry. It may have been evicted.");
    if (id) addToAudit({ key: deleted[0]?.key });
    return { caches: deleted.map(summarise) };
  },
});

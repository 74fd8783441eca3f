// Both versions of the cache service. The toolkit chooses v1 for any host that is not GitHub's; Docker chooses v2.

import * as v from "valibot";
import { Whole } from "../../common/fields.ts";
import { Refusal, refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import { validate } from "../../common/validate.ts";
import { cacheAccessOf } from "../../engine/attempts/cache-access.ts";
import type { Job } from "../../engine/records/jobs.ts";
import { cacheUploadKey, commitCache, reserveCache, restoreCache } from "../../results/caches.ts";
import * as uploads from "../../results/uploads.ts";
import { requireWithin } from "../../store/blobs.ts";
import { readJson } from "../http/bodies.ts";
import type { HttpContext } from "../http/context.ts";
import { cacheUrl, uploadUrl } from "./blobs.ts";
import { contentRangeOf, type RuntimeRoute, runtimeRoute } from "./runtime-route.ts";
import { type TwirpMethod, twirpMethod } from "./twirp.ts";

const Key = v.pipe(v.string(), v.nonEmpty(), v.maxLength(512), v.excludes(",", "must not hold a comma"));
const Keys = v.pipe(v.array(Key), v.maxLength(10));
const Version = v.pipe(v.string(), v.regex(/^\S{1,128}$/, "must be up to 128 characters, with no blank"));
const NAME = { key: Key, version: Version };

const V1 = "/_apis/artifactcache";

export const CACHE_V1_ROUTES: RuntimeRoute[] = [
  runtimeRoute("GET", `${V1}/cache`, ({ app, url: { searchParams } }, job) => {
    const query = { keys: searchParams.get("keys")?.split(",").filter(Boolean), version: searchParams.get("version") };
    const { keys, version } = validate(v.object({ keys: Keys, version: Version }), query);
    const entry = restoreCache(app, cacheAccessOf(app.db, job), keys, version);
    if (!entry) return new Response(null, { status: 204 });
    const found = { cacheKey: entry.key, scope: entry.ref, creationTime: isoTime(entry.createdAt) };
    return Response.json({ ...found, archiveLocation: cacheUrl(app, entry) });
  }),

  runtimeRoute("POST", `${V1}/caches`, async ({ app, request }, job) => {
    const { cacheSize, ...name } = validate(
      v.object({ ...NAME, cacheSize: v.nullish(Whole, 0) }),
      await readJson(request),
    );
    requireWithin(uploads.limitOf(app, "cache"), cacheSize);
    return Response.json({ cacheId: reserveCache(app.db, cacheAccessOf(app.db, job), job.id, name).id });
  }),

  runtimeRoute("PATCH", `${V1}/caches/:id`, async (context, job) => {
    const { app, request } = context;
    await uploads.addPart(app, reservation(context, job), String(contentRangeOf(request).start), request.body ?? []);
    return new Response(null, { status: 204 });
  }),

  runtimeRoute("POST", `${V1}/caches/:id`, async (context, job) => {
    const { app, request } = context;
    const { size } = validate(v.object({ size: Whole }), await readJson(request));
    const upload = reservation(context, job);
    commitCache(app, cacheAccessOf(app.db, job), upload, uploads.partsByOffset(app.db, upload, size));
    return new Response(null, { status: 204 });
  }),
];

function reservation({ app, params }: HttpContext, job: Job): uploads.Upload {
  const upload = uploads.requireUpload(app.db, Number(params.id));
  const isOwn = upload.jobId === job.id && upload.kind === "cache";
  return isOwn ? upload : refuse("not_found", "This job has not reserved that cache.");
}

export const CACHE_METHODS: TwirpMethod[] = [
  twirpMethod(
    "CacheService/GetCacheEntryDownloadURL",
    v.object({ ...NAME, restore_keys: v.nullish(v.pipe(v.array(v.string()), v.filterItems(Boolean), Keys), []) }),
    (app, job, { key, restore_keys, version }) => {
      const entry = restoreCache(app, cacheAccessOf(app.db, job), [key, ...restore_keys], version);
      return entry ? { ok: true, matched_key: entry.key, signed_download_url: cacheUrl(app, entry) } : { ok: false };
    },
  ),

  twirpMethod("CacheService/CreateCacheEntry", v.object(NAME), (app, job, name) => {
    try {
      const upload = reserveCache(app.db, cacheAccessOf(app.db, job), job.id, name);
      return { ok: true, signed_upload_url: uploadUrl(app, upload) };
    } catch (error) {
      // Only in this form does a client tell a denial from a race with another job.
      if (error instanceof Refusal && error.code === "forbidden") return { ok: false, message: error.message };
      throw error;
    }
  }),

  twirpMethod(
    "CacheService/FinalizeCacheEntryUpload",
    v.object({ ...NAME, size_bytes: v.optional(Whole, 0) }),
    (app, job, { size_bytes, ...name }) => {
      const upload = uploads.findUpload(app.db, cacheUploadKey(job.id, name));
      if (!upload) refuse("not_found", "This job has not reserved that cache.");
      const id = commitCache(app, cacheAccessOf(app.db, job), upload, uploads.partsInOrder(app, upload, size_bytes));
      return { ok: true, entry_id: String(id) };
    },
  ),
];

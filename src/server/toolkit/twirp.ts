// Twirp, in which cache v2 and artifacts from v4 call the results service.

import type * as v from "valibot";
import { KIB } from "../../common/sizes.ts";
import { validate } from "../../common/validate.ts";
import type { Job } from "../../engine/records/jobs.ts";
import type { App } from "../../store/app.ts";
import { readBody, readJson } from "../http/bodies.ts";
import type { HttpContext } from "../http/context.ts";
import { describeFailure } from "../http/responses.ts";
import { runningJob } from "./credentials.ts";
import { decodeMessage, encodeMessage, type FieldNames } from "./protobuf.ts";

const TWIRP_CODES: Record<string, string> = {
  invalid: "invalid_argument",
  forbidden: "permission_denied",
  conflict: "already_exists",
  gone: "not_found",
  too_large: "invalid_argument",
};

const PROTOBUF = "application/protobuf";
const LARGEST_PROTOBUF = 64 * KIB;

/** The methods that some client calls in protobuf: sccache does, where it cannot see GITHUB_SERVER_URL. */
const PROTOBUF_FIELDS: Record<string, { request: FieldNames; reply: FieldNames }> = {
  "CacheService/CreateCacheEntry": {
    request: { 2: "key", 3: "version" },
    reply: { 1: "ok", 2: "signed_upload_url", 3: "message" },
  },
  "CacheService/FinalizeCacheEntryUpload": {
    request: { 2: "key", 3: "size_bytes", 4: "version" },
    reply: { 1: "ok", 2: "entry_id" },
  },
  "CacheService/GetCacheEntryDownloadURL": {
    request: { 2: "key", 3: "restore_keys[]", 4: "version" },
    reply: { 1: "ok", 2: "signed_download_url", 3: "matched_key" },
  },
};

export type TwirpMethod = { name: string; answer: (context: HttpContext, job: Job) => Promise<Response> };

export function twirpMethod<Schema extends v.GenericSchema>(
  name: `${"CacheService" | "ArtifactService"}/${string}`,
  schema: Schema,
  handle: (app: App, job: Job, message: v.InferOutput<Schema>) => object,
): TwirpMethod {
  const answer = async ({ app, request }: HttpContext, job: Job): Promise<Response> => {
    const fields = request.headers.get("content-type") === PROTOBUF ? PROTOBUF_FIELDS[name] : undefined;
    const message = fields
      ? decodeMessage(await readBody(request, LARGEST_PROTOBUF), fields.request)
      : snakeCased(await readJson(request));
    // The job may have ended while its message was arriving.
    const reply = handle(app, runningJob(app, job.id), validate(schema, message));
    if (!fields) return Response.json(reply);
    return new Response(encodeMessage(reply, fields.reply), { headers: { "content-type": PROTOBUF } });
  };
  return { name, answer };
}

export function twirpFailure(error: unknown, request: Request): Response {
  const { status, code, message } = describeFailure(error, request);
  // Clients retry a 413.
  return Response.json({ code: TWIRP_CODES[code] ?? code, msg: message }, { status: status === 413 ? 400 : status });
}

/** Protobuf's JSON allows either spelling of a field. */
function snakeCased(message: unknown): object {
  const fields = Object.entries(message ?? {}).map(([name, value]) => {
    return [name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`), value];
  });
  return Object.fromEntries(fields);
}

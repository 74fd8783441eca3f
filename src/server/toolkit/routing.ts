// The toolkit's two dialects. Each has its own shape for a refusal, which its clients print in the job's log.
import type * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { KIB } from "../../common/sizes.ts";
import { validate } from "../../common/validate.ts";
import type { Job } from "../../engine/records/jobs.ts";
import type { App } from "../../store/app.ts";
import { readBody, readJson } from "../http/bodies.ts";
import { describeFailure } from "../http/responses.ts";
import type { Exchange, Route } from "../http/route.ts";
import { runtimeJob, TOOLKIT } from "./credentials.ts";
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

/** A method of the results service, which cache v2 and artifacts from v4 use. */
export function twirpRoute<Schema extends v.GenericSchema>(
  name: `${"CacheService" | "ArtifactService"}/${string}`,
  schema: Schema,
  answer: (app: App, job: Job, message: v.InferOutput<Schema>) => object,
): Route {
  const handle = async (exchange: Exchange): Promise<Response> => {
    try {
      const { app, request } = exchange;
      const fields = request.headers.get("content-type") === PROTOBUF ? PROTOBUF_FIELDS[name] : undefined;
      const message = fields
        ? decodeMessage(await readBody(request, LARGEST_PROTOBUF), fields.request)
        : snakeCased(await readJson(request));
      const reply = answer(app, runtimeJob(exchange), validate(schema, message));
      if (!fields) return Response.json(reply);
      return new Response(encodeMessage(reply, fields.reply), { headers: { "content-type": PROTOBUF } });
    } catch (error) {
      return twirpFailure(error, exchange);
    }
  };
  return { method: "POST", path: `/twirp/github.actions.results.api.v1.${name}`, handle };
}

/** A client asks five times over for anything that is not JSON. */
export const UNKNOWN_TWIRP_METHOD: Route = {
  method: "POST",
  path: "/twirp/*",
  handle: ({ url }) =>
    Response.json({ code: "bad_route", msg: `There is no method ${url.pathname}.` }, { status: 404 }),
};

function twirpFailure(error: unknown, { request }: Exchange): Response {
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

/** A route of the older services, cache v1 and artifacts up to v3. */
export function runtimeRoute(
  method: Route["method"],
  path: string,
  answer: (exchange: Exchange, job: Job) => Response | Promise<Response>,
): Route {
  const handle = async (exchange: Exchange): Promise<Response> => {
    try {
      return await answer(exchange, runtimeJob(exchange));
    } catch (error) {
      const { status, message } = describeFailure(error, exchange.request);
      return Response.json({ message }, { status: status === 413 ? 400 : status });
    }
  };
  return { method, path: TOOLKIT + path, handle };
}

export type ContentRange = { start: number; end: number; total: number };

/** `end` is the last byte, which for an empty file is -1. A total of `*` is NaN. */
export function contentRangeOf({ headers }: Request): ContentRange {
  const [, start, end, total] = /^bytes (\d+)-(-1|\d+)\/(\d+|\*)$/.exec(headers.get("content-range") ?? "") ?? [];
  if (!start) refuse("invalid", "The request needs a Content-Range such as bytes 0-1023/*.");
  return { start: Number(start), end: Number(end), total: Number(total) };
}

// The server takes bodies of any size, because a push can be any size. Every other route states its limit here.

import { parseJson } from "../../common/parse-json.ts";
import { Refusal } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { refuseOver, Upload } from "../../operations/files.ts";

export const LARGEST_REQUEST_BYTES = 2 * MIB;
const LARGEST_FETCH_BYTES = 10 * MIB;

export async function readBody(request: Request, limit: number = LARGEST_REQUEST_BYTES): Promise<Buffer<ArrayBuffer>> {
  const stated = request.headers.get("content-length");
  if (Number(stated) > limit) refuseOver(limit);
  // A body ends at its stated length, and is read much faster whole than as a stream.
  const isBounded = stated !== null && !request.headers.has("transfer-encoding");
  return isBounded ? Buffer.from(await request.arrayBuffer()) : uploadOf(request).readUpTo(limit);
}

/** An empty body reads as an empty object. */
export async function readJson(request: Request, limit?: number): Promise<unknown> {
  const text = new TextDecoder().decode(await readBody(request, limit));
  return parseJson(text.trim() || "{}", "The request's body");
}

/** What a git client asks for when it fetches. Git's own HTTP server holds it to the same limit. */
export async function readFetchRequest(request: Request): Promise<Buffer> {
  if (request.headers.get("content-encoding") !== "gzip") return readBody(request, LARGEST_FETCH_BYTES);
  const body = request.body?.pipeThrough(new DecompressionStream("gzip")) ?? [];
  return new Upload(body, 0).readUpTo(LARGEST_FETCH_BYTES).catch((error) => {
    throw error instanceof Refusal ? error : new Refusal("invalid", "The request is said to be gzipped, and is not.");
  });
}

/** Reads nothing yet. Whoever takes it applies the limit. */
export function uploadOf({ body, headers }: Request): Upload {
  return new Upload(body ?? [], Number(headers.get("content-length")));
}

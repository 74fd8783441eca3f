// The server takes bodies of any size, because a push can be any size. Every other route states its limit here.
import { parseJson } from "../../common/parse-json.ts";
import { Refusal, refuse } from "../../common/refusal.ts";
import { Upload } from "../../operations/operation.ts";

export const LARGEST_REQUEST_BYTES = 2 * 1024 * 1024;
const LARGEST_FETCH_BYTES = 10 * 1024 * 1024;

export async function readBody(
  request: Pick<Request, "body" | "headers">,
  limit: number = LARGEST_REQUEST_BYTES,
): Promise<Buffer<ArrayBuffer>> {
  const tooLarge = (): never => refuse("too_large", `The request is over the limit of ${limit / 1024 / 1024} MiB.`);
  if (Number(request.headers.get("content-length")) > limit) tooLarge();
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of request.body ?? []) {
    size += part.length;
    if (size > limit) tooLarge();
    parts.push(part);
  }
  return Buffer.concat(parts);
}

/** An empty body reads as an empty object. */
export async function readJson(request: Request, limit?: number): Promise<unknown> {
  const text = new TextDecoder().decode(await readBody(request, limit));
  return parseJson(text.trim() || "{}", "The request's body");
}

/** What a git client asks for when it fetches. Git's own HTTP server holds it to the same limit. */
export async function readFetchRequest(request: Request): Promise<Buffer> {
  if (request.headers.get("content-encoding") !== "gzip") return readBody(request, LARGEST_FETCH_BYTES);
  const body = request.body?.pipeThrough(new DecompressionStream("gzip")) ?? null;
  return readBody({ body, headers: new Headers() }, LARGEST_FETCH_BYTES).catch((error) => {
    throw error instanceof Refusal ? error : new Refusal("invalid", "The request is said to be gzipped, and is not.");
  });
}

/** Reads nothing yet. Whoever takes it applies the limit. */
export function uploadOf({ body, headers }: Request): Upload {
  return new Upload(body ?? [], Number(headers.get("content-length")));
}

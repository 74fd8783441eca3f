// The server takes bodies of any size, because a push can be any size. Every other route states its limit here.
import { refuse } from "../../common/refusal.ts";
import { Upload } from "../../operations/operation.ts";

export const LARGEST_REQUEST_BYTES = 2 * 1024 * 1024;

export async function readBody(request: Request, limit: number = LARGEST_REQUEST_BYTES): Promise<Buffer<ArrayBuffer>> {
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
  try {
    return JSON.parse(text.trim() || "{}");
  } catch {
    // The parser's own message quotes the body, which may hold a secret.
    return refuse("invalid", "The request's body is not valid JSON.");
  }
}

/** Reads nothing yet. Whoever takes it applies the limit. */
export function uploadOf({ body, headers }: Request): Upload {
  return new Upload(body ?? [], Number(headers.get("content-length")));
}

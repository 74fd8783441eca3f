import { asBody, type Content } from "../../store/content.ts";
import { isHead } from "./head.ts";

/** Answers with the blob, or with the one range of it that the request asks for. */
export function rangeResponse(
  request: Request,
  blob: Content,
  headers: HeadersInit,
  range: string | null = request.headers.get("range"),
): Response {
  const all = new Headers(headers);
  all.set("accept-ranges", "bytes");
  const [, first = "", last = ""] = /^bytes=(\d*)-(\d*)$/.exec(range ?? "") ?? [];
  if (isHead(request)) {
    all.set("content-length", String(blob.size));
    return new Response(null, { headers: all });
  }
  if (!first && !last) return new Response(asBody(blob), { headers: all });

  const start = first ? Number(first) : Math.max(blob.size - Number(last), 0);
  const end = first && last ? Math.min(Number(last) + 1, blob.size) : blob.size;
  if (start >= end) return new Response(null, { status: 416, headers: { "content-range": `bytes */${blob.size}` } });
  all.set("content-range", `bytes ${start}-${end - 1}/${blob.size}`);
  return new Response(asBody(blob.slice(start, end)), { status: 206, headers: all });
}

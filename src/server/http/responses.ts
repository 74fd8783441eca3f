import { isDiskFull } from "../../common/disk.ts";
import { logFault } from "../../common/log.ts";
import { REFUSAL_STATUS, Refusal } from "../../common/refusal.ts";
import type { Download } from "../../operations/files.ts";
import { asBody, isContent } from "../../store/content.ts";

export type Failure = { status: number; code: string; message: string };

/** What to tell the caller. A fault of ours is logged, and its details stay on the server. */
export function describeFailure(error: unknown, request: Request): Failure {
  if (error instanceof Refusal) return { status: REFUSAL_STATUS[error.code], code: error.code, message: error.message };

  logFault(`answering ${request.method} ${new URL(request.url).pathname}`, error);
  if (isDiskFull(error)) {
    // A ref can have moved before the database failed to record it.
    const message =
      "The server's disk is full, so this may be only partly done. Check once an operator has freed space.";
    return { status: REFUSAL_STATUS.disk_full, code: "disk_full", message };
  }
  return { status: 500, code: "internal", message: "The server hit an error, which is in its log." };
}

export function errorResponse(error: unknown, request: Request): Response {
  const { status, code, message } = describeFailure(error, request);
  return Response.json({ error: { code, message } }, { status });
}

/** What is downloaded was written by users and jobs, so a browser is told never to run it. */
export function downloadResponse({ type, body, fileName }: Download): Response {
  const headers = new Headers({
    "content-type": type,
    "x-content-type-options": "nosniff",
    "content-security-policy": "default-src 'none'; sandbox",
  });
  if (fileName) {
    const encoded = encodeURIComponent(fileName.toWellFormed()).replace(/['()*]/g, escape);
    headers.set(
      "content-disposition",
      `attachment; filename="${fileName.replace(/[^\w. -]/g, "_")}"; filename*=UTF-8''${encoded}`,
    );
  }
  return streamed(body, headers);
}

/** For a small answer that is asked for again and again. A cache may keep it, but has to ask whether it still holds. */
export function cachedResponse(request: Request, download: Download): Response {
  const response = downloadResponse(download);
  const { headers } = response;
  if (typeof download.body !== "string") return response;
  const etag = `"${Bun.hash(download.body).toString(36)}"`;
  headers.set("etag", etag);
  headers.set("cache-control", "private, no-cache");
  return request.headers.get("if-none-match")?.includes(etag) ? new Response(null, { status: 304, headers }) : response;
}

/** Data for a page's script. It holds users' text, so a browser is told never to run it. */
export function scriptData(data: unknown): Response {
  const response = downloadResponse({ type: "application/json", body: JSON.stringify(data) });
  response.headers.set("cache-control", "private, no-cache");
  return response;
}

export function redirect(location: string, headers: Record<string, string> = {}): Response {
  return new Response(null, { status: 303, headers: { ...headers, location } });
}

/** Bun also takes a generator as a body, which the standard's types do not know. */
export function streamed(body: Download["body"], headers: HeadersInit): Response {
  return new Response((isContent(body) ? asBody(body) : body) as BodyInit, { headers });
}

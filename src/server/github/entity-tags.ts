// Conditional requests, with which pollers such as Renovate skip what has not changed.

export async function withEntityTag(request: Request, response: Response): Promise<Response> {
  const isOurJson = response.headers.get("content-type")?.startsWith("application/json;");
  const isDownload = response.headers.has("content-disposition");
  if (!["GET", "HEAD"].includes(request.method) || response.status !== 200 || !isOurJson || isDownload) return response;

  const body = await response.text();
  const headers = new Headers(response.headers);
  const tag = `"${Bun.SHA256.hash(`${headers.get("link")} ${body}`, "hex")}"`;
  headers.set("etag", `W/${tag}`);
  // What is answered depends on who asks, and in which format.
  headers.set("vary", "Accept, Authorization");
  headers.set("cache-control", "private, no-cache");
  const isKnown = request.headers.get("if-none-match")?.includes(tag);
  return isKnown ? new Response(null, { status: 304, headers }) : new Response(body, { headers });
}

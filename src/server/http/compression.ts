// Higher levels cost several times as much and save a few per cent more.
const LEVEL = 3;

export function acceptsGzip(request: Request): boolean {
  return /\bgzip\b(?!;\s*q=0(\.0*)?\s*(,|$))/.test(request.headers.get("accept-encoding") ?? "");
}

/** For a body that is held whole. */
export async function compressed(request: Request, response: Response): Promise<Response> {
  const { status, headers } = response;
  headers.append("vary", "accept-encoding");
  if (!acceptsGzip(request)) return response;
  headers.set("content-encoding", "gzip");
  return new Response(Bun.gzipSync(await response.bytes(), { level: LEVEL }), { status, headers });
}

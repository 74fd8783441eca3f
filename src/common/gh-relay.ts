// `gh` insists on HTTPS, and drops the port from a remote's address. Over a Unix socket it minds neither.
import type { Server } from "bun";

const LONGEST_SOCKET_PATH = 103;

export function needsRelay({ protocol, port }: URL): boolean {
  return protocol === "http:" || port !== "";
}

export function fitsSocket(path: string): boolean {
  return Buffer.byteLength(path) <= LONGEST_SOCKET_PATH;
}

/** Passes what gh sends for `hostname` on to `origin`. gh sends everything here, so any other host is refused. */
export function startRelay(unix: string, hostname: string, origin: string): Server<undefined> {
  return Bun.serve({
    unix,
    maxRequestBodySize: Number.MAX_SAFE_INTEGER,
    async fetch(request, server) {
      const { method, headers, body } = request;
      const url = new URL(request.url);
      if (url.hostname !== hostname)
        return unreachable(`This gh is set up for ${hostname}, and not for ${url.hostname}.`);
      server.timeout(request, 0);
      headers.delete("host");
      const options = { method, headers, body, redirect: "manual", decompress: false } as const;
      return fetch(origin + url.pathname + url.search, options).catch(() => unreachable(`${origin} did not answer.`));
    },
  });
}

function unreachable(message: string): Response {
  return Response.json({ message }, { status: 502 });
}

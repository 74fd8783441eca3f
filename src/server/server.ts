import { resolve } from "node:path";
import type { Server, TLSOptions } from "bun";
import { isLogged, log } from "../common/log.ts";
import { messageOf, refuse } from "../common/refusal.ts";
import type { App } from "../store/app.ts";
import { BACKGROUND_WORK } from "./background/all.ts";
import type { Sweep } from "./background/background-work.ts";
import { watchClock } from "./background/missed-time.ts";
import { startSweeps } from "./background/sweeps.ts";
import { disguiseHead } from "./http/head.ts";
import { allowShortHost } from "./http/short-host.ts";
import { createHttpStack } from "./http-stack.ts";
import { drain, splitAddress } from "./listening.ts";

type Handler = (request: Request, server: Server<undefined>) => Response | Promise<Response>;
type Middleware = (handler: Handler) => Handler;

export type RunningServer = {
  /** Where this machine reaches it, which differs from `app.url` behind a proxy. */
  localUrl: string;
  stop: () => Promise<void>;
};

/** `wrap` goes around the handling of every request, and around none of the background work. */
export async function startServer(
  app: App,
  wrap: Middleware = (handler) => handler,
  sweeps: Sweep[] = BACKGROUND_WORK.flatMap((work) => work.sweeps ?? []),
): Promise<RunningServer> {
  watchClock(app);
  const stopping = new AbortController();
  const server = listen(app, stopping.signal, wrap);
  const localUrl = server.url.origin.replace("//0.0.0.0", "//127.0.0.1").replace("//[::]", "//[::1]");
  app.url = app.settings.url ?? localUrl;
  for (const work of BACKGROUND_WORK) work.subscribe?.(app);
  const stops = [startSweeps(app, sweeps), ...(await Promise.all(BACKGROUND_WORK.map((work) => work.start?.(app))))];

  const stop = async (): Promise<void> => {
    stopping.abort();
    app.signals.send("stopping");
    const closed = drain(server.stop()).then(() => server.stop(true));
    await Promise.all([closed, ...stops.map((stopOne) => stopOne?.())]);
    await app.outbox.idle();
  };
  return { localUrl, stop };
}

/** Not through Elysia's `listen`, which shares its port with whatever else is on it, and routes a HEAD by itself. */
function listen(app: App, stopping: AbortSignal, wrap: Middleware): Server<undefined> {
  const stack = createHttpStack({ app, stopping });
  const answer: Handler = (request, server) => {
    // Claims, heartbeats, event streams and large pushes are all silent for longer than Bun would wait.
    server.timeout(request, 0);
    return stack(disguiseHead(allowShortHost(request)), server.requestIP(request)?.address ?? "");
  };
  const fetch = wrap(isLogged("debug") ? logging(answer) : answer);
  const options = { ...splitAddress(app.settings.listen), tls: tlsOptions(app), fetch };
  try {
    return Bun.serve({ ...options, maxRequestBodySize: Number.MAX_SAFE_INTEGER, development: false });
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    const cause = isTaken ? "something else is using it. Choose another address with --listen" : messageOf(error);
    return refuse("conflict", `Cannot listen on ${app.settings.listen}: ${cause}.`);
  }
}

function tlsOptions({ folder, settings: { tls_certificate, tls_key } }: App): TLSOptions | undefined {
  if (!tls_certificate && !tls_key) return undefined;
  if (!tls_certificate || !tls_key) refuse("invalid", "TLS needs both tls_certificate and tls_key.");
  return { cert: Bun.file(resolve(folder, tls_certificate)), key: Bun.file(resolve(folder, tls_key)) };
}

/** Never the query, the headers or the body, which is where secrets travel. */
function logging(handler: Handler): Handler {
  return async (request, server) => {
    const asked = {
      method: request.method,
      path: new URL(request.url).pathname,
      peer: server.requestIP(request)?.address,
    };
    const startedAt = performance.now();
    const response = await handler(request, server);
    log("debug", "answered", {
      ...asked,
      status: response.status,
      milliseconds: Math.round(performance.now() - startedAt),
    });
    return response;
  };
}

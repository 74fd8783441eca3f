import { resolve } from "node:path";
import type { BunRequest, Server, TLSOptions } from "bun";
import { isLogged, log } from "../common/log.ts";
import { messageOf, refuse } from "../common/refusal.ts";
import type { App } from "../store/app.ts";
import { BACKGROUND_WORK, ROUTES } from "./background/all.ts";
import { watchClock } from "./background/missed-time.ts";
import { noticeLapse, startSweeps } from "./background/sweeps.ts";
import { RequestRates } from "./http/rates.ts";
import { errorResponse } from "./http/responses.ts";
import type { Route } from "./http/route.ts";
import { drain, splitAddress } from "./listening.ts";
import { notFound } from "./pages/page.tsx";

type Handler = (request: Request, server: Server<undefined>) => Promise<Response>;

export type RunningServer = {
  /** Where this machine reaches it, which differs from `app.url` behind a proxy. */
  localUrl: string;
  stop: () => Promise<void>;
};

export async function startServer(app: App): Promise<RunningServer> {
  watchClock(app);
  const stopping = new AbortController();
  const server = listen(app, stopping.signal);
  const localUrl = server.url.origin.replace("//0.0.0.0", "//127.0.0.1").replace("//[::]", "//[::1]");
  app.url = app.settings.url ?? localUrl;
  for (const area of BACKGROUND_WORK) area.subscribe?.(app);
  const sweeps = BACKGROUND_WORK.flatMap((area) => area.sweeps ?? []);
  const stops = [startSweeps(app, sweeps), ...(await Promise.all(BACKGROUND_WORK.map((area) => area.start?.(app))))];

  const stop = async (): Promise<void> => {
    stopping.abort();
    app.signals.send("stopping");
    const closed = drain(server.stop()).then(() => server.stop(true));
    await Promise.all([closed, ...stops.map((stopOne) => stopOne?.())]);
    await app.outbox.idle();
  };
  return { localUrl, stop };
}

function listen(app: App, stopping: AbortSignal): Server<undefined> {
  const routes: Record<string, Record<string, Handler>> = {};
  const rates = new RequestRates();
  const serving = (handle: Route["handle"]): Handler => {
    return handlerFor(app, stopping, (exchange) => rates.check(exchange) ?? handle(exchange));
  };
  for (const { method, path, handle } of ROUTES) routes[path] = { ...routes[path], [method]: serving(handle) };
  const options = { ...splitAddress(app.settings.listen), routes, tls: tlsOptions(app), fetch: serving(notFound) };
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

function handlerFor(app: App, stopping: AbortSignal, handle: Route["handle"]): Handler {
  const handler: Handler = async (request, server) => {
    // Claims, heartbeats, event streams and large pushes are all silent for longer than Bun would wait.
    server.timeout(request, 0);
    const { params = {} } = request as Partial<BunRequest>;
    try {
      if (stopping.aborted) refuse("unavailable", "The server is stopping. Try again in a moment.");
      noticeLapse(app);
      return await handle({
        app,
        request,
        url: new URL(request.url),
        params,
        peer: server.requestIP(request)?.address ?? "",
        leaving: () => AbortSignal.any([request.signal, stopping]),
      });
    } catch (error) {
      return errorResponse(error, request);
    }
  };
  return isLogged("debug") ? logging(handler) : handler;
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

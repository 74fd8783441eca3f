// What every door starts from.
import { unescape as percentDecode } from "node:querystring";
import { Elysia, type InferContext } from "elysia";
import type { App } from "../../store/app.ts";

/** One running server. `stopping` fires when it begins to stop. */
export type Serving = { app: App; stopping: AbortSignal };

/** Where a request came in. `peer` is the address that the connection came from. */
type Arrival = Serving & {
  peer: string;
  /** How many requests its address has had counted in this minute. */
  requestsSent: () => number;
};

const ARRIVALS = new WeakMap<Request, Arrival>();

export function noteArrival(request: Request, arrival: Arrival): void {
  ARRIVALS.set(request, arrival);
}

export function arrivalOf(request: Request): Arrival {
  return ARRIVALS.get(request) as Arrival;
}

/** Elysia reads no body. A route does, under a limit of its own, once it has let the caller in. */
export const UNPARSED = { parse: "none" } as const;

export const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"] as const;
export type Method = (typeof METHODS)[number];

/** A plugin whose hooks apply to its own routes alone. */
export function door() {
  return new Elysia().derive(({ request, route }) => {
    const { app, stopping, peer } = arrivalOf(request);
    const url = new URL(request.url);
    return {
      app,
      url,
      params: paramsOf(route, url),
      peer,
      /** For a request that is held open. It fires when the caller hangs up, or the server begins to stop. */
      leaving: () => AbortSignal.any([request.signal, stopping]),
    };
  });
}

export type HttpContext = Pick<
  InferContext<ReturnType<typeof door>>,
  "app" | "request" | "url" | "peer" | "leaving"
> & {
  params: Record<string, string>;
  query: Record<string, string>;
};

/** Elysia's own leave an escaped slash escaped, which a branch or a label may have, and do not decode the `*`. */
function paramsOf(route: string, { pathname }: URL): Record<string, string> {
  const segments = pathname.split("/");
  const params = route.split("/").flatMap((part, index) => {
    if (part === "*") return [[part, percentDecode(segments.slice(index).join("/"))]];
    return part.startsWith(":") ? [[part.slice(1), percentDecode(segments[index] ?? "")]] : [];
  });
  return Object.fromEntries(params);
}

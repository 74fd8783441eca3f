// A ceiling on requests from one address, far above what people and their programs send.

import { Refusal } from "../../common/refusal.ts";
import { MINUTE, SECOND } from "../../common/time.ts";
import { count } from "../../common/words.ts";
import type { App } from "../../store/app.ts";
import { clientAddress } from "./client-address.ts";
import { errorResponse } from "./responses.ts";

// A whole fleet may share one address, and its jobs must not fail for that.
const FOR_JOBS = /^\/(api\/runner\/(?!download)|api\/toolkit\/|twirp\/|_apis\/|healthz$)/;
// Without `behind_proxy`, everybody who comes through a proxy on this machine would be counted as one.
const LOOPBACK = /^(::1$|(::ffff:)?127\.)/;

export class RequestRates {
  readonly #counts = new Map<string, number>();
  #minute = 0;

  constructor(private readonly app: App) {}

  sentBy(request: Request, peer: string): number {
    return this.#counts.get(clientAddress({ app: this.app, request, peer })) ?? 0;
  }

  /** Counts the request. Returns the refusal, if it is one too many. */
  check(request: Request, peer: string): Response | undefined {
    const { app } = this;
    const most = app.settings.requests_per_minute;
    const address = clientAddress({ app, request, peer });
    if (most === 0 || LOOPBACK.test(address) || FOR_JOBS.test(new URL(request.url).pathname)) return undefined;

    const minute = Math.floor(app.now() / MINUTE);
    if (minute !== this.#minute) this.#counts.clear();
    this.#minute = minute;
    const sent = (this.#counts.get(address) ?? 0) + 1;
    this.#counts.set(address, sent);
    if (sent <= most) return undefined;

    const limit = `the limit of ${count(most, "request")} a minute`;
    const message = `This address is over ${limit}. An operator can raise it with requests_per_minute.`;
    const response = errorResponse(new Refusal("rate_limited", message), request);
    response.headers.set("retry-after", String(Math.ceil((MINUTE - (app.now() % MINUTE)) / SECOND)));
    return response;
  }
}

// A host's REST API: its pages, its rate limits and its bad moments. Gitea's differs from GitHub's only in how it pages.
import * as v from "valibot";
import { messageOf, Refusal, refuse } from "../../../common/refusal.ts";
import { duration, MINUTE, SECOND } from "../../../common/time.ts";
import { validate } from "../../../common/validate.ts";

const MOST_FAILURES = 4;
const MOST_RATE_LIMITS = 8;
/** After so many requests in a row have been given up, the host is down, and the rest are tried once each. */
const MOST_OUTAGES = 2;
const LONGEST_REQUEST = 2 * MINUTE;
const JSON_TYPE = "application/vnd.github+json, application/json";

export type HostName = "GitHub" | "Gitea" | "Forgejo";

/** `api` is the root of its API. */
export type Host = { name: HostName; api: string; token: string | undefined };

/** `say` is for waits. `leftOut` is for a record that could not be read, and that a later import will try again. */
export type Listener = { say: (line: string) => void; leftOut: (line: string) => void };

/** GitHub refuses to go any further down a list. */
export class ListLimit extends Refusal {}

export function tokenVariableOf(name: HostName): string {
  return `${name.toUpperCase()}_TOKEN`;
}

/** Paths are relative to `base`, such as /repos/acme/app. */
export class HostApi {
  #outages = 0;

  constructor(
    readonly host: Host,
    private readonly base: string,
    readonly listener: Listener,
  ) {}

  /** Another part of the same host's API. */
  at(base: string, listener = this.listener): HostApi {
    return new HostApi(this.host, base, listener);
  }

  async get<Shape extends v.GenericSchema>(path: string, shape: Shape): Promise<v.InferOutput<Shape>> {
    return this.#check(path, shape, (await this.#read(this.#urlOf(path))).body);
  }

  /** For what the host has outside its REST API, such as /api/graphql. With a `body`, it is a POST of that as JSON. */
  async getAt<Shape extends v.GenericSchema>(url: string, shape: Shape, body?: object): Promise<v.InferOutput<Shape>> {
    const sending = body && {
      method: "POST" as const,
      body: new Blob([JSON.stringify(body)], { type: "application/json" }),
    };
    return this.#check(url, shape, (await this.#read(url, sending)).body);
  }

  /** A record that cannot be read is reported and passed over. `key` is the field that holds the items, if one does. */
  async *pages<Shape extends v.GenericSchema>(
    path: string,
    shape: Shape,
    key?: string,
  ): AsyncGenerator<v.InferOutput<Shape>[]> {
    for await (const items of this.#rawPages(path, key)) {
      yield items.flatMap((item) => {
        try {
          return [this.#check(path, shape, item)];
        } catch (error) {
          this.listener.leftOut(messageOf(error));
          return [];
        }
      });
    }
  }

  /** The whole list or an error, for when a gap would be taken for a removal. */
  async all<Shape extends v.GenericSchema>(path: string, shape: Shape, key?: string): Promise<v.InferOutput<Shape>[]> {
    const items = (await Array.fromAsync(this.#rawPages(path, key))).flat();
    return items.map((item) => this.#check(path, shape, item));
  }

  /** Whether it has been deleted, or moved elsewhere. */
  async isGone(path: string): Promise<boolean> {
    const response = await this.send(this.#urlOf(path), { redirect: "manual" }).catch(unlessMissing);
    await response?.body?.cancel();
    return !response || response.status === 301;
  }

  /** A host can keep even its public repositories behind a sign-in. */
  async isOpenToAnybody(): Promise<boolean> {
    const response = await this.send(this.#urlOf(""), { isAnonymous: true }).catch(unlessDenied);
    return response !== undefined;
  }

  download(path: string): Promise<Response> {
    return this.send(this.#urlOf(path), { accept: "application/octet-stream" });
  }

  /** Waits out rate limits, and tries again after a fault. `read` is part of the try, since a body can be cut short. */
  async send(url: string, { accept = JSON_TYPE, isAnonymous, read, ...init }: Sending = {}): Promise<Response> {
    const token = isAnonymous ? undefined : this.host.token;
    const headers = { accept, "user-agent": "reviewos", ...(token ? { authorization: `Bearer ${token}` } : {}) };
    const attempt = async (): Promise<Response> => {
      const response = await fetch(url, { ...init, headers, signal: read && AbortSignal.timeout(LONGEST_REQUEST) });
      if (response.ok) await read?.(response);
      return response;
    };
    let failures = 0;
    let limits = 0;
    for (;;) {
      const response = await attempt().catch((error) => Response.json({ message: messageOf(error) }, { status: 503 }));
      if (response.status < 500) this.#outages = 0;
      if (response.status < 400) return response;
      const { message = response.statusText } = Object(await response.json().catch(() => undefined));
      const wait = rateLimitWait(response, message, limits);
      if (wait !== undefined) {
        if (++limits > MOST_RATE_LIMITS) throw this.#refusal(url, 429, message);
        const advice = this.host.token ? "" : ` With ${tokenVariableOf(this.host.name)} set, the limit is far higher.`;
        this.listener.say(`${this.host.name}'s rate limit has been reached. Waiting ${duration(wait)}.${advice}`);
        await Bun.sleep(wait);
      } else if (response.status >= 500 && ++failures < MOST_FAILURES && this.#outages < MOST_OUTAGES) {
        await Bun.sleep(failures ** 2 * 0.5 * SECOND);
      } else {
        if (response.status >= 500) this.#outages++;
        throw this.#refusal(url, response.status, message);
      }
    }
  }

  #urlOf(path: string): string {
    return this.host.api + this.base + path;
  }

  async #read(url: string, sending?: Sending): Promise<{ body: unknown; headers: Headers }> {
    let text = "";
    const read = async (response: Response): Promise<void> => {
      text = await response.text();
    };
    const { headers } = await this.send(url, { ...sending, read });
    try {
      return { body: JSON.parse(text), headers };
    } catch {
      return refuse("gone", `${url} did not answer as ${this.host.name}'s API does.`);
    }
  }

  async *#rawPages(path: string, key?: string): AsyncGenerator<unknown[]> {
    const { name, api } = this.host;
    const pageSize = name === "GitHub" ? "per_page=100" : "limit=100";
    const first = this.#urlOf(path) + (path.includes("?") ? "&" : "?") + pageSize;
    let url: string | undefined = first;
    for (let page = 1, listed = 0; url; page++) {
      const { body, headers } = await this.#read(url);
      // Gitea writes an empty list as null.
      const items = (key ? Object(body)[key] : body) ?? (name === "GitHub" ? undefined : []);
      if (!Array.isArray(items)) refuse("conflict", `${name}'s answer for ${path} is not a list.`);
      yield items;
      listed += items.length;
      url = /<([^>]+)>;\s*rel="next"/.exec(headers.get("link") ?? "")?.[1];
      if (name !== "GitHub") {
        // Its links name the address that it was set up with, and some lists have only a count.
        const hasMore = items.length > 0 && (url || listed < Number(headers.get("x-total-count")));
        url = hasMore ? `${first}&page=${page + 1}` : undefined;
      }
      // The token goes with every request.
      if (url && !url.startsWith(`${api}/`)) refuse("conflict", `The next page of ${path} is on another host.`);
    }
  }

  #refusal(url: string, status: number, message: string): Refusal {
    const { name, token } = this.host;
    const variable = tokenVariableOf(name);
    const what = `${url.split("?")[0]}: ${message}.`;
    if (status === 401)
      return new Refusal("unauthenticated", `${name} does not accept the token in ${variable}: ${message}.`);
    const advice = token ? "Check the name, and what the token may read." : `Set ${variable} to a token for it.`;
    if (status === 404 || status === 410) return new Refusal("not_found", `${what} ${advice}`);
    if (status === 403) return new Refusal("forbidden", `${what} ${advice}`);
    const isLaterPage = /[?&](page=(?!1\b)|after=)/.test(url);
    if (status === 422 && isLaterPage) return new ListLimit("conflict", `${name} lists no more of ${what}`);
    return new Refusal("gone", `${name} failed at ${what}`);
  }

  #check<Shape extends v.GenericSchema>(path: string, shape: Shape, value: unknown): v.InferOutput<Shape> {
    const result = v.safeParse(shape, value, { abortEarly: true });
    if (result.success) return result.output;
    const which = nameOfRecord(Object(value));
    try {
      return validate(shape, value);
    } catch (error) {
      return refuse("conflict", `${which} in ${this.base}${path.split("?")[0]} cannot be read: ${messageOf(error)}.`);
    }
  }
}

type Sending = {
  accept?: string;
  isAnonymous?: boolean;
  redirect?: "manual";
  method?: "POST";
  body?: Blob;
  read?: (response: Response) => Promise<void>;
};

function nameOfRecord({ number, id }: { number?: unknown; id?: unknown }): string {
  if (number) return `#${number}`;
  return id ? `The record ${id}` : "A record";
}

export function unlessMissing(error: unknown): undefined {
  if (!(error instanceof Refusal && error.code === "not_found")) throw error;
}

export function isDenial(error: unknown): boolean {
  return error instanceof Refusal && ["forbidden", "not_found", "unauthenticated"].includes(error.code);
}

export function unlessDenied(error: unknown): undefined {
  if (!isDenial(error)) throw error;
}

/** In the order that GitHub's documentation gives. Undefined if the answer is not about a rate limit. */
function rateLimitWait({ status, headers }: Response, message: string, earlier: number): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const seconds = Number(headers.get("retry-after"));
  if (seconds > 0) return seconds * SECOND;
  if (headers.get("x-ratelimit-remaining") === "0") {
    // By GitHub's clock, which this machine's may not agree with.
    const now = Date.parse(headers.get("date") ?? "") || Date.now();
    return Math.max(Number(headers.get("x-ratelimit-reset")) * SECOND - now, 0) + SECOND;
  }
  return status === 429 || /rate limit/i.test(message) ? 2 ** earlier * MINUTE : undefined;
}

// GitHub's REST API: its pages, its rate limits and its bad moments.
import type * as v from "valibot";
import { messageOf, Refusal, refuse } from "../../../common/refusal.ts";
import { duration, MINUTE, SECOND } from "../../../common/time.ts";
import { validate } from "../../../common/validate.ts";

const MOST_FAILURES = 4;
const MOST_RATE_LIMITS = 8;

/** Where a repository is. `api` is the root of its host's API. */
export type Address = { api: string; fullName: string };

export function parseAddress(source: string): Address | undefined {
  const url = source.replace(/^(?:ssh:\/\/)?git@([^:/]+)[:/]/, "https://$1/").replace(/^github\.com\//, "https://$&");
  const [, origin = "https://github.com", fullName] =
    /^(?:(https?:\/\/[^/@]+)\/)?([\w-]+\/(?!\.+$)[\w.-]+?)(?:\.git)?\/?$/i.exec(url) ?? [];
  const isPublicHost = /\/\/(www\.)?github\.com$/i.test(origin);
  return fullName ? { api: isPublicHost ? "https://api.github.com" : `${origin}/api/v3`, fullName } : undefined;
}

/** GitHub refuses to go any further down a list. */
export class ListLimit extends Refusal {}

/** Paths are relative to one repository's. */
export class GitHub {
  readonly #root: string;

  constructor(
    readonly address: Address,
    readonly token: string | undefined,
    private readonly say: (line: string) => void,
  ) {
    this.#root = `${address.api}/repos/${address.fullName}`;
  }

  async get<Shape extends v.GenericSchema>(path: string, shape: Shape): Promise<v.InferOutput<Shape>> {
    return this.#check(path, shape, await this.#json(await this.#send(this.#root + path)));
  }

  /** `key` is the field that holds the items, where a page is not itself a list. */
  async *pages<Shape extends v.GenericSchema>(
    path: string,
    shape: Shape,
    key?: string,
  ): AsyncGenerator<v.InferOutput<Shape>[]> {
    let url: string | undefined = `${this.#root}${path}${path.includes("?") ? "&" : "?"}per_page=100`;
    while (url) {
      const response = await this.#send(url);
      const page = await this.#json(response);
      const items = key ? Object(page)[key] : page;
      if (!Array.isArray(items)) refuse("conflict", `GitHub's answer for ${path} is not a list.`);
      yield items.map((item) => this.#check(path, shape, item));
      url = /<([^>]+)>;\s*rel="next"/.exec(response.headers.get("link") ?? "")?.[1];
      // The token goes with every request.
      if (url && !url.startsWith(`${this.address.api}/`)) {
        refuse("conflict", `The next page of ${path} is on another host.`);
      }
    }
  }

  async all<Shape extends v.GenericSchema>(path: string, shape: Shape, key?: string): Promise<v.InferOutput<Shape>[]> {
    return (await Array.fromAsync(this.pages(path, shape, key))).flat() as v.InferOutput<Shape>[];
  }

  download(path: string): Promise<Response> {
    return this.#send(this.#root + path, "application/octet-stream");
  }

  async #send(url: string, accept = "application/vnd.github+json"): Promise<Response> {
    const headers = {
      accept,
      "user-agent": "reviewos",
      ...(this.token ? { authorization: `Bearer ${this.token}` } : {}),
    };
    let failures = 0;
    let limits = 0;
    for (;;) {
      const response = await fetch(url, { headers }).catch((error) =>
        Response.json({ message: messageOf(error) }, { status: 503 }),
      );
      if (response.ok) return response;
      const { message = response.statusText } = Object(await response.json().catch(() => undefined));
      const wait = rateLimitWait(response, message, limits);
      if (wait === undefined) {
        if (response.status < 500 || ++failures >= MOST_FAILURES) throw this.#refusal(url, response.status, message);
        await Bun.sleep(failures ** 2 * 0.5 * SECOND);
      } else {
        if (++limits > MOST_RATE_LIMITS) throw this.#refusal(url, 429, message);
        const advice = this.token ? "" : " With GITHUB_TOKEN set, the limit is far higher.";
        this.say(`GitHub's rate limit has been reached. Waiting ${duration(wait)}.${advice}`);
        await Bun.sleep(wait);
      }
    }
  }

  #refusal(url: string, status: number, message: string): Refusal {
    const what = `${url.split("?")[0]}: ${message}.`;
    if (status === 401) {
      return new Refusal("unauthenticated", `GitHub does not accept the token in GITHUB_TOKEN: ${message}.`);
    }
    const advice = this.token ? "Check the name, and what the token may read." : "Set GITHUB_TOKEN to a token for it.";
    if (status === 404) return new Refusal("not_found", `${what} ${advice}`);
    if (status === 403) return new Refusal("forbidden", `${what} ${advice}`);
    const isLaterPage = /[?&](page=(?!1\b)|after=)/.test(url);
    if (status === 422 && isLaterPage) return new ListLimit("conflict", `GitHub lists no more of ${what}`);
    return new Refusal("gone", `GitHub failed at ${what} Run this again to carry on from there.`);
  }

  #json(response: Response): Promise<unknown> {
    return response.json().catch(() => refuse("gone", `${response.url} did not answer as GitHub's API does.`));
  }

  #check<Shape extends v.GenericSchema>(path: string, shape: Shape, value: unknown): v.InferOutput<Shape> {
    try {
      return validate(shape, value);
    } catch (error) {
      return refuse(
        "conflict",
        `GitHub's answer for ${this.address.fullName}${path} is not as expected: ${messageOf(error)}`,
      );
    }
  }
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

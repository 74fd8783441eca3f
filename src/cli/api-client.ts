// The public API, as the client commands use it.
import { type Command, Option } from "commander";
import { REFUSAL_STATUS, type RefusalCode, refuse } from "../common/refusal.ts";
import { SECOND } from "../common/time.ts";
import { quote } from "../common/words.ts";
import { type Connection, findWhereabouts } from "./client/current-repository.ts";

export type { Connection };

type Failure = { error?: { code?: RefusalCode; message?: string } };

const MOST_WAITS = 5;

export function addServerOptions(command: Command): Command {
  return command
    .addOption(new Option("--url <url>", "the server (default: from the git remote or the login)").env("REVIEWOS_URL"))
    .addOption(new Option("--token <token>", "a token (default: the login's)").env("REVIEWOS_TOKEN"));
}

export function addConnectionOptions(command: Command): Command {
  return addServerOptions(command).addOption(
    new Option("-R, --repo <owner/name>", "the repository (default: from the git remote)").env("REVIEWOS_REPOSITORY"),
  );
}

export class ApiClient {
  /** `common` is sent with every request. */
  constructor(
    readonly url: string,
    private readonly token: string | undefined,
    private readonly common: object = {},
  ) {}

  static async connect(options: Connection): Promise<ApiClient> {
    const { url, token } = await findWhereabouts(options);
    return new ApiClient(url, token);
  }

  /** What makes another reviewos process use the same server and token. */
  get environment(): Record<string, string | undefined> {
    return { REVIEWOS_URL: this.url, REVIEWOS_TOKEN: this.token };
  }

  /** The same server and token, for one of its repositories. */
  repository(fullName: string): RepositoryClient {
    const [owner, repo, ...more] = fullName.split("/");
    if (!owner || !repo || more.length > 0) refuse("invalid", `${quote(fullName)} is not written as owner/name.`);
    return new RepositoryClient(this.url, this.token, owner, repo);
  }

  async get<Output>(path: string, fields: object = {}): Promise<Output> {
    return this.#read(await this.send("GET", path, fields));
  }

  async post<Output>(path: string, fields: object): Promise<Output> {
    return this.#read(await this.send("POST", path, fields));
  }

  /** For an operation that takes a file, whose other fields go in the query. */
  async upload<Output>(path: string, fields: object, body: Blob): Promise<Output> {
    const init = { method: "POST", body };
    return this.#read(await this.#fetch(this.#withQuery(path, fields), init, "application/octet-stream"));
  }

  /** Up to `most` items of a list, however many pages that takes. `key` is the field that holds them. */
  async list<Item>(path: string, key: string, fields: object = {}, most = Infinity): Promise<Item[]> {
    const items: Item[] = [];
    let cursor: unknown;
    do {
      const limit = Math.min(most - items.length, 100);
      const page = await this.get<Record<string, unknown>>(path, { ...fields, cursor, limit });
      items.push(...(page[key] as Item[]));
      cursor = page.next;
    } while (cursor && items.length < most);
    return items.slice(0, most);
  }

  /** The answer unread, for one that is not JSON. A refusal is thrown. */
  send(method: "GET" | "POST", path: string, fields: object): Promise<Response> {
    if (method === "GET") return this.#fetch(this.#withQuery(path, fields), {});
    return this.#fetch(path, { method, body: JSON.stringify({ ...this.common, ...fields }) });
  }

  #withQuery(path: string, fields: object): string {
    const url = new URL(this.url + path);
    for (const [name, value] of Object.entries({ ...this.common, ...fields })) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    return url.pathname + url.search;
  }

  async #fetch(path: string, init: RequestInit, type = "application/json"): Promise<Response> {
    if (/[^!-~]/.test(this.token ?? "")) refuse("invalid", "The token has a space or a line break in it.");
    const headers = { "content-type": type, ...(this.token ? { authorization: `Bearer ${this.token}` } : {}) };
    for (let waits = 0; ; waits++) {
      // Following a redirect would turn a POST into a GET, and drop the token.
      const response = await fetch(this.url + path, { ...init, headers, redirect: "manual" }).catch((error) => {
        return refuse("gone", this.#whyUnreachable(error));
      });
      if (response.ok) return response;
      const seconds = response.status === 429 && waits < MOST_WAITS ? Number(response.headers.get("retry-after")) : 0;
      if (!seconds) return this.#refuse(response);
      await Bun.sleep(seconds * SECOND);
    }
  }

  #whyUnreachable({ code = "" }: { code?: string }): string {
    if (!/CERT|SIGNATURE/.test(code)) {
      return `Cannot reach ${this.url}. Is the server running, and is that its address?`;
    }
    return `The certificate of ${this.url} is not trusted (${code}). Name its authority in NODE_EXTRA_CA_CERTS.`;
  }

  #read<Output>(response: Response): Promise<Output> {
    return response.json().catch(() => this.#refuseAsForeign(response)) as Promise<Output>;
  }

  async #refuse(response: Response): Promise<never> {
    const body = (await response.json().catch(() => null)) as Failure | null;
    const { code = "conflict", message } = body?.error ?? {};
    if (!message) return this.#refuseAsForeign(response);
    const login = `reviewos login ${this.url}`;
    const isTokenAtFault = code === "unauthenticated" || message.startsWith("The token lacks the scope");
    if (isTokenAtFault && this.token) refuse(code, `${message} To use another, run: ${login}`);
    const mayNeedToken = !this.token && (code === "unauthenticated" || code === "not_found");
    const hint = mayNeedToken ? ` No token was sent: run ${login}, or set REVIEWOS_URL and REVIEWOS_TOKEN.` : "";
    return refuse(code in REFUSAL_STATUS ? code : "conflict", message + hint);
  }

  #refuseAsForeign({ status, headers }: Response): never {
    const target = URL.parse(headers.get("location") ?? "")?.origin;
    if (target) refuse("gone", `${this.url} redirects to ${target}. If that is the server, use that address.`);
    if (status >= 502) refuse("gone", `Cannot reach ${this.url}: its proxy answered ${status}. Is the server running?`);
    return refuse("gone", `${this.url} answered ${status}, and not as reviewos does. Check the address.`);
  }
}

export class RepositoryClient extends ApiClient {
  readonly fullName: string;

  constructor(url: string, token: string | undefined, owner: string, repo: string) {
    super(url, token, { owner, repo });
    this.fullName = `${owner}/${repo}`;
  }

  static override async connect(options: Connection): Promise<RepositoryClient> {
    const { url, token, repository } = await findWhereabouts(options);
    if (!repository) {
      refuse("invalid", `Say which repository: pass --repo owner/name, or run this in a clone from ${url}.`);
    }
    return new ApiClient(url, token).repository(repository);
  }
}

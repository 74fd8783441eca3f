// The public API, as the client commands use it.
import { type Command, Option } from "commander";
import { REFUSAL_STATUS, type RefusalCode, refuse } from "../common/refusal.ts";
import { tryGit } from "../git/spawn.ts";

export type Connection = { url?: string; token?: string; repo?: string };

export function addConnectionOptions(command: Command): Command {
  return command
    .addOption(new Option("--url <url>", "the server (default: from the git remote)").env("REVIEWOS_URL"))
    .addOption(new Option("--token <token>", "a token").env("REVIEWOS_TOKEN"))
    .addOption(
      new Option("-R, --repo <owner/name>", "the repository (default: from the git remote)").env("REVIEWOS_REPOSITORY"),
    );
}

export class ApiClient {
  /** `common` is sent with every request. */
  constructor(
    private readonly url: string,
    private readonly token: string | undefined,
    private readonly common: object = {},
  ) {}

  async get<Output>(path: string, fields: object = {}): Promise<Output> {
    const given = Object.entries({ ...this.common, ...fields }).filter(([, value]) => value !== undefined);
    return this.#send(
      `${path}?${new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]))}`,
      {},
    );
  }

  post<Output>(path: string, fields: object): Promise<Output> {
    return this.#send(path, { method: "POST", body: JSON.stringify({ ...this.common, ...fields }) });
  }

  async #send<Output>(path: string, init: RequestInit): Promise<Output> {
    const headers = {
      "content-type": "application/json",
      ...(this.token ? { authorization: `Bearer ${this.token}` } : {}),
    };
    const response = await fetch(this.url + path, { ...init, headers }).catch(() => {
      return refuse("gone", `Cannot reach ${this.url}. Is the server running, and is that its address?`);
    });
    const body = (await response.json().catch(() => undefined)) as
      | { error?: { code: RefusalCode; message: string } }
      | undefined;
    if (response.ok && body) return body as Output;
    if (!body?.error?.message)
      refuse("gone", `${this.url} answered ${response.status}, and not as reviewos does. Check the address.`);
    const hint = this.token ? "" : " No token was sent: set REVIEWOS_URL and REVIEWOS_TOKEN.";
    return refuse(body.error.code in REFUSAL_STATUS ? body.error.code : "conflict", body.error.message + hint);
  }
}

export class RepositoryClient extends ApiClient {
  /** What the options leave out comes from the checkout's remote. */
  static async connect(options: Connection): Promise<RepositoryClient> {
    if (options.url && !URL.canParse(options.url)) refuse("invalid", `${options.url} is not a URL.`);
    const given = options.url ? new URL(options.url).origin : undefined;
    const remote = await findRemote(given);
    const url = given ?? remote?.origin ?? refuse("invalid", "Say which server: set REVIEWOS_URL, or pass --url.");
    const [owner, repo] = (options.repo ?? remote?.pathname.slice(1).replace(/\.git$/, "") ?? "").split("/");
    if (!owner || !repo)
      refuse("invalid", "Say which repository: pass --repo owner/name, or run this in its checkout.");
    // A token from the environment is for the server that was named, never for whatever host a remote points at.
    const token = given ? options.token || remote?.password : remote?.password;
    return new RepositoryClient(url, token || undefined, { owner, repo });
  }
}

/** The remote on the given server. With no server given: the one named reviewos, or else origin. */
async function findRemote(server: string | undefined): Promise<URL | undefined> {
  const { stdout } = await tryGit(".", ["config", "--get-regexp", "^remote\\..*\\.url$"]);
  const remotes = [...stdout.toString().matchAll(/^remote\.(.+)\.url (https?:\S+)$/gm)].flatMap(
    ([, name, url = ""]) => {
      return URL.canParse(url) ? [{ name, url: new URL(url) }] : [];
    },
  );
  if (server) return remotes.find(({ url }) => url.origin === server)?.url;
  return (remotes.find(({ name }) => name === "reviewos") ?? remotes.find(({ name }) => name === "origin"))?.url;
}

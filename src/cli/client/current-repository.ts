// Which server, token and repository a command means.
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { tryGit } from "../../git/spawn.ts";
import { readLogins } from "./logins.ts";

export type Connection = { url?: string; token?: string; repo?: string };

/** `repository` is `owner/name`. */
export type CurrentRepository = { url: string; token?: string; repository?: string };

type Remote = { name: string; url: URL };

export function serverOf(address: string): string {
  const full = address.includes("://") ? address : `https://${address}`;
  if (/^https?:/i.test(full) && URL.canParse(full)) return new URL(full).origin;
  return refuse("invalid", `${quote(address)} is not a server's address. Write it like https://ci.example.com.`);
}

export async function findWhereabouts(options: Connection): Promise<CurrentRepository> {
  const logins = readLogins();
  const remotes = await listRemotes();
  const named = options.url ? serverOf(options.url) : undefined;
  const known = logins.map((login) => login.url);
  const url = named ?? guessServer(remotes, known);
  if (!url) refuse("invalid", "Say which server: run reviewos login, or set REVIEWOS_URL and REVIEWOS_TOKEN.");
  const remote = remotes.find((each) => isOn(each, url));
  const login = logins.find((each) => each.url === url);
  // A token from the environment is for a server that the user named, never for whatever host a remote points at.
  const given = named || logins[0]?.url === url ? options.token : undefined;
  // Whoever typed one means to act as its user, and not as whoever else has a token for that host.
  if (options.token && !given && options.token !== process.env.REVIEWOS_TOKEN) {
    refuse("invalid", `--token is sent only to a server that you name. If it is for this one, add --url ${url}`);
  }
  return {
    url,
    token: given || login?.token || remote?.url.password || undefined,
    repository: options.repo ?? remote?.url.pathname.replace(/^\/|(\.git)?\/?$/g, ""),
  };
}

function guessServer(remotes: Remote[], known: string[]): string | undefined {
  const isSelfEvident = ({ name, url }: Remote): boolean => name === "reviewos" || url.password.startsWith("rv");
  for (const remote of remotes) {
    const server = known.find((each) => isOn(remote, each));
    if (server) return server;
    if (isHttp(remote) && isSelfEvident(remote)) return remote.url.origin;
  }
  return known[0] ?? remotes.find((remote) => remote.name === "origin" && isHttp(remote))?.url.origin;
}

function isHttp({ url }: Remote): boolean {
  return url.protocol.startsWith("http");
}

/** SSH has a port of its own, so only the host can be compared. */
function isOn(remote: Remote, server: string): boolean {
  return isHttp(remote) ? remote.url.origin === server : remote.url.hostname === new URL(server).hostname;
}

/** The one named reviewos first, then origin. */
async function listRemotes(): Promise<Remote[]> {
  const { stdout } = await tryGit(".", ["config", "--get-regexp", "^remote\\..*\\.url$"]);
  const remotes = [...stdout.toString().matchAll(/^remote\.(.+)\.url (\S+)$/gm)].flatMap(([, name = "", text = ""]) => {
    const url = URL.parse(text.includes("://") ? text : `ssh://${text.replace(":", "/")}`);
    return url?.hostname && /^(https?|ssh):$/.test(url.protocol) ? { name, url } : [];
  });
  const rank = ({ name }: Remote): number => ["origin", "reviewos"].indexOf(name);
  return remotes.sort((a, b) => rank(b) - rank(a));
}

// Talking to the host that an action comes from, on behalf of a bare repository of ours.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { refuse } from "../common/refusal.ts";
import { MINUTE, SECOND } from "../common/time.ts";
import { firstLine, quote } from "../common/words.ts";
import { BRANCHES, isRefName, isSha, resolveCommit, TAGS } from "../git/refs.ts";
import { git, tryGit } from "../git/spawn.ts";

const LISTING_TIMEOUT = 15 * SECOND;
const FETCH_TIMEOUT = 10 * MINUTE;

/** Commits that were asked for by id, which no branch or tag need lead to. */
const PINNED = "refs/pinned/";

/** Git's own words for why the host could not be reached, or could not give what was asked. */
export class UpstreamError extends Error {}

export class UpstreamSilence extends UpstreamError {}

/** The host answered, and has no such repository. */
export class UpstreamMissing extends UpstreamError {}

// GitHub answers a stranger's request for a repository that does not exist by asking for a password.
const MISSING = /repository.* not found|does not appear to be a git repository|could not read Username/i;

/** `config` is git's, for a credential. */
export type Upstream = { directory: string; url: string; signal?: AbortSignal; config?: Record<string, string> };

export type Hosts = { actions_host?: string; actions_origin: Record<string, string> };

/** Where the host's repositories are, if an operator has named the host at all. */
export function originOf({ actions_host, actions_origin }: Hosts, host: string): string | undefined {
  const named = Object.entries(actions_origin).find(([name]) => name.toLowerCase() === host)?.[1];
  return named?.replace(/\/$/, "") ?? (host === actions_host?.toLowerCase() ? `https://${host}` : undefined);
}

/** The full names that a `uses:` ref can mean. As on GitHub, a tag wins over a branch. */
function meaningsOf(ref: string): string[] {
  if (!isRefName(ref)) refuse("invalid", `${quote(ref)} is not a valid tag, branch or commit.`);
  return isSha(ref) || ref === "HEAD" || ref.startsWith("refs/") ? [ref] : [TAGS + ref, BRANCHES + ref];
}

export function noSuchRef(repository: string, ref: string): string {
  if (isSha(ref)) return `${repository} has no commit ${ref}.`;
  const hint = /^[0-9a-f]{7,39}$/.test(ref) ? " A commit needs all 40 characters." : "";
  return `${repository} has no tag or branch ${ref}.${hint}`;
}

/** The commit that the ref means, going only by what has been fetched. */
export async function commitHeld(directory: string, ref: string): Promise<string | undefined> {
  for (const name of existsSync(directory) ? meaningsOf(ref) : []) {
    const sha = await resolveCommit(directory, name);
    if (sha) return sha;
  }
  return undefined;
}

export type UpstreamRef = { name: string; sha: string };

/** What the ref means upstream now, or nothing if the upstream answers and has no such ref. */
export async function askUpstream(upstream: Upstream, ref: string): Promise<UpstreamRef | undefined> {
  const names = meaningsOf(ref);
  const patterns = names.flatMap((name) => [name, `${name}^{}`]);
  const listing = await run(upstream, ["ls-remote"], patterns, LISTING_TIMEOUT);
  const shas = new Map(listing.split("\n").map((line) => line.split("\t").reverse() as [string, string]));
  const name = names.find((candidate) => shas.has(candidate));
  const sha = shas.get(`${name}^{}`) ?? shas.get(name ?? "");
  return name && sha ? { name, sha } : undefined;
}

/** Every branch and tag with its history. Those that are gone upstream go here too. */
export async function fetchEverything(upstream: Upstream): Promise<void> {
  const listing = await run(upstream, ["ls-remote", "--symref"], ["HEAD"], LISTING_TIMEOUT);
  const deepening = existsSync(join(upstream.directory, "shallow")) ? ["--unshallow"] : [];
  await fetchRefs(upstream, ["--prune", ...deepening], [`+${BRANCHES}*:${BRANCHES}*`, `+${TAGS}*:${TAGS}*`]);
  const [, head] = /^ref: (refs\/heads\/\S+)\tHEAD$/m.exec(listing) ?? [];
  if (head) await git(upstream.directory, ["symbolic-ref", "HEAD", head]);
}

/** One ref, or one commit by its id, without its history. */
export function fetchAlone(upstream: Upstream, { name, sha }: UpstreamRef): Promise<void> {
  return fetchRefs(upstream, ["--depth=1"], [`+${name}:${name.startsWith("refs/") ? name : PINNED + sha}`]);
}

export async function fetchRefs(upstream: Upstream, options: string[], refspecs: string[]): Promise<void> {
  // Nothing is ever collected, because a re-run needs the commit that a tag used to mean.
  const command = ["fetch", "--quiet", "--no-tags", "--no-auto-gc", "--update-shallow", ...options];
  await run(upstream, command, refspecs, FETCH_TIMEOUT);
}

async function run(upstream: Upstream, command: string[], refs: string[], timeout: number): Promise<string> {
  const { directory, url, signal, config } = upstream;
  const patience = AbortSignal.timeout(timeout);
  const { status, stdout, stderr } = await tryGit(directory, [...command, "--end-of-options", url, ...refs], {
    signal: signal ? AbortSignal.any([signal, patience]) : patience,
    // A pack is kept whole or not at all, so a commit that is here has all its files.
    config: { ...config, "fetch.unpackLimit": "1" },
  });
  if (status === 0) return stdout.toString();
  if (patience.aborted) throw new UpstreamSilence("the host did not answer in time");
  const reason = firstLine(stderr).replace(/^fatal: /, "");
  const Failure = MISSING.test(stderr) ? UpstreamMissing : UpstreamError;
  // An origin's address may hold a password.
  throw new Failure(reason.replace(/\/\/[^/\s]*@/, "//"));
}

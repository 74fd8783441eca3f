// Where remote actions come from. The server fetches them, so that runners need no route to the actions host.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Lanes } from "../common/lanes.ts";
import { refuse } from "../common/refusal.ts";
import { MINUTE } from "../common/time.ts";
import { firstLine, quote } from "../common/words.ts";
import { initBare, isRefName, isSha, resolveCommit } from "../git/refs.ts";
import { spawnGit, tryGit } from "../git/spawn.ts";
import type { ActionRequest } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";

type Source = { name: string; url: string; mirror: string };

const FETCH_TIMEOUT = 5 * MINUTE;

const fetching = new Lanes();

function sourceOf(app: App, request: ActionRequest): Source {
  const { actions_host: defaultHost, actions_origin: origins } = app.settings;
  const host = request.host ?? defaultHost;
  if (!host) {
    const fix = "Start the server with --actions-host github.com, or set actions_host in reviewos.toml.";
    refuse("forbidden", `${request.repository} is a remote action, and this server has no actions host. ${fix}`);
  }
  const origin = Object.hasOwn(origins, host) ? origins[host] : undefined;
  if (host !== defaultHost && !origin) {
    refuse(
      "forbidden",
      `Actions may not come from ${host}. An operator can allow it with --actions-origin ${host}=URL.`,
    );
  }
  const name = `${host}/${request.repository}`.toLowerCase();
  const base = (origin ?? `https://${host}`).replace(/\/$/, "");
  return { name, url: `${base}/${request.repository}`, mirror: join(app.folder, "actions", `${name}.git`) };
}

/** The commit that the action's ref means for this run. The first answer stands for every later job and attempt. */
export function resolveAction(app: App, runId: number, request: ActionRequest): Promise<string> {
  const source = sourceOf(app, request);
  const key = { runId, repository: source.name, ref: request.ref };
  return fetching.run(source.mirror, async () => {
    const sql = "SELECT sha FROM run_actions WHERE runId = $runId AND repository = $repository AND ref = $ref";
    const [recorded] = app.db.column<string>(sql, key);
    const sha = await fetchCommit(source, recorded ?? request.ref);
    if (!recorded) app.db.insert("run_actions", { ...key, sha });
    return sha;
  });
}

async function fetchCommit({ name, url, mirror }: Source, ref: string): Promise<string> {
  if (!isRefName(ref)) refuse("invalid", `${quote(ref)} is not a valid tag, branch or commit.`);
  if (!existsSync(mirror)) await initBare(mirror);
  const known = isSha(ref) ? await resolveCommit(mirror, ref) : undefined;
  if (known) return known;

  const args = ["fetch", "--quiet", "--depth=1", "--no-tags", "--no-auto-gc", "--end-of-options", url, ref];
  const { status, stderr } = await tryGit(mirror, args, { signal: AbortSignal.timeout(FETCH_TIMEOUT) });
  const sha = status === 0 ? await resolveCommit(mirror, "FETCH_HEAD") : undefined;
  return sha ?? refuse("not_found", `Could not fetch ${name}@${ref}: ${firstLine(stderr) || "the fetch timed out"}`);
}

/** The action's files as a tar. */
export async function archiveAction(app: App, runId: number, request: ActionRequest): Promise<ReadableStream> {
  const sha = await resolveAction(app, runId, request);
  return spawnGit(sourceOf(app, request).mirror, ["archive", "--format=tar", sha]).stdout;
}

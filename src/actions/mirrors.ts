// The instance's own copy of each action's repository. Runners fetch only from these.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { KeyedMutex } from "../common/keyed-mutex.ts";
import { refuse } from "../common/refusal.ts";
import { MINUTE } from "../common/time.ts";
import { initBare, isSha } from "../git/refs.ts";
import type { ActionRequest } from "../protocol/messages.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { noteExactTags } from "./exact-tags.ts";
import * as upstreams from "./upstream.ts";

/** `url` is absent for one that was imported from a host that this instance does not fetch from. */
export type Mirror = { host: string; repository: string; name: string; directory: string; url?: string };

export type MirrorRecord = {
  host: string;
  repository: string;
  usedAt: number;
  refreshedAt: number | null;
  fault: string | null;
};

/** `warning` says why the answer may be out of date. */
export type Resolution = { sha: string; warning?: string };

// Behind a firewall that drops packets, every action of every job would otherwise wait out the timeout.
const REST_AFTER_SILENCE = 5 * MINUTE;

const writing = new KeyedMutex();
const silentUntil = new Map<string, number>();

export function mirrorAt(app: App, anyCaseHost: string, anyCaseRepository: string): Mirror {
  const host = anyCaseHost.toLowerCase();
  const repository = anyCaseRepository.toLowerCase();
  const name = `${host}/${repository}`;
  const origin = upstreams.originOf(app.settings, host);
  const directory = join(app.folder, "actions", `${name}.git`);
  return { host, repository, name, directory, url: origin && `${origin}/${anyCaseRepository}` };
}

/** Where outside the instance `owner/name` is, if anywhere. */
export function defaultHostOf(app: App, repository: string): string | undefined {
  const sql = "SELECT host FROM action_mirrors WHERE repository = lower($repository) AND isImportedDefault";
  return app.settings.actions_host ?? app.db.column<string>(sql, { repository })[0];
}

export function mirrorFor(app: App, { host: written, repository }: Omit<ActionRequest, "ref">): Mirror {
  const host = written ?? defaultHostOf(app, repository);
  if (!host) {
    const fix = `Start the server with --actions-host github.com, or bring it in with "reviewos actions import".`;
    refuse("forbidden", `${repository} is a remote action, and this server has no actions host. ${fix}`);
  }
  const mirror = mirrorAt(app, host, repository);
  if (mirror.url || isMirrored(app.db, mirror)) return mirror;
  const fix = `An operator can allow it with --actions-origin ${host}=URL.`;
  return refuse("forbidden", `Actions may not come from ${host}. ${fix}`);
}

export function isMirrored(db: Db, mirror: Mirror): boolean {
  return db.get("SELECT 1 FROM action_mirrors WHERE host = $host AND repository = $repository", mirror) !== undefined;
}

/** Only if the host says so. One that cannot be reached may well have the repository. */
export async function isMissingUpstream(app: App, mirror: Mirror): Promise<boolean> {
  const { url } = mirror;
  try {
    if (url) await reach(app, mirror, () => upstreams.askUpstream({ directory: app.folder, url }, "HEAD"));
    return false;
  } catch (error) {
    if (!(error instanceof upstreams.UpstreamError)) throw error;
    return error instanceof upstreams.UpstreamMissing;
  }
}

export function listMirrors(db: Db): MirrorRecord[] {
  return db.all("SELECT host, repository, usedAt, refreshedAt, fault FROM action_mirrors ORDER BY repository, host");
}

export function recordUse(app: App, mirror: Mirror): void {
  app.db.run(
    `INSERT INTO action_mirrors (host, repository, usedAt) VALUES ($host, $repository, $now)
     ON CONFLICT DO UPDATE SET usedAt = $now`,
    { ...mirror, now: app.now() },
  );
}

/** Runs a task that changes the mirror's repository, which exists by then. */
export function changeMirror<Result>(app: App, mirror: Mirror, task: () => Promise<Result>): Promise<Result> {
  const { directory } = mirror;
  return writing.run(directory, async () => {
    if (!existsSync(join(directory, "objects"))) await initBare(directory);
    // Before too, for tags that were fetched by an earlier release or just before a crash.
    await noteExactTags(app, mirror);
    return task().finally(() => noteExactTags(app, mirror));
  });
}

/** Brings the mirror up to date, or records why it could not. */
export function refreshMirror(app: App, mirror: Mirror, signal?: AbortSignal): Promise<void> {
  return changeMirror(app, mirror, () => refresh(app, mirror, signal));
}

async function refresh(app: App, mirror: Mirror, signal?: AbortSignal): Promise<void> {
  const { host, repository, directory, url } = mirror;
  if (!url) return;
  try {
    await reach(app, mirror, () => upstreams.fetchEverything({ directory, url, signal }));
    if (!isMirrored(app.db, mirror)) recordUse(app, mirror);
    app.db.update("action_mirrors", { host, repository }, { refreshedAt: app.now(), fault: null });
  } catch (error) {
    if (!(error instanceof upstreams.UpstreamError)) throw error;
    app.db.update("action_mirrors", { host, repository }, { fault: error.message });
  }
}

/** The commit that the ref means upstream, which the mirror then holds. With no upstream, what it last meant. */
export async function resolveInMirror(app: App, mirror: Mirror, ref: string): Promise<Resolution> {
  const { name, directory, url } = mirror;
  const held = await upstreams.commitHeld(directory, ref);
  if (held && (!url || isSha(ref))) return { sha: held };
  if (!url) {
    refuse("not_found", `${name}@${ref} has not been imported. Add it with "reviewos actions export" and "import".`);
  }
  try {
    return { sha: await fetchCurrent(app, mirror, url, ref, held) };
  } catch (error) {
    if (!(error instanceof upstreams.UpstreamError)) throw error;
    if (held) return { sha: held, warning: `${mirror.host} could not be reached, so this is the instance's copy` };
    return refuse("not_found", `Could not fetch ${name}@${ref}: ${error.message}`);
  }
}

async function fetchCurrent(app: App, mirror: Mirror, url: string, ref: string, held?: string): Promise<string> {
  const { directory } = mirror;
  // Asked from the data folder, so that a name that exists nowhere leaves no mirror behind.
  const ask = (name: string) => reach(app, mirror, () => upstreams.askUpstream({ directory: app.folder, url }, name));
  const current = await ask(ref);
  const wanted = isSha(ref) ? { name: ref, sha: ref } : current;
  if (!wanted) refuse("not_found", upstreams.noSuchRef(mirror.name, ref));
  if (wanted.sha === held) return held;

  return changeMirror(app, mirror, async () => {
    const isHeld = async (): Promise<boolean> => {
      const sha = await upstreams.commitHeld(directory, wanted.name);
      return sha !== undefined && (isSha(ref) || sha === wanted.sha);
    };
    if (!(await isHeld())) await refresh(app, mirror);
    // A commit that no branch leads to, or an upstream that cannot give its whole history.
    if (!(await isHeld())) await upstreams.fetchAlone({ directory, url }, wanted);
    const sha = await upstreams.commitHeld(directory, wanted.name === "HEAD" ? wanted.sha : wanted.name);
    return sha ?? refuse("not_found", `${mirror.name}@${ref} is not a commit.`);
  });
}

async function reach<Result>(app: App, { host }: Mirror, request: () => Promise<Result>): Promise<Result> {
  const rest = (silentUntil.get(host) ?? 0) - app.now();
  // A longer one was set by a clock that has since gone back.
  if (rest > 0 && rest <= REST_AFTER_SILENCE) throw new upstreams.UpstreamError(`${host} has not been answering`);
  try {
    return await request();
  } catch (error) {
    if (error instanceof upstreams.UpstreamSilence) silentUntil.set(host, app.now() + REST_AFTER_SILENCE);
    throw error;
  }
}

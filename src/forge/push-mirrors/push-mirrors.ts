// A copy of a repository on another host, to which every branch and tag is pushed as it moves.
import { chunksOf } from "../../common/chunks.ts";
import { KeyedMutex } from "../../common/keyed-mutex.ts";
import { messageOf, refuse } from "../../common/refusal.ts";
import { HOUR, MINUTE, SECOND } from "../../common/time.ts";
import { listNewPointers } from "../../git/lfs-pointers.ts";
import { listRemoteRefs, pushRefs } from "../../git/push-remote.ts";
import { branchOf, shortName, tagOf } from "../../git/refs.ts";
import { checkGitRemote } from "../../outbound/git.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { takeTurns } from "../mirror-turns.ts";
import { knownRefs } from "../refs.ts";
import { gitDirectory, type Repository, requireRepository } from "../repositories.ts";
import { sendLargeFiles } from "./large-files.ts";
import { planPush } from "./plan.ts";

export type PushMirror = {
  url: string;
  sealedCredential: string | null;
  dueAt: number;
  syncedAt: number | null;
  failure: string | null;
  failures: number;
};

export type PushTarget = { url: string; username: string; password?: string };

const LONGEST_PUSH = 2 * HOUR;
const FIRST_RETRY = 30 * SECOND;
// Also for a push that a crash has cut short.
const LONGEST_REST = 30 * MINUTE;
// A command line has only so much room.
const REFS_AT_ONCE = 200;

const pushing = new KeyedMutex();

export function pushMirrorOf(db: Db, { id }: Repository): PushMirror | undefined {
  return db.get("SELECT * FROM push_mirrors WHERE repositoryId = $id", { id });
}

export function requirePushMirror(db: Db, repository: Repository): PushMirror {
  return pushMirrorOf(db, repository) ?? refuse("not_found", `${repository.fullName} has no push mirror.`);
}

/** The password, and what both sides have agreed on, are kept only for the same address. */
export function setPushMirror(app: App, repository: Repository, { url, username, password }: PushTarget): void {
  const { id } = repository;
  if (pushMirrorOf(app.db, repository)?.url !== url) stopPushMirror(app.db, repository);
  const sealed = password ? app.key.seal(`push mirror ${id}`, `${username}:${password}`) : null;
  app.db.run(
    `INSERT INTO push_mirrors (repositoryId, url, sealedCredential, dueAt) VALUES ($id, $url, $sealed, $now)
     ON CONFLICT DO UPDATE SET sealedCredential = coalesce($sealed, sealedCredential), dueAt = $now, failures = 0`,
    { id, url, sealed, now: app.now() },
  );
}

export function stopPushMirror(db: Db, { id }: Repository): void {
  db.run("DELETE FROM push_mirrors WHERE repositoryId = $id", { id });
}

export function notePushed(app: App, { repositoryId }: { repositoryId: number }): void {
  app.db.run("UPDATE push_mirrors SET dueAt = $now WHERE repositoryId = $repositoryId", {
    repositoryId,
    now: app.now(),
  });
}

export function syncDuePushMirrors(app: App, stopping?: AbortSignal): Promise<void> {
  const due = app.db.column<number>("SELECT repositoryId FROM push_mirrors WHERE dueAt <= $now ORDER BY dueAt", {
    now: app.now(),
  });
  return takeTurns(app, app.mirrorPushes, due, (id) => syncPushMirror(app, requireRepository(app.db, id), stopping));
}

/** Records how it went on the mirror, where the settings page shows it. */
export function syncPushMirror(app: App, repository: Repository, stopping?: AbortSignal): Promise<void> {
  return pushing.run(gitDirectory(app, repository), async () => {
    const mirror = pushMirrorOf(app.db, repository);
    if (!mirror) return;
    // Set first, so that a ref which moves meanwhile makes it due again.
    const key = { repositoryId: repository.id, url: mirror.url };
    app.db.update("push_mirrors", key, { dueAt: app.now() + LONGEST_REST });
    const signal = AbortSignal.any([AbortSignal.timeout(LONGEST_PUSH), ...(stopping ? [stopping] : [])]);
    try {
      const refusals = await pushAll(app, repository, mirror, signal);
      app.db.update("push_mirrors", key, {
        syncedAt: app.now(),
        failure: refusals.slice(0, 10).join("\n") || null,
        failures: 0,
      });
    } catch (error) {
      const dueAt = app.now() + (stopping?.aborted ? 0 : Math.min(FIRST_RETRY * 2 ** mirror.failures, LONGEST_REST));
      const outcome = stopping?.aborted ? {} : { failure: describeFailure(error), failures: mirror.failures + 1 };
      app.db.update("push_mirrors", key, { ...outcome, dueAt });
    }
  });
}

/** Returns why each ref that could not be pushed was left where it is. */
async function pushAll(app: App, repository: Repository, mirror: PushMirror, signal: AbortSignal): Promise<string[]> {
  const { db } = app;
  const { id } = repository;
  const directory = gitDirectory(app, repository);
  const credential = mirror.sealedCredential && app.key.open(`push mirror ${id}`, mirror.sealedCredential);
  const authorization = credential ? `Basic ${Buffer.from(credential).toString("base64")}` : undefined;
  const { url, ...remote } = await checkGitRemote(mirror.url, app.settings.outbound_allow, authorization);
  const theirs = await listRemoteRefs(directory, url, { ...remote, signal });
  const ours = new Map([...knownRefs(db, repository)].filter(([ref]) => branchOf(ref) ?? tagOf(ref)));
  const agreed = agreedRefs(db, repository);
  const isCurrent = (): boolean => pushMirrorOf(db, repository)?.url === mirror.url;
  if (!isCurrent()) return [];

  const settled = [...new Set([...ours.keys(), ...agreed.keys()])].filter((ref) => ours.get(ref) === theirs.get(ref));
  const newlySettled = settled.filter((ref) => agreed.get(ref) !== ours.get(ref));
  recordAgreedRefs(db, repository, newlySettled, ours);
  const pushes = planPush(ours, theirs, agreed);
  if (pushes.length > 0 && db.get("SELECT 1 FROM lfs_objects WHERE repositoryId = $id", { id })) {
    // Only those that these refs lead to. The repository also has forks' and tries' objects.
    const known = [...settled.flatMap((ref) => ours.get(ref) ?? []), ...pushes.flatMap(({ lease }) => lease ?? [])];
    const tips = pushes.flatMap(({ sha }) => sha ?? []);
    const pointers = await listNewPointers(directory, tips, known);
    await sendLargeFiles(app, repository, pointers, { url, authorization, signal });
  }

  const refusals: string[] = [];
  for (const some of chunksOf(pushes, REFS_AT_ONCE)) {
    if (!isCurrent()) break;
    const refused = await pushRefs(directory, url, some, { ...remote, signal });
    const accepted = some.map(({ ref }) => ref).filter((ref) => !refused.has(ref));
    if (isCurrent()) recordAgreedRefs(db, repository, accepted, ours);
    for (const [ref, reason] of refused) refusals.push(explain(ref, reason, new URL(url).host));
  }
  return refusals;
}

function explain(ref: string, reason: string, host: string): string {
  if (!reason.startsWith("[rejected]")) return `${host} did not take ${shortName(ref)}: ${reason}`;
  return `${shortName(ref)} has changed on ${host}, so it is left as it is there. Merge that in here, or delete it there.`;
}

function agreedRefs(db: Db, { id }: Repository): Map<string, string> {
  const rows = db.all<{ ref: string; sha: string }>("SELECT ref, sha FROM push_mirror_refs WHERE repositoryId = $id", {
    id,
  });
  return new Map(rows.map(({ ref, sha }) => [ref, sha]));
}

function recordAgreedRefs(db: Db, { id }: Repository, refs: string[], ours: Map<string, string>): void {
  db.transaction(() => {
    for (const ref of refs) {
      const sha = ours.get(ref);
      if (sha) {
        db.run("REPLACE INTO push_mirror_refs (repositoryId, ref, sha) VALUES ($id, $ref, $sha)", { id, ref, sha });
      } else {
        db.run("DELETE FROM push_mirror_refs WHERE repositoryId = $id AND ref = $ref", { id, ref });
      }
    }
  });
}

/** Git asks for a user name when the one that it sent is refused. */
function describeFailure(error: unknown): string {
  const message = messageOf(error).slice(0, 2000);
  const isRefused = /could not read Username|Authentication failed/.test(message);
  return isRefused
    ? "The host refused the token, or needs one. Set the push mirror again with one that may write."
    : message;
}

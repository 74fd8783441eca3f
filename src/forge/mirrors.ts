import { KeyedMutex } from "../common/keyed-mutex.ts";
import { messageOf, refuse } from "../common/refusal.ts";
import { MINUTE } from "../common/time.ts";
import { remoteDefaultBranch, stageRefs } from "../git/fetch-mirror.ts";
import { BRANCHES, branchOf, NO_COMMIT } from "../git/refs.ts";
import { updateRefs } from "../git/update-refs.ts";
import { checkGitRemote } from "../outbound/git.ts";
import type { App } from "../store/app.ts";
import { applyChange } from "../store/changes.ts";
import type { Db } from "../store/database.ts";
import { takeTurns } from "./mirror-turns.ts";
import { moveRef } from "./move-ref.ts";
import { limitsOn } from "./push-limits.ts";
import { requireQuota } from "./quota.ts";
import { adoptRefs, knownRefs, prepareDefaultBranch } from "./refs.ts";
import { gitDirectory, type Repository, requireRepository } from "./repositories.ts";

export type Mirror = {
  url: string;
  sealedCredential: string | null;
  minutes: number;
  dueAt: number;
  syncedAt: number | null;
  failure: string | null;
};

export type Source = { url: string; minutes: number; username: string; password?: string };

const LONGEST_FETCH = 30 * MINUTE;

const fetching = new KeyedMutex();

export function mirrorOf(db: Db, { id }: Repository): Mirror | undefined {
  return db.get("SELECT * FROM mirrors WHERE repositoryId = $id", { id });
}

export function requireMirror(db: Db, repository: Repository): Mirror {
  return mirrorOf(db, repository) ?? refuse("not_found", `${repository.fullName} is not a mirror.`);
}

/** Without a new password the old one is kept, but only for the address that it was given for. */
export function setSource(app: App, repository: Repository, { url, minutes, username, password }: Source): void {
  const { id } = repository;
  const earlier = mirrorOf(app.db, repository);
  const kept = earlier?.url === url ? earlier.sealedCredential : null;
  const sealedCredential = password ? app.key.seal(`mirror ${id}`, `${username}:${password}`) : kept;
  app.db.run(
    `INSERT INTO mirrors (repositoryId, url, sealedCredential, minutes, dueAt)
     VALUES ($id, $url, $sealedCredential, $minutes, $now)
     ON CONFLICT DO UPDATE SET url = $url, sealedCredential = $sealedCredential, minutes = $minutes, dueAt = $now`,
    { id, url, sealedCredential, minutes, now: app.now() },
  );
}

export function stopMirroring(db: Db, { id }: Repository): void {
  db.run("DELETE FROM mirrors WHERE repositoryId = $id", { id });
}

export function syncDueMirrors(app: App, stopping?: AbortSignal): Promise<void> {
  const due = app.db.column<number>(
    "SELECT id FROM mirrors JOIN repositories ON id = repositoryId WHERE dueAt <= $now AND NOT isArchived ORDER BY dueAt",
    { now: app.now() },
  );
  return takeTurns(app, app.mirrorFetches, due, (id) => syncMirror(app, requireRepository(app.db, id), stopping));
}

/** Records how it went on the mirror, where its settings page shows it. */
export function syncMirror(app: App, repository: Repository, stopping?: AbortSignal): Promise<void> {
  return fetching.run(gitDirectory(app, repository), async () => {
    const mirror = mirrorOf(app.db, repository);
    if (!mirror) return;
    const signal = AbortSignal.any([AbortSignal.timeout(LONGEST_FETCH), ...(stopping ? [stopping] : [])]);
    const outcome = await follow(app, repository, mirror, signal).then(
      (refusals) => ({ syncedAt: app.now(), failure: refusals.slice(0, 10).join("\n") || null }),
      (error) => ({ failure: messageOf(error).slice(0, 2000) }),
    );
    if (stopping?.aborted) return;
    const dueAt = app.now() + mirror.minutes * MINUTE;
    // Only while the source is the same one: another is still due to be fetched.
    app.db.update("mirrors", { repositoryId: repository.id, url: mirror.url }, { ...outcome, dueAt });
  });
}

/** Returns why each ref that could not follow was left where it is. */
async function follow(app: App, repository: Repository, mirror: Mirror, signal: AbortSignal): Promise<string[]> {
  const directory = gitDirectory(app, repository);
  const credential = mirror.sealedCredential && app.key.open(`mirror ${repository.id}`, mirror.sealedCredential);
  const authorization = credential ? `Basic ${Buffer.from(credential).toString("base64")}` : undefined;
  const { url, ...remote } = await checkGitRemote(mirror.url, app.settings.outbound_allow, authorization);
  await requireQuota({ app, repository });
  const theirs = await stageRefs(directory, url, { ...remote, signal });
  const ours = knownRefs(app.db, repository);
  const needsDefault = ours.size === 0 || !theirs.has(BRANCHES + repository.defaultBranch);
  const head = needsDefault ? await remoteDefaultBranch(directory, url, { ...remote, signal }) : undefined;
  // A fetch can take minutes. If mirroring has been stopped since, going on would undo what has been pushed here.
  if (mirrorOf(app.db, repository)?.url !== mirror.url) return [];

  const current = requireRepository(app.db, repository.id);
  if (ours.size === 0) await adoptHistory(app, current, theirs);
  const refusals = await moveRefsTo(app, current, theirs);
  const branches = [...theirs.keys()].flatMap((ref) => branchOf(ref) ?? []);
  const defaultBranch = branches.find((branch) => branch === head) ?? branches[0];
  if (needsDefault && defaultBranch) {
    await applyChange(app, (preparation) => prepareDefaultBranch(preparation, current, defaultBranch));
  }
  return refusals;
}

/** Years of tags would each start a run, so the first fetch is a copy rather than a push. */
async function adoptHistory(app: App, repository: Repository, theirs: Map<string, string>): Promise<void> {
  await updateRefs(gitDirectory(app, repository), theirs);
  app.db.transaction(() => {
    adoptRefs(app.db, repository.id, theirs);
    if (theirs.size > 0) app.db.update("repositories", { id: repository.id }, { pushedAt: app.now() });
  });
}

async function moveRefsTo(app: App, repository: Repository, theirs: Map<string, string>): Promise<string[]> {
  const ours = knownRefs(app.db, repository);
  const sender = { id: repository.ownerId, name: repository.owner, isJob: false };
  const refusals: string[] = [];
  // Ours come first, so that a branch "a" is gone before "a/b" is created.
  const changed = [...new Set([...ours.keys(), ...theirs.keys()])].filter((ref) => ours.get(ref) !== theirs.get(ref));
  // One fetch counts as one push.
  const { quiet } = limitsOn(changed);
  for (const ref of changed) {
    const before = ours.get(ref) ?? NO_COMMIT;
    const after = theirs.get(ref) ?? NO_COMMIT;
    const move = { ref, before, after, isQuiet: quiet.has(ref) };
    await moveRef({ app, repository, sender }, move).catch((error) => refusals.push(messageOf(error)));
  }
  return refusals;
}

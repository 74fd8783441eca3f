import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Sender } from "../accounts/actor.ts";
import { KeyedMutex } from "../common/keyed-mutex.ts";
import { logFault } from "../common/log.ts";
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { RefCommand } from "../git/packets.ts";
import { BRANCHES, branchOf, initBare, listRefs, NO_COMMIT, setHead, TAGS } from "../git/refs.ts";
import { swapRefs } from "../git/update-refs.ts";
import type { App } from "../store/app.ts";
import { applyChange, type Preparation, type PreparedChange } from "../store/changes.ts";
import type { Db } from "../store/database.ts";
import { type ListQuery, type Page, type PageRequest, selectIn, selectPage } from "../store/query.ts";
import type { PrepareContext } from "./change-context.ts";
import { limitsOn } from "./push-limits.ts";
import { allRepositories, gitDirectory, type Repository, repositoryById, requireRepository } from "./repositories.ts";

/** `before` is `NO_COMMIT` for a new ref, and `after` for a deleted one. */
export type RefUpdate = {
  ref: string;
  before: string;
  after: string;
  sender: Sender;
  /** It came with too many others to start runs or send webhooks. Pull requests still follow it. */
  isQuiet?: boolean;
};

/** `notes` say what started no runs, for being over a limit. `bulk` is that of the events, as the outbox counts it. */
export type Announcement = { eventIds: number[]; notes: string[]; bulk: number };

// A push of more refs than this gives way to smaller ones.
const LARGEST_ORDINARY_PUSH = 5;

declare module "../store/outbox.ts" {
  interface Events {
    "ref.updated": RefUpdate;
    "default_branch.changed": { branch: string; userId?: number };
  }
}

const reconciling = new KeyedMutex();

/** Branches and tags, as last announced. */
export function knownRefs(db: Db, { id }: Repository): Map<string, string> {
  const rows = db.all<{ name: string; sha: string }>("SELECT name, sha FROM refs WHERE repositoryId = $id", { id });
  return new Map(rows.map(({ name, sha }) => [name, sha]));
}

export type RefFilter = { repositoryId: number; prefix?: string; ref?: string; holding?: string };
export type RefPointer = { ref: string; sha: string };

export const REFS: ListQuery<RefFilter> = {
  select: "SELECT name AS ref, sha FROM refs",
  filters: {
    repositoryId: "repositoryId = $repositoryId",
    prefix: "name >= $prefix AND substr(name, 1, length($prefix)) = $prefix",
    ref: "name = $ref",
    holding: "instr(lower(substr(name, length($prefix) + 1)), lower($holding)) > 0",
  },
  key: "refs.name",
};

/** In the order of their names. */
export function pageOfRefs(db: Db, filter: RefFilter, request: PageRequest): Page<RefPointer> {
  return selectPage(db, REFS, filter, { ...request, sort: REFS.key, direction: "asc" });
}

export function knownSha(db: Db, { id }: Repository, ref: string): string | undefined {
  return db.column<string>("SELECT sha FROM refs WHERE repositoryId = $id AND name = $ref", { id, ref })[0];
}

export function tipOf(db: Db, repository: Repository, branch: string): string | undefined {
  return knownSha(db, repository, BRANCHES + branch);
}

/** By name, for those of them that exist. */
export function knownShas(db: Db, { id }: Repository, refs: string[]): Map<string, string> {
  const rows = selectIn<RefPointer>(db, REFS.select, "name", refs, `AND repositoryId = ${id}`);
  return new Map(rows.map(({ ref, sha }) => [ref, sha]));
}

/** The full name of a branch or tag that was given in full or by its short name. A branch wins. */
export function findRef(db: Db, repository: Repository, name: string): string | undefined {
  return findRefPointer(db, repository, name)?.ref;
}

export function findRefPointer(db: Db, repository: Repository, name: string): RefPointer | undefined {
  for (const ref of [name, BRANCHES + name, TAGS + name]) {
    const sha = knownSha(db, repository, ref);
    if (sha) return { ref, sha };
  }
  return undefined;
}

/**
 * Announces every difference between git's refs and ours. Whatever moves a ref calls this afterwards, naming the refs it
 * touched so that it is not credited with another push's.
 */
export function reconcileRefs(
  app: App,
  repository: Repository,
  sender: Sender,
  touched?: string[],
): Promise<Announcement> {
  return applyChange(app, (preparation) => prepareAnnouncement({ ...preparation, repository, sender }, touched));
}

/** The slow half of `reconcileRefs`. `isQuiet` is for one ref of many that are moved one by one. */
export async function prepareAnnouncement(
  { app, held, repository: { id }, sender }: PrepareContext,
  touched?: string[],
  isQuiet = false,
): Promise<PreparedChange<Announcement>> {
  const directory = gitDirectory(app, { id });
  held.use(await reconciling.acquire(directory));
  const repository = requireRepository(app.db, id);
  const known = knownRefs(app.db, repository);
  const actual = await listRefs(directory, { prefixes: prefixesToRead(touched) });
  const updates = [...new Set(touched ?? [...actual.keys(), ...known.keys()])]
    .map((ref) => ({ ref, before: known.get(ref) ?? NO_COMMIT, after: actual.get(ref) ?? NO_COMMIT, sender }))
    .filter(({ before, after }) => before !== after);
  if (updates.length === 0) return () => ({ eventIds: [], notes: [], bulk: 0 });

  const defaultBranch = chooseDefaultBranch(repository, actual);
  if (defaultBranch !== repository.defaultBranch) await setHead(directory, defaultBranch);
  return () => {
    app.db.update("repositories", { id }, { defaultBranch, pushedAt: app.now() });
    return announceUpdates(app, { ...repository, defaultBranch }, updates, isQuiet);
  };
}

function announceUpdates(app: App, repository: Repository, updates: RefUpdate[], areQuiet: boolean): Announcement {
  const { db, outbox } = app;
  const { id: repositoryId } = repository;
  const defaultRef = BRANCHES + repository.defaultBranch;
  const refs = updates.map(({ ref }) => ref);
  const { quiet, notes } = limitsOn(refs);
  const followed = quiet.size > 0 || areQuiet ? refsOfOpenPulls(db, repository).add(defaultRef) : new Set<string>();
  const marked = updates.map((update) => (areQuiet || quiet.has(update.ref) ? { ...update, isQuiet: true } : update));
  const announced = marked.filter(({ ref, isQuiet }) => !isQuiet || followed.has(ref));
  const bulk = announced.length > LARGEST_ORDINARY_PUSH ? announced.length : 0;

  for (const { ref: name, after: sha } of updates) {
    db.run("DELETE FROM refs WHERE repositoryId = $repositoryId AND name = $name", { repositoryId, name });
    if (sha !== NO_COMMIT) db.insert("refs", { repositoryId, name, sha });
  }
  // One ref's events stay in order, or the run of an older commit could cancel that of a newer one.
  outbox.keepAhead(repositoryId, "ref", refs, bulk);
  const eventIds = announced.map((update) => {
    return outbox.emit(repositoryId, "ref.updated", update, update.ref === defaultRef ? 0 : bulk);
  });
  return { eventIds, notes, bulk };
}

function refsOfOpenPulls(db: Db, { id }: Repository): Set<string> {
  const open = "FROM pulls JOIN issues ON issues.id = issueId WHERE state = 'open'";
  const branches = db.column<string>(
    `SELECT headBranch ${open} AND headRepositoryId = $id UNION SELECT baseBranch ${open} AND repositoryId = $id`,
    { id },
  );
  return new Set(branches.map((branch) => BRANCHES + branch));
}

/** Records refs that were copied rather than pushed. They are not announced, so they start no runs. */
export function adoptRefs(db: Db, repositoryId: number, refs: Iterable<[string, string]>): void {
  for (const [name, sha] of refs) {
    db.run("REPLACE INTO refs (repositoryId, name, sha) VALUES ($repositoryId, $name, $sha)", {
      repositoryId,
      name,
      sha,
    });
  }
}

/**
 * Moves refs that were not pushed, so no run starts. Returns false, and moves none, if one is not at its `before` or
 * cannot have its name.
 */
export async function moveRefsQuietly(app: App, repository: Repository, moves: RefCommand[]): Promise<boolean> {
  const directory = gitDirectory(app, repository);
  using _turn = await reconciling.acquire(directory);
  app.db.transaction(() => {
    const sql = "REPLACE INTO quiet_moves VALUES ($id, $ref, $after)";
    for (const { ref, after } of moves) app.db.run(sql, { id: repository.id, ref, after });
  });
  const hasMoved = await swapRefs(directory, moves);
  await adoptQuietMoves(app, repository);
  return hasMoved;
}

/** Records those of the intended moves that git has made. */
async function adoptQuietMoves(app: App, repository: Repository): Promise<void> {
  const { db } = app;
  const { id } = repository;
  const intended = db.all<Omit<RefCommand, "before">>("SELECT * FROM quiet_moves WHERE repositoryId = $id", { id });
  if (intended.length === 0) return;
  const actual = await listRefs(gitDirectory(app, repository));
  const made = intended.filter(({ ref, after }) => (actual.get(ref) ?? NO_COMMIT) === after);
  db.transaction(() => {
    for (const { ref, after } of made) {
      if (after === NO_COMMIT) db.run("DELETE FROM refs WHERE repositoryId = $id AND name = $ref", { id, ref });
      else adoptRefs(db, id, [[ref, after]]);
    }
    if (made.length > 0) db.update("repositories", { id }, { pushedAt: app.now() });
    db.run("DELETE FROM quiet_moves WHERE repositoryId = $id", { id });
  });
}

export async function prepareDefaultBranch(
  { app, held }: Preparation,
  repository: Repository,
  branch: string,
  userId?: number,
): Promise<PreparedChange> {
  const directory = gitDirectory(app, repository);
  held.use(await reconciling.acquire(directory));
  if (!knownSha(app.db, repository, BRANCHES + branch)) {
    refuse("not_found", `${repository.fullName} has no branch ${quote(branch)}. Push it first.`);
  }
  await setHead(directory, branch);
  return () => {
    app.db.update("repositories", { id: repository.id }, { defaultBranch: branch });
    app.outbox.emit(repository.id, "default_branch.changed", { branch, userId });
  };
}

/** A push to branches need not read thousands of tags. The branches are always read, for the choice of the default one. */
function prefixesToRead(touched?: string[]): string[] {
  return touched?.every((ref) => !ref.startsWith(TAGS)) ? [BRANCHES] : [BRANCHES, TAGS];
}

/** Until the default branch exists, the first push chooses it. */
function chooseDefaultBranch({ defaultBranch }: Repository, refs: Map<string, string>): string {
  const branches = [...refs.keys()].flatMap((ref) => branchOf(ref) ?? []);
  return [defaultBranch, "master"].find((name) => branches.includes(name)) ?? branches[0] ?? defaultBranch;
}

/** At start: announces pushes that git took just before a crash. */
export async function reconcileAllRefs(app: App): Promise<void> {
  for (const repository of allRepositories(app.db)) {
    try {
      const directory = gitDirectory(app, repository);
      // Git makes this folder last, so without it the crash came while the repository was being created.
      if (repository.pushedAt === null && !existsSync(join(directory, "objects"))) await initBare(directory);
      await adoptQuietMoves(app, repository);
      await announceMissedPushes(app, repository);
    } catch (error) {
      const isDeleted = !repositoryById(app.db, repository.id);
      if (!isDeleted) logFault(`reading the refs of ${repository.fullName}`, error);
    }
  }
}

/** Who pushed is lost, so the owner stands in. */
export function announceMissedPushes(app: App, repository: Repository): Promise<Announcement> {
  return reconcileRefs(app, repository, { id: repository.ownerId, name: repository.owner, isJob: false });
}

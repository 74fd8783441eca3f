// Git takes a lock by creating a file, so one that is killed leaves it behind, and every later git gives up on seeing it.
import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { KeyedMutex } from "../common/keyed-mutex.ts";
import { log } from "../common/log.ts";
import { SECOND } from "../common/time.ts";

/** The commands that can hold a lock. */
const WRITERS = new Set(["fetch", "gc", "init", "receive-pack", "symbolic-ref", "update-ref"]);

// A git that we do not know of, such as one that outlived the last server, has this long to finish with its lock.
const GRACE = 5 * SECOND;
// A file's time comes from a coarser clock than ours.
const TIME_SLACK = SECOND;

// `packed-refs.new` is written under a lock, and is refused in the same way if it exists.
const LOCK_FILE = /\.lock$|^packed-refs\.new$/;
const OBJECTS_ONLY = /^objects\/([\da-f]{2}|tmp_objdir.*)$/;

/** By repository: the writers that this process has running. */
const running = new Map<string, Set<{ startedAt: number }>>();

/** Notes that git is running there, and returns what to call once it has ended. */
export function noteRunning(directory: string, command: string): () => void {
  if (!WRITERS.has(command)) return () => {};
  const writer = { startedAt: Date.now() };
  const writers = running.getOrInsert(directory, new Set()).add(writer);
  return () => {
    writers.delete(writer);
    if (writers.size === 0) running.delete(directory);
  };
}

/** Ours are bare, and named so. The locks in somebody's working tree are theirs to judge. */
export function isOwnRepository(directory: string): boolean {
  return /[^/]\.git$/.test(directory);
}

async function listLocks(directory: string, inner = ""): Promise<string[]> {
  const entries = await readdir(join(directory, inner), { withFileTypes: true }).catch(() => []);
  const locks: string[] = [];
  for (const entry of entries) {
    const name = join(inner, entry.name);
    if (entry.isDirectory() && !OBJECTS_ONLY.test(name)) locks.push(...(await listLocks(directory, name)));
    else if (LOCK_FILE.test(name)) locks.push(name);
  }
  return locks;
}

async function isStale(directory: string, name: string): Promise<boolean> {
  const look = () => lstat(join(directory, name)).catch(() => undefined);
  const lock = await look();
  if (!lock) return false;
  const writers = [...(running.get(directory) ?? [])];
  if (writers.some(({ startedAt }) => startedAt <= lock.mtimeMs + TIME_SLACK)) return false;
  await Bun.sleep(Math.min(Math.max(lock.mtimeMs + GRACE - Date.now(), 0), GRACE));
  const later = await look();
  return later?.ino === lock.ino && later.mtimeMs === lock.mtimeMs;
}

/** Paths within the repository. With `names`, only those are looked at. */
export async function findStaleLocks(directory: string, names?: string[]): Promise<string[]> {
  const candidates = names ?? (await listLocks(directory));
  const verdicts = await Promise.all(candidates.map((name) => isStale(directory, name)));
  return candidates.filter((_name, index) => verdicts[index]);
}

const removals = new KeyedMutex();

/** One at a time in a repository, or the second could remove a lock that was taken after the first had made room. */
export function removeStaleLocks(directory: string, names?: string[]): Promise<void> {
  return removals.run(directory, async () => {
    for (const name of await findStaleLocks(directory, names)) {
      await rm(join(directory, name), { force: true });
      log("info", "removed a lock that git had left behind", { path: join(directory, name) });
    }
  });
}

/** The locks that can refuse a push to these refs, whose names must be valid. */
export function locksOfPush(refs: string[]): string[] {
  return ["HEAD.lock", "packed-refs.lock", "packed-refs.new", "shallow.lock", ...refs.map((ref) => `${ref}.lock`)];
}

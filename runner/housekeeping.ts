// The git mirrors, actions and tools that a runner keeps between jobs, their removal once no job has used them for a
// while, and the removal of what a killed process has left among them.
// A folder's modification time says when it was last used, so runners that share a work folder respect each other's jobs.
import { existsSync, readdirSync, renameSync, statSync, utimesSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf } from "../src/common/refusal.ts";
import { DAY, HOUR, MINUTE } from "../src/common/time.ts";
import { tryGit } from "../src/git/spawn.ts";
import { removeFolder } from "./job/folders.ts";
import type { Job } from "./job/job.ts";
import type { RunnerSettings } from "./settings.ts";

const KINDS = ["mirrors", "actions", "saved-tools"] as const;
const KEPT_FOR = 14 * DAY;

/** Nothing that is still being written goes unchanged for this long. */
const ABANDONED_AFTER = 30 * MINUTE;

/** What git writes on the way to a pack, an object or a ref. */
const GIT_LEFTOVER = /(^|\/)(tmp_[^/]*|\.tmp-[^/]*|[^/]*\.(lock|keep))$/;

type Folders = Pick<RunnerSettings, "work" | "tool_cache">;

/** One entry for each use by a job that is still running. */
const inUse = new Set<{ folder: string }>();

/** The place of something kept, which may not exist yet. It is not removed before the job has ended. */
export function keptFolder({ settings, cleanUp }: Job, kind: (typeof KINDS)[number], name: string): string {
  const use = { folder: join(settings.work, kind, name) };
  markAsUsed(use.folder);
  inUse.add(use);
  cleanUp.defer(() => void inUse.delete(use));
  return use.folder;
}

/** Tidies now and every hour. Disposing of it ends the pass that is under way. */
export function keepHouse({ work, tool_cache }: Folders, say: (line: string) => void): AsyncDisposable {
  const stopping = new AbortController();
  const tidy = async (): Promise<void> => {
    try {
      await removeUnused(work);
      await removeLeftovers({ work, tool_cache });
      await repackMirrors(work, stopping.signal);
    } catch (error) {
      if (!stopping.signal.aborted) say(`The mirrors and actions were not tidied: ${messageOf(error)}`);
    }
  };
  let pass = tidy();
  const timer = setInterval(() => {
    pass = pass.then(tidy);
  }, HOUR);
  return {
    [Symbol.asyncDispose]() {
      clearInterval(timer);
      stopping.abort();
      return pass;
    },
  };
}

/** A job's fetch leaves this out, so that no job waits for it. Git repacks only a mirror that needs it. */
export async function repackMirrors(work: string, signal?: AbortSignal): Promise<void> {
  const config = { "gc.autoDetach": "false", "gc.pruneExpire": "1.hour.ago" };
  for (const mirror of entriesOf(join(work, "mirrors")).filter((folder) => existsSync(join(folder, "refs")))) {
    const { status } = await tryGit(mirror, ["gc", "--auto", "--quiet"], { config, env: { GIT_DIR: "." }, signal });
    signal?.throwIfAborted();
    // One that cannot be repacked would only grow, and the next job makes it again.
    if (status !== 0) await discard(mirror);
  }
}

export async function removeUnused(work: string): Promise<void> {
  for (const { folder } of inUse) markAsUsed(folder);
  for (const folder of KINDS.flatMap((kind) => entriesOf(join(work, kind)))) {
    if (isOlder(folder, KEPT_FOR)) await discard(folder);
  }
}

/** Drafts, folders that were moved aside, and git's temporary files and locks. */
export async function removeLeftovers({ work, tool_cache }: Folders): Promise<void> {
  const kept = KINDS.flatMap((kind) => entriesOf(join(work, kind)));
  for (const folder of kept.filter((path) => /\/unused-[^/]+$/.test(path))) await removeFolder(folder);

  const tools = entriesOf(tool_cache).flatMap(entriesOf).flatMap(entriesOf);
  const leftovers = [
    ...kept.filter((path) => /\/draft-[^/]+$/.test(path)),
    ...tools.filter((path) => /-draft-[^/]+$/.test(path)),
    ...entriesOf(work).filter((path) => /\/hook-[^/]+$/.test(path)),
  ];
  for (const mirror of entriesOf(join(work, "mirrors"))) {
    const files = await readdir(mirror, { recursive: true }).catch(() => []);
    // A branch may be called tmp_something, but no ref's name ends in .lock.
    const found = files.filter((file) => (file.startsWith("refs/") ? file.endsWith(".lock") : GIT_LEFTOVER.test(file)));
    leftovers.push(...found.map((file) => join(mirror, file)));
  }
  for (const path of leftovers) {
    if (isOlder(path, ABANDONED_AFTER)) await removeFolder(path);
  }
}

/** Moved aside at once, so that a job which wants it now fetches it afresh and never finds half of it. */
async function discard(folder: string): Promise<void> {
  const aside = join(dirname(folder), `unused-${crypto.randomUUID()}`);
  try {
    renameSync(folder, aside);
  } catch (error) {
    // Another runner that shares the folder may have got there first.
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  }
  await removeFolder(aside);
}

/** Nothing for what is not a folder, or has just gone. */
function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

function changedAt(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs;
}

function isOlder(path: string, age: number): boolean {
  return Date.now() - (changedAt(path) ?? Date.now()) >= age;
}

function markAsUsed(folder: string): void {
  try {
    utimesSync(folder, new Date(), new Date());
  } catch {
    // It has yet to be fetched.
  }
}

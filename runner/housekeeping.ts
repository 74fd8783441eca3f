// The git mirrors and actions that a runner keeps between jobs, and their removal once no job has used them for a while.
// A folder's modification time says when it was last used, so runners that share a work folder respect each other's jobs.
import { existsSync, readdirSync, renameSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../src/common/refusal.ts";
import { DAY, HOUR } from "../src/common/time.ts";
import { git } from "../src/git/spawn.ts";
import { removeFolder } from "./job/folders.ts";
import type { Job } from "./job/job.ts";

const KINDS = ["mirrors", "actions"] as const;
const KEPT_FOR = 14 * DAY;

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
export function keepHouse(work: string, say: (line: string) => void): AsyncDisposable {
  const stopping = new AbortController();
  const tidy = async (): Promise<void> => {
    try {
      await removeUnused(work);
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
  const parent = join(work, "mirrors");
  const mirrors = existsSync(parent) ? readdirSync(parent).map((name) => join(parent, name)) : [];
  for (const mirror of mirrors.filter((folder) => existsSync(join(folder, "objects")))) {
    await git(mirror, ["gc", "--auto", "--quiet"], { config: { "gc.autoDetach": "false" }, signal });
  }
}

export async function removeUnused(work: string): Promise<void> {
  for (const { folder } of inUse) markAsUsed(folder);
  for (const parent of KINDS.map((kind) => join(work, kind)).filter(existsSync)) {
    for (const name of readdirSync(parent)) {
      const folder = join(parent, name);
      const usedAt = statSync(folder, { throwIfNoEntry: false })?.mtimeMs;
      if (usedAt === undefined || Date.now() - usedAt < KEPT_FOR) continue;
      // Moved aside at once, so that a job which wants it now fetches it afresh and never finds half of it.
      const aside = join(parent, `unused-${crypto.randomUUID()}`);
      renameSync(folder, aside);
      await removeFolder(aside);
    }
  }
}

function markAsUsed(folder: string): void {
  try {
    utimesSync(folder, new Date(), new Date());
  } catch {
    // It has yet to be fetched.
  }
}

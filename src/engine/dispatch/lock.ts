// What a repository's lock file says about one of its workflows, at the commit that the workflow comes from.
import { usesOf } from "../../actions/nesting.ts";
import { LruCache } from "../../common/lru-cache.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { findEntry, readBlobs } from "../../git/trees.ts";
import type { App } from "../../store/app.ts";
import { ActionLock, describeLockProblems, LOCK_PATH, type WorkflowLock } from "../../workflow/action-lock.ts";
import { LARGEST_FILE_BYTES } from "../../workflow/document.ts";
import type { Origin, WorkflowFile } from "./files.ts";

/** By commit, because one event reads it for each of its workflows. */
const locks = new LruCache<string, { lock?: ActionLock }>(20);

/** Nothing if the workflow is not locked, and the reason if it may not run. */
export async function readLock(
  app: App,
  { origin, path, version, lacksLock }: WorkflowFile,
): Promise<WorkflowLock | string | undefined> {
  if (lacksLock) return undefined;
  const { lock } = await locks.load(origin.sha, async () => ({ lock: await readLockFile(app, origin) }));
  if (!lock || !version.definition) return undefined;
  const problems = lock.problemsOf(path, usesOf(version.definition));
  return problems.length > 0 ? describeLockProblems(problems) : lock.lockOf(path);
}

async function readLockFile(app: App, { repository, sha }: Origin): Promise<ActionLock | undefined> {
  const directory = gitDirectory(app, repository);
  const entry = await findEntry(directory, sha, LOCK_PATH);
  if (entry?.type !== "blob") return undefined;
  // A file over the limit is not read. Blanks stand in for it, and the parser refuses those.
  if (entry.size > LARGEST_FILE_BYTES) return new ActionLock(" ".repeat(LARGEST_FILE_BYTES + 1));
  return new ActionLock(String((await readBlobs(directory, [entry]))[0]));
}

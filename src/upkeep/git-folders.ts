// Every git repository in a data folder, whatever the database knows of.
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { removeStaleLocks } from "../git/stale-locks.ts";

export function namesUnder(folder: string, pattern: string): Promise<string[]> {
  return Array.fromAsync(new Bun.Glob(pattern).scan({ cwd: folder, dot: true, followSymlinks: true }));
}

export async function actionMirrors(folder: string): Promise<string[]> {
  return (await namesUnder(folder, "actions/*/*/*.git/HEAD")).map(dirname);
}

/** Relative to the data folder. */
export async function gitFolders(folder: string): Promise<string[]> {
  const repositories = await readdir(join(folder, "repositories")).catch(() => []);
  return [...repositories.map((name) => `repositories/${name}`), ...(await actionMirrors(folder))];
}

/** At start. Whatever meets a stale lock removes it too, so nothing has to wait for this. */
export async function removeAllStaleLocks(folder: string, stopping: AbortSignal): Promise<void> {
  for (const name of await gitFolders(folder)) {
    if (!stopping.aborted) await removeStaleLocks(join(folder, name));
  }
}

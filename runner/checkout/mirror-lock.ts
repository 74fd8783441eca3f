// One fetch at a time changes a mirror, also among runners that share a work folder. The lock is SQLite's on an empty
// file, because the system releases that when its holder dies.
import { Database, SQLiteError } from "bun:sqlite";
import { mkdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { pause, SECOND } from "../../src/common/time.ts";

const RETRY_DELAY = 10;

/** A holder that has shown no progress for this long is not waited for. */
const LONGEST_SILENCE = 3 * SECOND;

export type MirrorLock = Disposable & { showProgress(): void };

/** Nothing if the holder has gone silent. */
export async function lockMirror(mirror: string, signal: AbortSignal): Promise<MirrorLock | undefined> {
  const path = join(mirror, "turn");
  while (true) {
    signal.throwIfAborted();
    mkdirSync(mirror, { recursive: true });
    const before = statSync(path, { throwIfNoEntry: false });
    const lock = tryToLock(path);
    const after = statSync(path, { throwIfNoEntry: false });
    // The mirror may have been replaced in that moment, and its lock with it.
    if (lock && after && before?.ino === after.ino) return lock;
    lock?.[Symbol.dispose]();
    if (lock) continue;
    if (after && Math.abs(Date.now() - after.mtimeMs) > LONGEST_SILENCE) return undefined;
    await pause(RETRY_DELAY, signal);
  }
}

function tryToLock(path: string): MirrorLock | undefined {
  const file = new Database(path);
  try {
    file.run("PRAGMA journal_mode = OFF");
    file.run("BEGIN EXCLUSIVE");
  } catch (error) {
    file.close();
    if (error instanceof SQLiteError && error.code === "SQLITE_BUSY") return undefined;
    throw error;
  }
  const showProgress = (): void => {
    try {
      utimesSync(path, new Date(), new Date());
    } catch {
      // The mirror has been removed, which the fetch finds out for itself.
    }
  };
  showProgress();
  return { showProgress, [Symbol.dispose]: () => file.close() };
}

// A backup is written in a folder beside its file, so that a data folder on a full disk can still be saved.
import { mkdtempSync, rmSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { DATABASE_FILE, KEY_FILE } from "../store/app.ts";
import { lockFolder } from "../store/folder-lock.ts";
import { onInterrupt } from "./interruption.ts";

const DRAFT_NAME = /\.partial-\w{6}$/;
const DRAFT_FILES = ["backup.tar", "server.lock", KEY_FILE, DATABASE_FILE];

/** It is removed when it is disposed of, and when the process is told to stop. */
export class BackupDraft {
  readonly path: string;
  readonly #cleanUp = new DisposableStack();

  constructor(file: string) {
    const remove = (): void => rmSync(this.path, { recursive: true, force: true, maxRetries: 3 });
    this.#cleanUp.use(onInterrupt(remove));
    this.path = mkdtempSync(`${file}.partial-`);
    this.#cleanUp.defer(remove);
    try {
      this.#cleanUp.use(lockFolder(this.path));
    } catch (error) {
      this.#cleanUp.dispose();
      throw error;
    }
  }

  [Symbol.dispose](): void {
    this.#cleanUp.dispose();
  }
}

/** Those of backups that were killed, whatever their files were to be called. One that is under way holds its lock. */
export async function removeAbandonedDrafts(folder: string): Promise<void> {
  for (const name of (await readdir(folder).catch(() => [])).filter((each) => DRAFT_NAME.test(each))) {
    const path = join(folder, name);
    try {
      const files = await readdir(path);
      if (!files.every((file) => DRAFT_FILES.includes(file.replace(/-(wal|shm|journal)$/, "")))) continue;
      lockFolder(path)[Symbol.dispose]();
      await rm(path, { recursive: true, force: true });
    } catch {
      // It is in use, or is somebody else's.
    }
  }
}

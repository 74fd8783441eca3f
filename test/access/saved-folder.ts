import { copyFileSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";

/** A copy of a folder, to go back to hundreds of times. Only what has changed is copied back. */
export class SavedFolder {
  /** In seconds, and in the past, so that a file which has any other time has been written. */
  #time = Math.floor(Date.now() / 1000) - 1;
  /** Whether each path is a folder. Parents come first. */
  #paths;

  constructor(folder, copy) {
    Object.assign(this, { folder, copy });
    rmSync(copy, { recursive: true, force: true });
    cpSync(folder, copy, { recursive: true });
    const paths = readdirSync(folder, { recursive: true }).sort();
    this.#paths = new Map(paths.map((path) => [path, statSync(join(folder, path)).isDirectory()]));
    for (const [path, isFolder] of this.#paths) if (!isFolder) utimesSync(join(folder, path), this.#time, this.#time);
  }

  restore() {
    for (const path of readdirSync(this.folder, { recursive: true })) {
      if (!this.#isAsSaved(path)) rmSync(join(this.folder, path), { recursive: true, force: true });
    }
    for (const [path, isFolder] of this.#paths) {
      const target = join(this.folder, path);
      if (existsSync(target)) continue;
      if (isFolder) mkdirSync(target);
      else {
        copyFileSync(join(this.copy, path), target);
        utimesSync(target, this.#time, this.#time);
      }
    }
  }

  #isAsSaved(path) {
    const stats = statSync(join(this.folder, path), { throwIfNoEntry: false });
    if (!stats || this.#paths.get(path) !== stats.isDirectory()) return false;
    return stats.isDirectory() || stats.mtimeMs === this.#time * 1000;
  }
}

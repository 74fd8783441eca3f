// The folder in which an import keeps its copy of the history, and the lock that keeps a second import out of it.
import { join } from "node:path";
import { CACHE_HOME } from "../../../runner/settings.ts";
import { lockOrRefuse } from "../../store/folder-lock.ts";

/** `target` is the URL of the repository or organisation here. The folder is not made. */
export function claimScratch(source: string, target: string): Disposable & { directory: string } {
  const name = Bun.SHA256.hash(`${source} ${target}`, "hex");
  const refusal = `An import into ${target} is already running on this machine. Wait for it to end, or stop it.`;
  // Beside the folder, which is removed while the lock is held.
  const lock = lockOrRefuse(join(CACHE_HOME, "import-locks"), name, refusal);
  return { directory: join(CACHE_HOME, "imports", `${name}.git`), [Symbol.dispose]: () => lock[Symbol.dispose]() };
}

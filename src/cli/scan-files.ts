import { statSync } from "node:fs";

/** The files that a word of a command names: one file, what matches `inFolder` in a folder, or what a pattern matches. */
export function expandPattern(pattern: string, inFolder: string): string[] {
  const found = statSync(pattern, { throwIfNoEntry: false });
  if (found?.isFile()) return [pattern];
  const glob = new Bun.Glob(found ? `${pattern.replace(/\/$/, "")}/${inFolder}` : pattern);
  return scanFiles(glob).filter((path) => !path.includes("node_modules/"));
}

export function scanFiles(glob: Bun.Glob): string[] {
  try {
    return [...glob.scanSync()];
  } catch (error) {
    // The folder of an absolute pattern is often made by the tests.
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw error;
  }
}

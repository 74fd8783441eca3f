// Finding coverage reports.
import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { scanFiles } from "../scan-files.ts";

const USUAL_NAMES = new Bun.Glob(
  "{lcov*.info,lcov.dat,coverage*.info,*.lcov,*cobertura*.xml,*coverage*.xml,*clover*.xml,*.clover,jacoco*.xml,{cover,coverage}*.{out,txt},c.out,*.coverprofile}",
);
export const USUAL_EXAMPLES = "lcov.info, coverage.xml, jacoco.xml or coverage.out";

// They hold other projects, and often those projects' reports.
const NEVER_SEARCHED = [".git", ".gradle", ".nox", ".tox", ".venv", "node_modules", "site-packages", "vendor", "venv"];

/** `isNamed` unless a search by the usual names came across it. */
export type FoundReport = { path: string; isNamed: boolean };

export type Search = { found: FoundReport[]; missing: string[] };

/** Each place is a file, a pattern or a folder to search. `excluded` are names or paths of folders. */
export function findCoverageReports(places: string[], excluded: string[] = []): Search {
  const skipped = new Set([...NEVER_SEARCHED, ...excluded.flatMap((folder) => [folder, resolve(folder)])]);
  const found = new Map<string, FoundReport>();
  const missing: string[] = [];
  for (const place of places) {
    const stats = statSync(place, { throwIfNoEntry: false });
    const isNamed = !stats?.isDirectory();
    const paths = isNamed ? expand(place, stats !== undefined) : [...search(place, skipped)];
    if (paths.length === 0) missing.push(place);
    for (const path of paths.sort()) {
      if (!found.get(resolve(path))?.isNamed) found.set(resolve(path), { path, isNamed });
    }
  }
  return { found: [...found.values()], missing };
}

function expand(pattern: string, isFile: boolean): string[] {
  return isFile ? [pattern] : scanFiles(new Bun.Glob(pattern)).filter((path) => !path.includes("node_modules/"));
}

function* search(folder: string, skipped: Set<string>): Generator<string> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isFile() && USUAL_NAMES.match(entry.name.toLowerCase())) yield path;
    else if (entry.isDirectory() && !skipped.has(entry.name) && !skipped.has(resolve(path))) {
      // A database's or a container's folder in the workspace may be another user's.
      if (isReadable(path)) yield* search(path, skipped);
    }
  }
}

function isReadable(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

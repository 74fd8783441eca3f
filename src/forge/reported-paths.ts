// Reports name files as their machine saw them: absolute, from another folder, with backslashes, or as a module.
import { posix } from "node:path";
import { MIB } from "../common/sizes.ts";
import { BRANCHES, resolveCommit } from "../git/refs.ts";
import { listFilePaths } from "../git/trees.ts";
import type { App } from "../store/app.ts";
import { gitDirectory, type Repository } from "./repositories.ts";

const LARGEST_LISTING_BYTES = 8 * MIB;
const DEPENDENCY = /(^|\/)(node_modules|site-packages|vendor)\//;

export function isInDependency(reported: string): boolean {
  return DEPENDENCY.test(tidyPath(reported));
}

export function tidyPath(path: string): string {
  return posix.normalize(path.replaceAll("\\", "/"));
}

function withoutExtension(path: string): string {
  return path.replace(/\.\w+$/, "");
}

function endsWithPath(longer: string, shorter: string): boolean {
  return longer === shorter || longer.endsWith(`/${shorter}`);
}

export class KnownPaths {
  readonly #byStem: Map<string, string[]>;
  readonly #all: Set<string>;
  #byEnd?: Map<string, string[]>;

  constructor(paths: Iterable<string>) {
    this.#all = new Set(paths);
    this.#byStem = Map.groupBy(this.#all, (path) => withoutExtension(posix.basename(path)));
  }

  has(path: string): boolean {
    return this.#all.has(path);
  }

  /** The known paths whose last parts are these. The first call indexes them all, so keep it off the server's thread. */
  endingWith(end: string): string[] {
    if (!this.#byEnd) {
      this.#byEnd = new Map();
      for (const path of this.#all) {
        for (const { index } of `/${path}`.matchAll(/\//g)) this.#byEnd.getOrInsert(path.slice(index), []).push(path);
      }
    }
    return this.#byEnd.get(end) ?? [];
  }

  /** The one known path that is meant, if that is clear. */
  find(reported: string): string | undefined {
    const path = tidyPath(reported);
    const alike = this.#byStem.get(withoutExtension(posix.basename(path))) ?? [];
    const [longest] = alike.filter((known) => endsWithPath(path, known)).sort((a, b) => b.length - a.length);
    const deeper = alike.filter((known) => endsWithPath(known, path));
    return longest ?? (deeper.length === 1 ? deeper[0] : undefined);
  }

  /** The file of a dotted name such as `tests.test_cart.TestTotals` or `com.example.CartTest$Empty`. */
  findModule(name: string): string | undefined {
    const parts = name.split(/[.$]/, 20);
    for (; parts.length > 1; parts.pop()) {
      const alike = this.#byStem.get(parts.at(-1) ?? "") ?? [];
      const found = alike.filter((known) => endsWithPath(withoutExtension(known), parts.join("/")));
      if (found.length === 1) return found[0];
    }
    // One word is usually a class or a description, but it is also how pytest names a file in the top folder.
    const [word = ""] = parts;
    return this.#byStem.get(word)?.find((known) => known === `${word}.py`);
  }
}

/** The files of the commit. Another CI may report one that has not been pushed here: the default branch stands in. */
export async function pathsAt(app: App, repository: Repository, sha: string): Promise<KnownPaths> {
  const directory = gitDirectory(app, repository);
  const commit =
    (await resolveCommit(directory, sha)) ?? (await resolveCommit(directory, BRANCHES + repository.defaultBranch));
  return commit ? knownPathsIn(directory, commit, LARGEST_LISTING_BYTES) : new KnownPaths([]);
}

/** Off the server's thread there is time for a longer listing. */
export async function knownPathsIn(directory: string, commit: string, largestBytes = 64 * MIB): Promise<KnownPaths> {
  return new KnownPaths(await listFilePaths(directory, commit, largestBytes));
}

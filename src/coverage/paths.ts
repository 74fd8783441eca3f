// Which file of the repository each path of a report means. A wrong match marks the wrong code, so doubt matches nothing.
import { posix } from "node:path";
import { isInDependency, type KnownPaths, tidyPath } from "../forge/reported-paths.ts";
import type { NamedReading } from "./formats/bundle.ts";

/** Where the command ran: the checkout's absolute path, and the working folder within it. */
export type WorkingFolders = { checkout?: string; folder?: string };

/** `top` is the start of the reported path that is no part of the repository's, such as `/ci/work/`. */
type Match = { path: string; top: string; weight: number };

const WEIGHTS = {
  /** The rest is a path from the top of the repository, or from a folder around the report. */
  placed: 1,
  /** The rest is how just one of the repository's paths ends. */
  ending: 0.5,
  /** The rest is only a file's name, as that of any library's might be. */
  name: 0,
};

const LONGEST_PATH = 4096;
const ABSOLUTE = /^(\/|[a-z]:\/)/i;

/** From the report's own paths. Those that mean no file, or could mean several, are left out. */
export function mapPaths(known: KnownPaths, report: NamedReading, where: WorkingFolders): Map<string, string> {
  const matcher = new PathMatcher(known, report, where);
  const paths = [...report.reading.files.keys()].filter(({ length }) => length <= LONGEST_PATH);
  const candidates = new Map(paths.map((reported) => [reported, matcher.match(reported)]));

  // A report's paths mostly have one top, so those that are clear settle those that are not.
  const votes = new Map<string, number>();
  for (const { top, weight } of [...candidates.values()].flat()) votes.set(top, (votes.get(top) ?? 0) + weight);
  const votesFor = (top: string): number => votes.get(top) ?? -1;
  const hasVotes = votes.values().some((sum) => sum > 0);
  const isPlausible = ({ top }: Match): boolean => {
    // If /ci/ is the top, then /ci/dist/ is not, and its index.js is not the repository's.
    const above = foldersAbove(top).filter((folder) => folder !== "" || isBelowWorkingFolder(top));
    return (votesFor(top) > 0 || !hasVotes) && above.every((folder) => votesFor(folder) < votesFor(top));
  };

  const mapped = new Map<string, string>();
  for (const [reported, matches] of candidates) {
    const [best] = matches.filter(isPlausible).sort((a, b) => votesFor(b.top) - votesFor(a.top));
    if (best) mapped.set(reported, best.path);
  }
  return mapped;
}

function isBelowWorkingFolder(top: string): boolean {
  return top !== "" && !ABSOLUTE.test(top) && !top.startsWith("../");
}

/** `a/b/c` is in the top, in `a/` and in `a/b/`. */
function foldersAbove(path: string): string[] {
  return ["", ...[...path.slice(0, -1).matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))];
}

class PathMatcher {
  /** The folders that a relative path is likely to start from, the likeliest first. */
  readonly #starts: string[];
  readonly #checkout: string | undefined;

  constructor(
    private readonly known: KnownPaths,
    private readonly report: NamedReading,
    { checkout, folder }: WorkingFolders,
  ) {
    const aroundReport = foldersAbove(tidyPath(report.file.slice(0, LONGEST_PATH))).slice(1);
    this.#starts = [...aroundReport.reverse(), ...(folder ? [posix.join(folder, "/")] : []), ""];
    this.#checkout = checkout && posix.join(tidyPath(checkout), "/");
  }

  /** The longest first. */
  match(reported: string): Match[] {
    const { format, roots } = this.report.reading;
    if (format === "jacoco") {
      const colon = reported.lastIndexOf(":");
      return this.#matchPackage(reported.slice(colon + 1), "", posix.basename(reported.slice(0, Math.max(colon, 0))));
    }
    const path = tidyPath(reported.replace(/^file:\/\//, ""));
    if (ABSOLUTE.test(path)) return this.#matchEnds(path);

    const isWhole = (match: Match): boolean => `/${match.path}`.endsWith(`/${path}`) || path.startsWith("../");
    const rooted = roots
      .map((root) => this.#matchEnds(tidyPath(`${root}/${path}`)).filter(isWhole))
      .filter(({ length }) => length > 0);
    if (rooted.length === 0) return this.#matchEnds(path);
    return new Set(rooted.map(([longest]) => longest?.path)).size === 1 ? rooted.flat() : [];
  }

  /** For a path that is all there but for the folder of sources that it is in. */
  #matchPackage(path: string, top: string, module = ""): Match[] {
    const alike = this.known.endingWith(path);
    const inModule = alike.filter((known) => `/${known}`.includes(`/${module}/`));
    const found = this.#nearest(inModule.length > 0 ? inModule : alike);
    return found ? [{ path: found, top, weight: WEIGHTS.placed }] : [];
  }

  #matchEnds(path: string): Match[] {
    const top = this.#checkout && path.startsWith(this.#checkout) ? this.#checkout : "";
    const rest = path.slice(top.length);
    const placed = top || ABSOLUTE.test(path) ? this.known.has(rest) && rest : this.#placed(rest);
    if (placed) return [{ path: placed, top, weight: WEIGHTS.placed }];
    // tox and the like test an installed copy of the repository's own package.
    const [, installed] = /(?:^|\/)site-packages\/(.+\/.+)/.exec(path) ?? [];
    if (installed) return this.#matchPackage(installed, "/site-packages/");
    if (top) return [];

    const asItIs = this.known.endingWith(path);
    if (asItIs.length > 0) return this.#matchPackage(path, "");
    const tops = foldersAbove(path).filter((folder) => folder !== "" && !isInDependency(folder));
    return tops.flatMap((folder) => this.#matchEnd(path.slice(folder.length), folder) ?? []);
  }

  #matchEnd(end: string, top: string): Match | undefined {
    const alike = this.known.endingWith(end);
    if (alike.length === 0) return undefined;
    const isName = !end.includes("/");
    const placed = !isName && ABSOLUTE.test(top) && this.known.has(end) ? end : this.#placed(end);
    if (placed) return { path: placed, top, weight: isName ? WEIGHTS.name : WEIGHTS.placed };
    const nearest = isName ? undefined : this.#nearest(alike);
    return nearest ? { path: nearest, top, weight: WEIGHTS.ending } : undefined;
  }

  #placed(path: string): string | undefined {
    return this.#starts.map((start) => posix.join(start, path)).find((joined) => this.known.has(joined));
  }

  /** The only one, or the only one in the nearest folder around the report that has any. */
  #nearest(paths: string[]): string | undefined {
    for (const start of this.#starts) {
      const inside = paths.values().filter((path) => path.startsWith(start));
      const [first, second] = inside.take(2);
      if (first) return second ? undefined : first;
    }
    return undefined;
  }
}

// From a file as SARIF names it to a path in the repository.
import { posix } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { isInDependency, type KnownPaths, tidyPath } from "../../../forge/reported-paths.ts";
import type { ArtifactLocation, Run } from "./schema.ts";

const DEEPEST_BASE = 10;
const LONGEST_PATH = 1000;

/** `root` is where the repository was checked out, and `folder` where in that the command ran. */
export type Checkout = { root?: string; folder?: string };

export type FoundPath = { path: string; isInTree: boolean };

function pathOfUri(uri: string): string {
  const path = percentDecode(uri).replace(/^file:(\/\/[^/]*)?/i, "");
  return tidyPath(path).replace(/^([a-z]:\/)/i, "/$1");
}

export class PathFinder {
  readonly #known: KnownPaths;
  readonly #root?: string;
  readonly #folder: string;
  readonly #found = new Map<string, FoundPath>();

  constructor(known: KnownPaths, { root, folder = "" }: Checkout) {
    this.#known = known;
    this.#root = root && posix.join(pathOfUri(root), "/");
    this.#folder = folder;
  }

  find(run: Run, given: ArtifactLocation | null | undefined): FoundPath | undefined {
    const location = given?.uri ? given : run.artifacts[given?.index ?? -1]?.location;
    if (!location?.uri) return undefined;
    const uri = withBase(run, location);
    return this.#found.getOrInsertComputed(uri, () => this.#match(pathOfUri(uri)));
  }

  #match(reported: string): FoundPath {
    const root = this.#root;
    const inRoot = root && reported.startsWith(root) ? reported.slice(root.length) : undefined;
    const guesses = inRoot ? [inRoot] : [posix.join(this.#folder, reported), reported];
    const exact = guesses.find((guess) => this.#known.has(guess));
    // A file that is in the checkout and not in the commit was made by the build, whatever has the same name.
    const path = exact ?? (inRoot || isInDependency(reported) ? undefined : this.#known.find(reported));
    return { path: path ?? (inRoot || reported).slice(0, LONGEST_PATH), isInTree: path !== undefined };
  }
}

/** A base that the run does not define, such as `%SRCROOT%`, is taken to be the checkout. */
function withBase({ originalUriBaseIds: bases }: Run, location: ArtifactLocation): string {
  let uri = location.uri ?? "";
  let base = bases?.[location.uriBaseId ?? ""];
  for (let depth = 0; base && depth < DEEPEST_BASE && !/^([a-z]+:|\/)/i.test(uri); depth++) {
    if (base.uri) uri = `${base.uri.replace(/\/$/, "")}/${uri}`;
    base = bases?.[base.uriBaseId ?? ""];
  }
  return uri;
}

// From what people write in an address to a commit, and to a file in it.
import { LruCache } from "../common/lru-cache.ts";
import { refuse } from "../common/refusal.ts";
import { KIB, MIB } from "../common/sizes.ts";
import { quote } from "../common/words.ts";
import { type LfsPointer, parsePointer } from "../git/lfs-pointers.ts";
import { isSha, resolveCommit } from "../git/refs.ts";
import { findEntry, readBlobs, type TreeEntry } from "../git/trees.ts";
import type { App } from "../store/app.ts";
import type { Db } from "../store/database.ts";
import { findRef, findRefPointer } from "./refs.ts";
import { gitDirectory, type Repository } from "./repositories.ts";

export const LARGEST_SHOWN_FILE = MIB;
export const LARGEST_SMALL_FILE = 128 * KIB;
export const MOST_SHOWN_LINES = 20_000;
const DEEPEST_REF = 32;
// How far git itself looks for a zero byte.
const BINARY_PROBE_BYTES = 8000;

const PULL_REF = /^refs\/pull\/\d+\/(head|merge)/;

/** Ids that git has said are commits. A page names its commit to each operation that it calls. */
const foundCommits = new LruCache<string, string>(1000);

/** The commit that a branch, a tag, a pull request's ref or the start of a commit id leads to. */
export async function requireCommit(app: App, repository: Repository, name: string): Promise<string> {
  const isDirect = /^([0-9a-f]{4,40}|HEAD)$/i.test(name) || PULL_REF.test(name);
  // A whole commit id means that commit, whatever someone has named a branch.
  const named = /^[0-9a-f]{40}$/i.test(name) ? undefined : findRefPointer(app.db, repository, name);
  const directory = gitDirectory(app, repository);
  const found = foundCommits.find(`${directory} ${named?.sha ?? name}`);
  if (found) return found;
  const sha = (named || isDirect) && (await resolveCommit(directory, named?.ref ?? name));
  if (!sha) refuse("not_found", `${repository.fullName} has no branch, tag or commit ${quote(name)}.`);
  return foundCommits.set(`${directory} ${sha}`, sha);
}

/** Splits `feature/login/src/main.ts` where the longest name of a branch or tag ends. */
export function splitRefAndPath(db: Db, repository: Repository, text: string): { ref: string; path: string } {
  const segments = text.split("/", DEEPEST_REF);
  const candidates = segments.map((_, index) => segments.slice(0, index + 1).join("/"));
  const named = candidates.findLast((name) => findRef(db, repository, name));
  const ref = named ?? PULL_REF.exec(text)?.[0] ?? segments[0] ?? "";
  return { ref: ref || repository.defaultBranch, path: text.slice(ref.length + 1).replace(/\/$/, "") };
}

// What an id names cannot change, and starting git is most of what a page costs.
const entries = new LruCache<string, TreeEntry>(2000);
const smallFiles = new LruCache<string, Buffer>(4 * MIB, ({ length }) => length + KIB);

export async function requireEntry(app: App, repository: Repository, sha: string, path: string): Promise<TreeEntry> {
  const directory = gitDirectory(app, repository);
  const key = `${directory} ${sha} ${path}`;
  const entry = entries.find(key) ?? (await findEntry(directory, sha, path));
  if (!entry) refuse("not_found", `There is no file or folder ${quote(path)} in commit ${sha.slice(0, 10)}.`);
  return isSha(sha) ? entries.set(key, entry) : entry;
}

/** The whole of it, so check its size first. */
export async function readFile(
  app: App,
  repository: Repository,
  file: Pick<TreeEntry, "sha" | "size">,
): Promise<Buffer> {
  const directory = gitDirectory(app, repository);
  const key = `${directory} ${file.sha}`;
  const bytes = smallFiles.find(key) ?? (await readBlobs(directory, [file]))[0] ?? Buffer.alloc(0);
  return file.size <= LARGEST_SMALL_FILE ? smallFiles.set(key, bytes) : bytes;
}

export type FileContent =
  { form: "text"; text: string } | { form: "lfs"; pointer: LfsPointer } | { form: "binary" | "large" };

export async function readContent(app: App, repository: Repository, file: TreeEntry): Promise<FileContent> {
  if (file.size > LARGEST_SHOWN_FILE) return { form: "large" };
  const bytes = await readFile(app, repository, file);
  const pointer = parsePointer(bytes);
  if (pointer) return { form: "lfs", pointer };
  if (bytes.subarray(0, BINARY_PROBE_BYTES).includes(0)) return { form: "binary" };
  return { form: "text", text: new TextDecoder().decode(bytes) };
}

export function linesOf(text: string): string[] {
  return text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
}

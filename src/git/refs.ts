import { mkdir } from "node:fs/promises";
import { type GitOptions, git, tryGit } from "./spawn.ts";

export const NO_COMMIT = "0".repeat(40);
export const BRANCHES = "refs/heads/";
export const TAGS = "refs/tags/";
/** What a tried run has as `github.ref`. Git holds no such ref, and none can be pushed. */
export const TRIES = "refs/try/";

/** Git counts in 32 bits. */
export const MOST_SKIPPED = 2_000_000_000;

// The rules of git-check-ref-format, plus a leading dash, which a command could read as an option.
const NOT_IN_A_REF = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|^[-/]|[/.]$|(^|\/)\.|\.lock(\/|$)|^@?$/u;

export function isRefName(name: string): boolean {
  return name.length <= 1024 && !NOT_IN_A_REF.test(name);
}

export function isSha(text: string): boolean {
  return /^[0-9a-f]{40}$/.test(text);
}

export function branchOf(ref: string): string | undefined {
  return ref.startsWith(BRANCHES) ? ref.slice(BRANCHES.length) : undefined;
}

export function tagOf(ref: string): string | undefined {
  return ref.startsWith(TAGS) ? ref.slice(TAGS.length) : undefined;
}

/** `main` for `refs/heads/main`, and `7/merge` for `refs/pull/7/merge`. */
export function shortName(ref: string): string {
  return ref.replace(/^refs\/[^/]+\//, "");
}

export async function initBare(directory: string): Promise<void> {
  await mkdir(directory, { recursive: true });
  await git(directory, ["init", "--quiet", "--bare", "--template=", "--initial-branch=main"]);
}

/** Each branch and tag, or each ref under the prefixes, with the object that it points at. */
export async function listRefs(
  directory: string,
  { prefixes = [BRANCHES, TAGS], ...options }: GitOptions & { prefixes?: string[] } = {},
): Promise<Map<string, string>> {
  const listing = await git(directory, ["for-each-ref", "--format=%(refname) %(objectname)", ...prefixes], options);
  const lines = listing.split("\n").filter(Boolean);
  return new Map(lines.map((line) => line.split(" ") as [string, string]));
}

/** Refs that were fetched to a place such as `refs/source/`, under the names that they have at their source. */
export async function listStagedRefs(directory: string, stage: string): Promise<Map<string, string>> {
  const staged = await listRefs(directory, { prefixes: [stage] });
  return new Map(staged.entries().map(([ref, sha]) => [`refs/${ref.slice(stage.length)}`, sha]));
}

/** The commit that a branch, tag or commit id leads to. */
export async function resolveCommit(directory: string, name: string): Promise<string | undefined> {
  if (!isRefName(name)) return undefined;
  const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`];
  const { status, stdout } = await tryGit(directory, args);
  return status === 0 ? stdout.toString().trim() : undefined;
}

export async function isAncestor(directory: string, ancestor: string, descendant: string): Promise<boolean> {
  const { status } = await tryGit(directory, ["merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant]);
  return status === 0;
}

export async function setHead(directory: string, branch: string): Promise<void> {
  await git(directory, ["symbolic-ref", "HEAD", BRANCHES + branch]);
}

/** Makes the branches and tags here, or only these refs, the same as the source's. */
export async function copyRefs(directory: string, source: string, refs = [`${BRANCHES}*`, `${TAGS}*`]): Promise<void> {
  const flags = ["--quiet", "--prune", "--no-tags", "--no-auto-gc", "--no-write-fetch-head", "--end-of-options"];
  await git(directory, ["fetch", ...flags, source, ...refs.map((ref) => `+${ref}:${ref}`)]);
}

/** `sha` is what the ref leads to, past any tag object. The date and subject are the tag's own, if it has them. */
export type RefTip = { name: string; sha: string; date: string; subject: string };

/** The refs under a prefix such as `BRANCHES`, newest first. */
export async function listTips(directory: string, prefix: string, skip: number, limit: number): Promise<RefTip[]> {
  const fields = ["refname:lstrip=2", "objectname", "*objectname", "creatordate:iso-strict", "subject"];
  const format = `--format=${fields.map((field) => `%(${field})`).join("%00")}`;
  const order = ["--sort=-creatordate", `--count=${Math.min(skip, MOST_SKIPPED) + limit}`];
  const listing = await git(directory, ["for-each-ref", format, ...order, prefix]);
  return listing
    .split("\n")
    .slice(skip, -1)
    .map((line) => {
      const [name = "", object = "", peeled, date = "", subject = ""] = line.split("\0");
      return { name, sha: peeled || object, date, subject };
    });
}

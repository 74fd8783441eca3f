// Decides which objects a checkout fetches, and which refs it is left with. No I/O.
import { quote } from "../../src/common/words.ts";
import { BRANCHES, branchOf, isRefName, TAGS, tagOf } from "../../src/git/refs.ts";
import type { CheckoutRequest } from "./request.ts";

export const REMOTE_BRANCHES = "refs/remotes/origin/";

export type FetchPlan = {
  /** In full. Empty for a commit that was asked for by itself. */
  ref: string;
  /** The commit, or the annotated tag that leads to it. It is fetched by its id, so the ref may move meanwhile. */
  object: string;
  /** The ref that is to point at `object` in the checkout. */
  localRef?: string;
  /** Every ref that starts with one of these comes too. */
  prefixes: string[];
  depth: number;
};

/** The arguments of the `git ls-remote` whose answer `planFetch` needs, if it needs one. */
export function listingArguments({ ref, commit }: CheckoutRequest, url: string): string[] | undefined {
  if (commit && !tagOf(ref)) return undefined;
  if (!ref) return ["ls-remote", "--symref", "--", url, "HEAD"];
  if (!isRefName(ref)) throw new Error(`${quote(ref)} is not a valid branch, tag or commit.`);
  // These spare the server from listing every pull request.
  const kinds = !ref.startsWith("refs/") || branchOf(ref) || tagOf(ref) ? ["--heads", "--tags"] : [];
  return ["ls-remote", ...kinds, "--", url, ref, `${ref}^{}`];
}

export function planFetch(request: CheckoutRequest, listing: string): FetchPlan {
  const { ref, object } = findTarget(request, listing);
  const isKnownKind = /^refs\/(heads|tags|pull)\//.test(ref);
  const localRef = isKnownKind || !request.commit ? localName(ref) : undefined;
  return { ref, object, localRef, prefixes: prefixesFor(request), depth: request.depth };
}

export function localName(ref: string): string {
  return ref.replace(/^refs\/heads\//, REMOTE_BRANCHES).replace(/^refs\/pull\//, "refs/remotes/pull/");
}

/** The plan as refspecs for a fetch straight into the checkout. `localRef` is set afterwards. */
export function refspecsOf({ object, prefixes }: FetchPlan): string[] {
  return [object, ...prefixes.map((prefix) => `+${prefix}*:${localName(prefix)}*`)];
}

/** What follows `git checkout --force`. */
export function checkoutArguments({ ref, object, localRef = object }: FetchPlan): string[] {
  const branch = branchOf(ref);
  return branch ? ["-B", branch, localRef] : [localRef];
}

function findTarget(request: CheckoutRequest, listing: string): Pick<FetchPlan, "ref" | "object"> {
  const { repository, ref, commit } = request;
  const remote = new Map([...listing.matchAll(/^([0-9a-f]+)\t(.+)$/gm)].map(([, id = "", name = ""]) => [name, id]));
  if (commit) {
    if (!tagOf(ref)) return { ref, object: commit };
    const tag = remote.get(ref);
    if (tag && (remote.get(`${ref}^{}`) ?? tag) === commit) return { ref, object: tag };
    if (!request.refusesMovedTag) return { ref, object: commit };
    throw new Error(`The tag ${tagOf(ref)} has been moved or deleted since this run was started for ${commit}.`);
  }
  if (!ref) {
    const [branch, object] = [/^ref: (\S+)\tHEAD$/m.exec(listing)?.[1], remote.get("HEAD")];
    if (!branch || !object) throw new Error(`${repository} has no default branch to check out.`);
    return { ref: branch, object };
  }
  for (const name of ref.startsWith("refs/") ? [ref] : [BRANCHES + ref, TAGS + ref]) {
    const object = remote.get(name);
    if (object) return { ref: name, object };
  }
  throw new Error(`${repository} has no branch or tag ${quote(ref)}. A commit needs its whole id.`);
}

function prefixesFor({ ref, depth, tags }: CheckoutRequest): string[] {
  if (depth === 0) return [BRANCHES, TAGS];
  // For a short name the real action fetches every branch and tag that starts with it.
  if (ref && !ref.startsWith("refs/")) return [BRANCHES + ref, tags ? TAGS : TAGS + ref];
  return tags ? [TAGS] : [];
}

// The small files that stand in git for large ones.
import { git } from "./spawn.ts";
import { readBlobs } from "./trees.ts";

export type LfsPointer = { oid: string; size: number };

export const LARGEST_POINTER_BYTES = 1024;
const POINTERS_AT_ONCE = 5000;
const POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize (\d+)\n/;

export function parsePointer(bytes: Buffer): LfsPointer | undefined {
  if (bytes.length > LARGEST_POINTER_BYTES) return undefined;
  const [, oid, size] = POINTER.exec(bytes.toString()) ?? [];
  return oid ? { oid, size: Number(size) } : undefined;
}

/** The pointers in the history of these commits that no branch here has yet, or with `known`, that none of those has. */
export async function listNewPointers(directory: string, commits: string[], known?: string[]): Promise<LfsPointer[]> {
  const filters = [`--filter=blob:limit=${LARGEST_POINTER_BYTES + 1}`, "--filter=object:type=blob"];
  const walk = ["rev-list", "--objects", "--no-object-names", ...filters, "--ignore-missing", "--stdin"];
  const revisions = [...commits, ...(known ?? []).map((sha) => `^${sha}`)];
  const objects = await git(directory, known ? walk : [...walk, "--not", "--branches"], {
    input: revisions.map((sha) => `${sha}\n`).join(""),
  });
  const listing = await git(directory, ["cat-file", "--batch-check"], { input: objects });
  const blobs = [...listing.matchAll(/^(\w+) blob (\d+)$/gm)].map(([, sha = "", size]) => ({
    sha,
    size: Number(size),
  }));
  const pointers: LfsPointer[] = [];
  for (let start = 0; start < blobs.length; start += POINTERS_AT_ONCE) {
    const contents = await readBlobs(directory, blobs.slice(start, start + POINTERS_AT_ONCE));
    pointers.push(...contents.flatMap((bytes) => parsePointer(bytes) ?? []));
  }
  return pointers;
}

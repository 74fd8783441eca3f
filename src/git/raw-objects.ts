// Blobs, trees and commits, exactly as a client describes them. Nothing here moves a ref.
import { createHash } from "node:crypto";
import { MIB } from "../common/sizes.ts";
import type { Person } from "./commits.ts";
import { git, gitExcerpt, tryGit } from "./spawn.ts";
import { parseEntries, type TreeEntry } from "./trees.ts";
import { DURABLE } from "./update-refs.ts";

// GitHub's limit.
const LARGEST_TREE_LISTING = 7 * MIB;

export function blobId(content: Uint8Array): string {
  return createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex");
}

/** With one process, however many there are. */
export async function writeBlobs(directory: string, contents: Uint8Array[]): Promise<void> {
  if (contents.length === 0) return;
  const commands = contents.flatMap((content) => [Buffer.from(`blob\ndata ${content.length}\n`), content]);
  await git(directory, ["fast-import", "--quiet"], { input: Buffer.concat(commands), config: DURABLE });
}

/** The tree that a full id, or a ref's full name, leads to. */
export async function resolveTree(directory: string, name: string): Promise<string | undefined> {
  const { status, stdout } = await tryGit(directory, [
    "rev-parse",
    "--verify",
    "--quiet",
    "--end-of-options",
    `${name}^{tree}`,
  ]);
  return status === 0 ? stdout.toString().trim() : undefined;
}

export type TreeListing = { sha: string; entries: TreeEntry[]; isCut: boolean };

export async function readTree(directory: string, sha: string, isRecursive = false): Promise<TreeListing> {
  const args = ["ls-tree", "-z", "--long", ...(isRecursive ? ["-r", "-t"] : []), sha];
  const { bytes, isCut } = await gitExcerpt(directory, args, LARGEST_TREE_LISTING);
  return { sha, entries: parseEntries(bytes.toString()), isCut };
}

export type RawCommit = {
  tree: string;
  parents: string[];
  author: Person;
  committer: Person;
  message: string;
  signature?: string;
};

/** The message is kept as it is, since a signature covers every byte. */
export async function writeRawCommit(directory: string, commit: RawCommit): Promise<string> {
  const { tree, parents, author, committer, message, signature } = commit;
  const headers = [
    `tree ${tree}`,
    ...parents.map((parent) => `parent ${parent}`),
    `author ${identityOf(author)}`,
    `committer ${identityOf(committer)}`,
    ...(signature ? [`gpgsig ${signature.trimEnd().replaceAll("\n", "\n ")}`] : []),
  ];
  const input = `${headers.join("\n")}\n\n${message}`;
  return (await git(directory, ["hash-object", "-t", "commit", "-w", "--stdin"], { input, config: DURABLE })).trim();
}

function identityOf({ name, email, date }: Person): string {
  const zone = /T.*([+-]\d\d):?(\d\d)$/.exec(date)?.slice(1).join("") ?? "+0000";
  return `${name} <${email}> ${Math.floor(Date.parse(date) / 1000)} ${zone}`;
}

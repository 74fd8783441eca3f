// Moving objects between repositories without moving any ref.
import { Readable } from "node:stream";
import { refuse } from "../common/refusal.ts";
import { firstLine } from "../common/words.ts";
import { git, streamGit, tryGit } from "./spawn.ts";
import { DURABLE } from "./update-refs.ts";

/** The type of each of these objects that the repository has. */
export async function typesOf(directory: string, shas: string[]): Promise<Map<string, string>> {
  const input = shas.map((sha) => `${sha}\n`).join("");
  const listing = await git(directory, ["cat-file", "--batch-check"], { input });
  return new Map([...listing.matchAll(/^(\w+) (\w+) \d+$/gm)].map(([, sha = "", type = ""]) => [sha, type]));
}

/** All that `wanted` leads to and `held` does not. */
export async function streamPack(
  directory: string,
  wanted: string[],
  held: string[],
): Promise<ReadableStream<Uint8Array>> {
  const excluded = [...(await typesOf(directory, held)).keys()].map((sha) => `^${sha}`);
  const input = [...wanted, ...excluded].map((line) => `${line}\n`).join("");
  return streamGit(directory, ["pack-objects", "--revs", "--stdout", "--quiet", "--delta-base-offset"], { input });
}

/** A pack that refers to a missing object is refused whole, so a commit that is here has all its history. */
export async function storePack(
  directory: string,
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<void> {
  const input = Readable.toWeb(Readable.from(bytes)) as unknown as ReadableStream<Uint8Array>;
  const args = ["index-pack", "--stdin", "--check-self-contained-and-connected"];
  const { status, stderr } = await tryGit(directory, args, { input, config: DURABLE });
  // 1 says only that it builds on objects that were here already.
  if (status > 1) refuse("invalid", `That is not a whole pack: ${firstLine(stderr)}`);
}

// Moving objects between repositories without moving any ref.
import { mkdir, mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Readable } from "node:stream";
import { refuse } from "../common/refusal.ts";
import { firstLine } from "../common/words.ts";
import { git, streamGit, tryGit } from "./spawn.ts";
import { DURABLE } from "./update-refs.ts";

export const MOST_OBJECTS_ASKED_ABOUT = 10_000;

// As pre-receive.sh has it for a push.
const OVERSIZED = /^(\w+) (commit|tag|tree) (\d{8,})$/m;

type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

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
export async function storePack(directory: string, bytes: Bytes, env?: Record<string, string>): Promise<void> {
  const input = Readable.toWeb(Readable.from(bytes)) as unknown as ReadableStream<Uint8Array>;
  const args = ["index-pack", "--stdin", "--check-self-contained-and-connected"];
  const { status, stderr } = await tryGit(directory, args, { input, env, config: DURABLE });
  // 1 says only that it builds on objects that were here already.
  if (status > 1) refuse("invalid", `That is not a whole pack: ${firstLine(stderr)}`);
}

/** As `storePack`, with the limits of a push. The pack is kept aside until it has passed them. */
export async function storeCheckedPack(directory: string, bytes: Bytes): Promise<void> {
  const objects = resolve(directory, "objects");
  // Git clears away a folder of this name that a crash has left.
  const aside = await mkdtemp(join(objects, "tmp_objdir-"));
  try {
    await mkdir(join(aside, "pack"));
    const env = { GIT_OBJECT_DIRECTORY: aside };
    await storePack(directory, bytes, { ...env, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) });
    const listing = await git(directory, ["cat-file", "--batch-all-objects", "--unordered", "--batch-check"], { env });
    const [, sha, type, size] = OVERSIZED.exec(listing) ?? [];
    if (sha) refuse("too_large", `The ${type} ${sha} has ${size} bytes, and the limit is 10 MB.`);

    // Git finds a pack by its index, so that goes last.
    const names = (await readdir(join(aside, "pack"))).sort((a, b) => +a.endsWith(".idx") - +b.endsWith(".idx"));
    await mkdir(join(objects, "pack"), { recursive: true });
    for (const name of names) await rename(join(aside, "pack", name), join(objects, "pack", name));
  } finally {
    await rm(aside, { recursive: true, force: true });
  }
}

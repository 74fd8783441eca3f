// A backup is a plain tar: a notice, a manifest, the files of a data folder, and last a checksum of all of those.
import { createHash, type Hash } from "node:crypto";
import { json } from "node:stream/consumers";
import * as v from "valibot";
import { readTar, UnreadableTar } from "../common/tar.ts";

export const NOTICE = "README.txt";
export const MANIFEST = "manifest.json";
export const CHECKSUM = "checksum";
export const LARGEST_NOTE_BYTES = 4096;

export const KEY_WARNING =
  "It holds the application key, so whoever has it can read every secret. Keep it as safe as the server itself.";

const Manifest = v.object({ reviewos: v.string(), format: v.number(), created_at: v.string() });
export type Manifest = v.InferOutput<typeof Manifest>;

/** Nothing, if the file does not begin as a backup does. */
export async function manifestOf(file: string): Promise<Manifest | undefined> {
  const files = readTar(Bun.file(file));
  try {
    if ((await files.next()).value?.name !== NOTICE) return undefined;
    const { value: second } = await files.next();
    if (second?.name !== MANIFEST || second.size > LARGEST_NOTE_BYTES) return undefined;
    const manifest = await json(second.content);
    return v.is(Manifest, manifest) ? manifest : undefined;
  } catch (error) {
    if (error instanceof UnreadableTar || error instanceof SyntaxError) return undefined;
    throw error;
  } finally {
    await files.return(undefined);
  }
}

/** Over each file's name, size and bytes, in order. */
export class Checksum {
  readonly #hash: Hash = createHash("sha256");

  /** Passes the bytes on, and throws if there are not as many as was said. */
  async *through(name: string, size: number, bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    this.#hash.update(`${name}\0${size}\0`);
    let seen = 0;
    for await (const chunk of bytes) {
      seen += chunk.length;
      this.#hash.update(chunk);
      yield chunk;
    }
    if (seen !== size) throw new Error(`${name} has ${seen} bytes, where ${size} were expected.`);
  }

  toString(): string {
    return this.#hash.copy().digest("hex");
  }
}

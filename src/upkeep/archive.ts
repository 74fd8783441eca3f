// A backup is a plain tar: a notice, a manifest, the files of a data folder, and last a checksum of all of those.
import { createHash, type Hash } from "node:crypto";
import * as v from "valibot";

export const NOTICE = "README.txt";
export const MANIFEST = "manifest.json";
export const CHECKSUM = "checksum";

export const KEY_WARNING =
  "It holds the application key, so whoever has it can read every secret. Keep it as safe as the server itself.";

export const Manifest = v.object({ reviewos: v.string(), format: v.number(), created_at: v.string() });
export type Manifest = v.InferOutput<typeof Manifest>;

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

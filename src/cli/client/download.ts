import { createWriteStream } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { refuse } from "../../common/refusal.ts";
import { byteSize } from "../../common/sizes.ts";
import { quote } from "../../common/words.ts";
import { showProgress } from "../terminal.ts";

type Expected = { name: string; size: number; sha256: string };

/**
 * Nothing appears at the path until all of it has arrived and matches its checksum.
 * `unpack` makes a folder of the file, which is saved instead.
 */
export async function saveDownload(
  { body }: Response,
  expected: Expected,
  path: string,
  unpack?: (file: string, folder: string) => Promise<void>,
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = await mkdtemp(join(dirname(path), ".reviewos-"));
  const file = join(draft, "file");
  const folder = join(draft, "folder");
  try {
    await pipeline(verified(body ?? [], expected), createWriteStream(file));
    await unpack?.(file, folder);
    await rename(unpack ? folder : file, path);
  } finally {
    showProgress("");
    await rm(draft, { recursive: true, force: true });
  }
}

/** Passes a download on, showing how far it is, and refuses at the end unless it matches its checksum. */
async function* verified(
  parts: AsyncIterable<Uint8Array> | Uint8Array[],
  { name, size, sha256 }: Expected,
): AsyncGenerator<Uint8Array> {
  const hash = new Bun.SHA256();
  let received = 0;
  for await (const part of parts) {
    hash.update(part);
    received += part.length;
    showProgress(`${name}: ${byteSize(received)} of ${byteSize(size)}`);
    yield part;
  }
  if (hash.digest("hex") !== sha256) refuse("conflict", `${quote(name)} arrived damaged. Download it again.`);
}

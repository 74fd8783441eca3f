import { createWriteStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type ZipEntry, ZipFile } from "node:zlib";
import { messageOf, refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import { harmless } from "./terminal.ts";

/** Into a folder that does not exist yet. A job made the zip, so nothing is written unless all of it stays inside. */
export async function unzipArtifact(zipPath: string, folder: string): Promise<void> {
  const zip = await ZipFile.open(zipPath).catch((error) => {
    return refuse("conflict", `The artifact is not a zip that can be read: ${messageOf(error)}`);
  });
  await extract([...zip.valuesSync()], folder).finally(() => zip.close());
}

async function extract(entries: ZipEntry[], folder: string): Promise<void> {
  for (const { name, isSymlink } of entries) {
    const escapes = /^([/\\]|[a-z]:)/i.test(name) || name.split(/[/\\]/).includes("..");
    if (!escapes && !isSymlink) continue;
    const what = isSymlink ? "a symbolic link" : "a path outside its folder";
    refuse("conflict", `The artifact was not unpacked, because ${quote(harmless(name))} in it is ${what}.`);
  }

  await mkdir(folder);
  for (const entry of entries) {
    const path = join(folder, entry.name);
    await mkdir(entry.isDirectory ? path : dirname(path), { recursive: true });
    if (entry.isDirectory) continue;
    const mode = entry.mode & 0o100 ? 0o755 : 0o644;
    await pipeline(entry.contentIterator(), createWriteStream(path, { mode }));
  }
}

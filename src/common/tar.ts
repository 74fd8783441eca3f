// Tars of plain files as async iterables, through tar-stream. Bun's own archives are held whole in memory.
import { pipeline } from "node:stream/promises";
import { messageOf } from "./refusal.ts";

const HEADER_BYTES = 512;

export type TarEntry = {
  name: string;
  content: { size: number; stream(): AsyncIterable<Uint8Array> };
  modifiedAt?: number;
};

export async function* writeTar(entries: Iterable<TarEntry> | AsyncIterable<TarEntry>): AsyncGenerator<Uint8Array> {
  const tar = (await import("tar-stream")).pack();
  const fill = async (): Promise<void> => {
    for await (const { name, content, modifiedAt = 0 } of entries) {
      const entry = tar.entry({ name, size: content.size, mtime: new Date(modifiedAt) });
      await pipeline(content.stream(), entry as unknown as NodeJS.WritableStream);
    }
    tar.finalize();
  };
  fill().catch((error) => tar.destroy(error));
  yield* tar as AsyncIterable<Uint8Array>;
}

/** `start` is where its content lies in the tar. `content` can be read until the next file is asked for. */
export type TarFile = { name: string; size: number; start: number; content: AsyncIterable<Uint8Array> };

/** It is no tar, a header is damaged, or it ends inside a file. A cut between two files is for a checksum to find. */
export class UnreadableTar extends Error {}

export async function* readTar(file: Blob): AsyncGenerator<TarFile, undefined> {
  const tar = (await import("tar-stream")).extract();
  pipeline(file.stream(), tar as unknown as NodeJS.WritableStream).catch((error) => tar.destroy(error));
  for await (const entry of markingErrors(tar)) {
    const { name, size } = entry.header;
    yield {
      name,
      size,
      start: entry.offset + HEADER_BYTES,
      content: markingErrors(entry as AsyncIterable<Uint8Array>),
    };
    entry.resume();
  }
}

async function* markingErrors<Item>(items: AsyncIterable<Item>): AsyncGenerator<Item> {
  try {
    yield* items;
  } catch (error) {
    throw new UnreadableTar(messageOf(error));
  }
}

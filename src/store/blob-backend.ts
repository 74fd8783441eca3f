import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Content } from "./content.ts";

export type StoredBlob = { sha256: string; size: number };

/** Where the bytes of blobs are kept. */
export type BlobBackend = {
  /** Takes over a finished, synced file. The blob is durable once this resolves. */
  put: (sha256: string, file: string) => Promise<void>;
  get: (blob: StoredBlob) => Content;
  remove: (sha256: string) => Promise<void>;
};

export function diskBackend(folder: string): BlobBackend {
  const pathOf = (sha256: string): string => join(folder, sha256.slice(0, 2), sha256);
  return {
    async put(sha256, file) {
      const path = pathOf(sha256);
      const isNewFolder = await mkdir(dirname(path), { recursive: true });
      await rename(file, path);
      await syncFolder(dirname(path));
      if (isNewFolder) await syncFolder(folder);
    },
    get: ({ sha256 }) => Bun.file(pathOf(sha256)),
    remove: (sha256) => rm(pathOf(sha256), { force: true }),
  };
}

export async function syncFolder(folder: string): Promise<void> {
  await using handle = await open(folder, "r");
  await handle.sync();
}

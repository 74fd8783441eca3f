// The runner reads and writes among a job's files with its own rights, which an isolated job must not be able to borrow
// by leaving a link where a file is expected.
import { closeSync, fchmodSync, fstatSync, openSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { isInside } from "../machine/mounts.ts";
import { writableFolders } from "./folders.ts";
import { isIsolated, type Job } from "./job.ts";

/** Linux's flag for taking hold of a file without opening it, which for a pipe or a device would have effects. */
const O_PATH = 0o10000000;

const LARGEST_FILE_BYTES = 16 * 1024 * 1024;

/** `path` goes on meaning the same file, whatever the job does meanwhile. */
export type HeldFile = Disposable & { path: string };

/** Throws if the job is isolated and this is not one of its own ordinary files. */
export function holdJobFile(job: Job, path: string): HeldFile {
  if (!isIsolated(job)) return { path, [Symbol.dispose]() {} };
  const descriptor = openSync(path, O_PATH);
  const held = { path: `/proc/self/fd/${descriptor}`, [Symbol.dispose]: () => closeSync(descriptor) };
  const real = readlinkSync(held.path);
  const isOwn = writableFolders(job.folders).some((folder) => isInside(real, folder));
  if (isOwn && fstatSync(descriptor).isFile()) return held;
  held[Symbol.dispose]();
  throw new Error("it is not an ordinary file in the job's folders.");
}

export function tryToHold(job: Job, path: string): HeldFile | undefined {
  try {
    return holdJobFile(job, path);
  } catch {
    return undefined;
  }
}

export function readJobFile(job: Job, path: string): Buffer {
  using file = holdJobFile(job, path);
  if (Bun.file(file.path).size > LARGEST_FILE_BYTES) throw new Error("it is over the limit of 16 MiB.");
  return readFileSync(file.path);
}

export function readJobText(job: Job, path: string): string {
  return new TextDecoder().decode(readJobFile(job, path));
}

/** A new file, with a mode that does not depend on which user the job is. Its root folder keeps other users out. */
export function writeForJob(path: string, content: string | Uint8Array, mode = 0o644): void {
  const descriptor = openSync(path, "wx");
  try {
    fchmodSync(descriptor, mode);
    writeFileSync(descriptor, content);
  } finally {
    closeSync(descriptor);
  }
}

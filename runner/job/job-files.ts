// The runner reads and writes among a job's files with its own rights, which an isolated job must not be able to borrow
// by leaving a link where a file is expected. Every path given here is as the job sees it.
import {
  closeSync,
  type Dirent,
  existsSync,
  fchmodSync,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { isInside } from "../machine/mounts.ts";
import { type BareJob, isIsolated } from "./bare-job.ts";

/** Linux's flag for taking hold of a file without opening it, which for a pipe or a device would have effects. */
const O_PATH = 0o10000000;

const LARGEST_FILE_BYTES = 16 * 1024 * 1024;
const MOST_LINKS = 40;
const NOT_OWN = "it is missing, or is not an ordinary file in the job's folders.";

/** `path` goes on meaning the same file, whatever the job does meanwhile. */
export type HeldFile = Disposable & { path: string };

/** Where the path is on the runner's disk, going by its name alone. Nothing if it is not in the job's own folders. */
function onDisk({ machine }: BareJob, path: string): string | undefined {
  const mount = machine.ownFolders.findLast(({ target }) => isInside(path, target));
  return mount && mount.source + path.slice(mount.target.length);
}

/** The path with its links followed, as they lead on the job's machine. */
export function realJobPath(job: BareJob, path: string): string {
  if (!isIsolated(job)) return realpathSync(path);
  const pending = path.split("/");
  let real = "/";
  let links = 0;
  for (let part = pending.shift(); part !== undefined; part = pending.shift()) {
    const next = join(real, part);
    const file = onDisk(job, next);
    if (!file || !lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) {
      real = next;
      continue;
    }
    if (++links > MOST_LINKS) throw new Error("its links lead round in a circle.");
    const target = readlinkSync(file);
    if (target.startsWith("/")) real = "/";
    pending.unshift(...target.split("/"));
  }
  return real;
}

/** Throws if the job is isolated and this is not one of its own files or folders. */
export function holdJobPath(job: BareJob, path: string): HeldFile {
  if (!isIsolated(job)) return { path, [Symbol.dispose]() {} };
  const file = onDisk(job, realJobPath(job, path));
  if (!file || !existsSync(file)) throw new Error(NOT_OWN);
  const descriptor = openSync(file, O_PATH);
  const held = { path: `/proc/self/fd/${descriptor}`, [Symbol.dispose]: () => closeSync(descriptor) };
  // The job may have put a link on the way since its links were followed.
  const real = readlinkSync(held.path);
  const isOwn = job.machine.ownFolders.some(({ source }) => isInside(real, source));
  const stats = fstatSync(descriptor);
  if (isOwn && (stats.isFile() || stats.isDirectory())) return held;
  held[Symbol.dispose]();
  throw new Error(NOT_OWN);
}

export function tryToHold(job: BareJob, path: string): HeldFile | undefined {
  try {
    return holdJobPath(job, path);
  } catch {
    return undefined;
  }
}

/** Nothing for what is not there, or is not the job's own. Links are followed. */
export function statJobPath(job: BareJob, path: string): Stats | undefined {
  try {
    using held = holdJobPath(job, path);
    return statSync(held.path);
  } catch {
    return undefined;
  }
}

export function listJobFolder(job: BareJob, path: string): Dirent[] {
  using held = holdJobPath(job, path);
  return readdirSync(held.path, { withFileTypes: true });
}

export function readJobFile(job: BareJob, path: string): Buffer {
  using file = holdJobPath(job, path);
  if (Bun.file(file.path).size > LARGEST_FILE_BYTES) throw new Error("it is over the limit of 16 MiB.");
  return readFileSync(file.path);
}

export function readJobText(job: BareJob, path: string): string {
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

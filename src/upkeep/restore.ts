import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { open, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { refuse } from "../common/refusal.ts";
import { readTar, UnreadableTar } from "../common/tar.ts";
import { isTreePath } from "../git/trees.ts";
import { DATABASE_FILE, RESTORE_DRAFT } from "../store/app.ts";
import { syncFolder } from "../store/blob-backend.ts";
import { lockFolder } from "../store/folder-lock.ts";
import { requireReadable } from "../store/migrate.ts";
import { CHECKSUM, Checksum, LARGEST_NOTE_BYTES, MANIFEST, type Manifest, manifestOf, NOTICE } from "./archive.ts";
import { onInterrupt } from "./interruption.ts";

// In the draft: the names that are being moved out of it.
const MOVING = "moving.txt";
const NOT_DATA = [RESTORE_DRAFT, "server.lock", "lost+found"];

/** Into a folder that is empty or does not exist. Nothing is put in place until all of it has been checked. */
export async function restoreBackup(file: string, folder: string): Promise<Manifest> {
  const manifest = await readManifest(file);
  requireReadable(file, manifest.format);
  // Inside it, because a data folder is often a mount point, which nothing can be renamed onto.
  const draft = join(folder, RESTORE_DRAFT);
  const present = await readdir(folder).catch(() => []);
  const spare = [...NOT_DATA, ...halfMoved(folder, draft)];
  if (present.some((name) => !spare.includes(name))) {
    refuse(
      "conflict",
      `${folder} is not empty. Restore into a new folder, or stop the server and move this one aside.`,
    );
  }

  using _lock = lockFolder(folder);
  const undo = (): void => {
    for (const name of halfMoved(folder, draft)) rmSync(join(folder, name), { recursive: true, force: true });
    rmSync(draft, { recursive: true, force: true, maxRetries: 3 });
  };
  using _interruption = onInterrupt(undo);
  undo();
  try {
    await unpack(file, draft);
    moveIntoPlace(draft, folder);
    await syncFolder(folder);
    return manifest;
  } catch (error) {
    if (!(error instanceof UnreadableTar)) throw error;
    return refuse("conflict", `${file} is damaged or cut short (${error.message}). Nothing was restored.`);
  } finally {
    undo();
  }
}

/** The database goes last, so a folder that has one is whole. */
function moveIntoPlace(draft: string, folder: string): void {
  chmodSync(folder, 0o700);
  const others = readdirSync(draft).filter((name) => ![DATABASE_FILE, NOTICE, MANIFEST, MOVING].includes(name));
  writeFileSync(join(draft, MOVING), others.join("\n"), { flush: true });
  for (const name of [...others, DATABASE_FILE]) renameSync(join(draft, name), join(folder, name));
}

/** What an unfinished restore has already put in the folder. */
function halfMoved(folder: string, draft: string): string[] {
  if (existsSync(join(folder, DATABASE_FILE)) || !existsSync(join(draft, MOVING))) return [];
  const listed = readFileSync(join(draft, MOVING), "utf8").split("\n");
  return readdirSync(folder).filter((name) => listed.includes(name));
}

async function readManifest(file: string): Promise<Manifest> {
  if (!(await Bun.file(file).exists())) refuse("not_found", `There is no file ${file}.`);
  const manifest = await manifestOf(file);
  if (manifest) return manifest;
  return refuse(
    "conflict",
    `${file} is not a backup of reviewos. If it has been compressed or encrypted, undo that first.`,
  );
}

async function unpack(file: string, draft: string): Promise<void> {
  const damaged = (how: string): never => refuse("conflict", `${file} is ${how}. Nothing was restored.`);
  const checksum = new Checksum();
  const folders = new Set<string>();
  for await (const { name, size, content } of readTar(Bun.file(file))) {
    if (name === CHECKSUM) {
      if (size > LARGEST_NOTE_BYTES || (await text(content)) !== String(checksum)) {
        damaged("damaged: its checksum is wrong");
      }
      for (const folder of folders) await syncFolder(folder);
      return;
    }
    if (!isTreePath(name)) damaged("damaged: it names a file outside the data folder");

    const path = join(draft, name);
    // Not in the background, where it could make the draft again just after an interruption has removed it.
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    folders.add(dirname(path));
    await using output = await open(path, "wx", 0o600);
    for await (const bytes of checksum.through(name, size, content)) await output.writeFile(bytes);
    await output.sync();
    // Git knows a repository by these folders, even when they are empty.
    if (name.endsWith(".git/HEAD")) {
      for (const inner of ["refs", "objects"]) mkdirSync(join(dirname(path), inner), { recursive: true });
    }
  }
  damaged("cut short");
}

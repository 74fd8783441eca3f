// The database is copied first. Everything else is only ever added to, or is removed by sweeps that the backup holds off,
// so all that the copy refers to is still there to be read afterwards.
import { existsSync, readFileSync } from "node:fs";
import { open, readdir, rename, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { version } from "../../package.json";
import { refuse } from "../common/refusal.ts";
import { type TarEntry, writeTar } from "../common/tar.ts";
import { isoTime } from "../common/time.ts";
import { git } from "../git/spawn.ts";
import { DATABASE_FILE, type DataFolder, KEY_FILE } from "../store/app.ts";
import { syncFolder } from "../store/blob-backend.ts";
import { backendOf, keptBlobs, type StoredBlob } from "../store/blobs.ts";
import { Db } from "../store/database.ts";
import { lockForBackup } from "../store/folder-lock.ts";
import { ApplicationKey } from "../store/key.ts";
import { readableFormat } from "../store/migrate.ts";
import { CHECKSUM, Checksum, KEY_WARNING, MANIFEST, type Manifest, manifestOf, NOTICE } from "./archive.ts";
import { BackupDraft, removeAbandonedDrafts } from "./backup-draft.ts";
import { actionMirrors, namesUnder } from "./git-folders.ts";

/** `missing` names what the database refers to and the data folder has lost. */
export type BackupSummary = { format: number; bytes: number; repositories: number; missing: string[] };

type Snapshot = {
  folder: string;
  key: string;
  format: number;
  repositoryIds: number[];
  lastJobId: number;
  blobs: StoredBlob[];
};

const OPERATORS_FILES = ["reviewos.toml", "runner.toml", "ssh-host.key"];
const GIT_FILES = /^(HEAD|config|shallow|objects\/([\da-f]{2}\/[\da-f]{38}|pack\/pack-\w+\.(pack|idx|mtimes)))$/;

export async function writeBackup(dataFolder: DataFolder, file: string): Promise<BackupSummary> {
  await requireReplaceable(file);
  using _lock = lockForBackup(dataFolder.folder);
  await removeAbandonedDrafts(dirname(file));
  using folder = new BackupDraft(file);
  const draft = folder.path;
  const snapshot = takeSnapshot(dataFolder, draft);
  const missing: string[] = [];
  await using output = await open(join(draft, "backup.tar"), "wx", 0o600);
  for await (const bytes of writeTar(withChecksum(contents(dataFolder, snapshot, missing))))
    await output.writeFile(bytes);
  await output.sync();
  await rename(join(draft, "backup.tar"), file);
  await syncFolder(dirname(file));
  return {
    format: snapshot.format,
    bytes: (await output.stat()).size,
    repositories: snapshot.repositoryIds.length,
    missing,
  };
}

async function requireReplaceable(file: string): Promise<void> {
  if (!existsSync(dirname(file))) refuse("not_found", `The folder ${dirname(file)} does not exist.`);
  const found = await stat(file).catch(() => undefined);
  if (!found || (found.isFile() && found.size === 0)) return;
  if (found.isFile() && (await manifestOf(file))) return;
  refuse("conflict", `${file} exists, and is not an earlier backup. Name a new file.`);
}

/** It is not brought up to date, so a new release can back up the folder of an old one that is still serving. */
function takeSnapshot({ folder }: DataFolder, draft: string): Snapshot {
  using live = new Db(join(folder, DATABASE_FILE));
  const format = readableFormat(live);
  live.copyTo(join(draft, DATABASE_FILE));
  const key = readFileSync(join(folder, KEY_FILE), "utf8");

  using db = new Db(join(draft, DATABASE_FILE));
  try {
    new ApplicationKey(db, join(folder, KEY_FILE));
    if (readFileSync(join(folder, KEY_FILE), "utf8") !== key) throw new Error("The key has changed.");
  } catch {
    refuse("conflict", `${KEY_FILE} does not open the database. If it was being rotated just now, run this again.`);
  }
  const [lastJobId = 0] = db.column<number>("SELECT seq FROM sqlite_sequence WHERE name = 'jobs'");
  return {
    folder: draft,
    key,
    format,
    repositoryIds: db
      // Every column, because a folder of the first format has no deletedAt.
      .all<{ id: number; deletedAt?: number }>("SELECT * FROM repositories")
      .flatMap(({ id, deletedAt }) => (deletedAt ? [] : id)),
    lastJobId,
    blobs: keptBlobs(db),
  };
}

function text(name: string, content: string): TarEntry {
  return { name, content: new Blob([content]) };
}

/** As far as it reaches now, which for a log may be short of where it ends. */
async function fileAt(name: string, path: string): Promise<TarEntry> {
  const { size, mtimeMs } = await stat(path);
  return { name, modifiedAt: mtimeMs, content: size > 0 ? Bun.file(path).slice(0, size) : new Blob() };
}

async function* withChecksum(entries: AsyncIterable<TarEntry>): AsyncGenerator<TarEntry> {
  const checksum = new Checksum();
  for await (const { name, content, modifiedAt = Date.now() } of entries) {
    const stream = (): AsyncIterable<Uint8Array> => checksum.through(name, content.size, content.stream());
    yield { name, modifiedAt, content: { size: content.size, stream } };
  }
  yield text(CHECKSUM, String(checksum));
}

async function* contents(dataFolder: DataFolder, snapshot: Snapshot, missing: string[]): AsyncGenerator<TarEntry> {
  const { folder, settings } = dataFolder;
  const manifest: Manifest = { reviewos: version, format: snapshot.format, created_at: isoTime(Date.now()) };
  yield text(NOTICE, `A backup of a reviewos server, for "reviewos admin restore".\n${KEY_WARNING}\n`);
  yield text(MANIFEST, JSON.stringify(manifest));
  yield fileAt(DATABASE_FILE, join(snapshot.folder, DATABASE_FILE));

  const repositories = snapshot.repositoryIds.map((id) => `repositories/${id}.git`);
  for (const name of [...repositories, ...(await actionMirrors(folder))]) {
    if (existsSync(join(folder, name, "HEAD"))) yield* gitFiles(folder, name);
    else missing.push(name);
  }

  // A job that began after the copy would leave its log to the next job with its id.
  for (const name of await namesUnder(folder, "logs/*/*.log")) {
    if (Number.parseInt(basename(name), 10) <= snapshot.lastJobId) yield fileAt(name, join(folder, name));
  }

  const backend = backendOf(dataFolder);
  for (const blob of snapshot.blobs) {
    const name = `blobs/${blob.sha256.slice(0, 2)}/${blob.sha256}`;
    const content = backend.get(blob);
    if (content.size === blob.size) yield { name, content };
    else missing.push(name);
  }

  // The keys come last, so that what a killed backup leaves behind opens nothing.
  const certificates = [settings.tls_certificate, settings.tls_key].flatMap((path) => path ?? []);
  const certificateNames = certificates.map((path) => relative(folder, resolve(folder, path)));
  for (const name of new Set([...OPERATORS_FILES, ...certificateNames])) {
    if (!name.startsWith("..") && existsSync(join(folder, name))) yield fileAt(name, join(folder, name));
  }
  yield text(KEY_FILE, snapshot.key);
}

/** The refs are read before the objects are listed, so each leads to objects that are there. */
async function* gitFiles(folder: string, name: string): AsyncGenerator<TarEntry> {
  const directory = join(folder, name);
  yield text(`${name}/packed-refs`, await git(directory, ["for-each-ref", "--format=%(objectname) %(refname)"]));
  const objects = (await readdir(join(directory, "objects"))).filter((each) => /^([\da-f]{2}|pack)$/.test(each));
  for (const inner of ["", ...objects.map((each) => `objects/${each}/`)]) {
    const paths = (await readdir(join(directory, inner))).map((each) => inner + each);
    for (const path of paths.filter((each) => GIT_FILES.test(each))) {
      yield fileAt(`${name}/${path}`, join(directory, path));
    }
  }
}

// Checks a data folder, whether or not it is being served, and changes nothing in it.
import { createHash } from "node:crypto";
import { accessSync, constants, existsSync, readdirSync, readFileSync, statfsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { createSecureContext } from "node:tls";
import { messageOf } from "../common/refusal.ts";
import { byteSize, GIB, MIB } from "../common/sizes.ts";
import { count, firstLine } from "../common/words.ts";
import { typesOf } from "../git/packs.ts";
import { tryGit } from "../git/spawn.ts";
import { findStaleLocks } from "../git/stale-locks.ts";
import { requireGit } from "../git/version.ts";
import { DATABASE_FILE, type DataFolder, KEY_FILE } from "../store/app.ts";
import { backendOf, keptBlobs, type StoredBlob } from "../store/blobs.ts";
import type { Content } from "../store/content.ts";
import { Db } from "../store/database.ts";
import { ApplicationKey } from "../store/key.ts";
import { CURRENT_FORMAT, readableFormat } from "../store/migrate.ts";
import { loadSettings } from "../store/settings.ts";
import { gitFolders } from "./git-folders.ts";

export type Diagnosis = { check: string; state: "ok" | "warning" | "failed"; message: string };

type Verdict = Omit<Diagnosis, "check">;

/** `isThorough` reads every byte, where otherwise it is enough that each thing is there. */
type CheckOptions = { folder: string; isThorough: boolean };

const ok = (message: string): Verdict => ({ state: "ok", message });
const warning = (message: string): Verdict => ({ state: "warning", message });
const failed = (message: string): Verdict => ({ state: "failed", message });

const MOST_NAMED = 5;

const CHECKS: Record<string, (options: CheckOptions) => Verdict | Promise<Verdict>> = {
  settings: checkSettings,
  disk: checkDisk,
  database: checkDatabase,
  key: checkKey,
  git: checkGit,
  repositories: checkRepositories,
  blobs: checkBlobs,
};

export async function* examine(folder: string, isThorough: boolean): AsyncGenerator<Diagnosis> {
  for (const [check, run] of Object.entries(CHECKS)) {
    yield { check, ...(await Promise.try(run, { folder, isThorough }).catch((error) => failed(messageOf(error)))) };
  }
}

function firstFew(names: string[]): string {
  const others = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join("; ") + (others > 0 ? `; and ${others} more` : "");
}

function openDatabase(folder: string): Db {
  return new Db(join(folder, DATABASE_FILE));
}

function checkSettings({ folder }: CheckOptions): Verdict {
  const { listen, url, tls_certificate, tls_key, secret_stores } = loadSettings(folder, {});
  if (Boolean(tls_certificate) !== Boolean(tls_key)) return failed("TLS needs both tls_certificate and tls_key.");
  if (tls_certificate && tls_key) {
    const [cert, key] = [tls_certificate, tls_key].map((path) => readFileSync(resolve(folder, path)));
    createSecureContext({ cert, key });
  }
  for (const [name, store] of Object.entries(secret_stores)) {
    const path = resolve(folder, "vault" in store ? store.token_file : store.directory);
    if (!existsSync(path)) return failed(`The secret store ${name} needs ${path}, which does not exist.`);
  }
  if (/^(127\.|localhost:|\[::1\])/.test(listen)) return ok(`It listens on ${listen}.`);
  if (!url) return warning(`It listens on ${listen} with no url, so links and runners may be given the wrong address.`);
  return url.startsWith("https:")
    ? ok(`It is at ${url}.`)
    : warning(`${url} is plain HTTP, so tokens cross the network unencrypted.`);
}

function checkDisk({ folder }: CheckOptions): Verdict {
  accessSync(folder, constants.W_OK);
  const { bavail, blocks, bsize, files, ffree } = statfsSync(folder);
  const free = bavail * bsize;
  const room = `${byteSize(free)} of ${byteSize(blocks * bsize)} is free.`;
  const advice = "Make room, or shorten what the retention settings keep.";
  if (free < 50 * MIB) return failed(`${room} ${advice}`);
  if (files > 0 && ffree < files / 100) return warning(`The disk is running out of inodes. ${advice}`);
  // An upgrade starts by copying the database.
  return free < GIB + statSync(join(folder, DATABASE_FILE)).size ? warning(`${room} ${advice}`) : ok(room);
}

function checkDatabase({ folder }: CheckOptions): Verdict {
  using db = openDatabase(folder);
  const format = readableFormat(db);
  const faults = [
    ...db.column<string>("PRAGMA integrity_check").filter((line) => line !== "ok"),
    ...new Set(db.column<string>("PRAGMA foreign_key_check").map((table) => `${table} refers to a row that is gone`)),
  ];
  if (faults.length > 0) return failed(`${firstFew(faults)}. Restore a backup.`);
  const upgrade = format < CURRENT_FORMAT ? ` The next start brings it to ${CURRENT_FORMAT}.` : "";
  return ok(`Format ${format}, and intact.${upgrade}`);
}

function checkKey({ folder }: CheckOptions): Verdict {
  using db = openDatabase(folder);
  const file = join(folder, KEY_FILE);
  new ApplicationKey(db, file);
  const isShared = (statSync(file).mode & 0o077) !== 0;
  return isShared ? warning(`Other users may read it. Run: chmod 600 ${file}`) : ok("It opens the database.");
}

async function checkGit(): Promise<Verdict> {
  return ok(`Version ${await requireGit()}.`);
}

/** Paths within the data folder. */
async function staleLocksIn(folder: string): Promise<string[]> {
  const paths: string[] = [];
  for (const name of await gitFolders(folder)) {
    paths.push(...(await findStaleLocks(join(folder, name))).map((lock) => join(name, lock)));
  }
  return paths;
}

async function checkRepositories({ folder, isThorough }: CheckOptions): Promise<Verdict> {
  using db = openDatabase(folder);
  const root = join(folder, "repositories");
  // Listed first, so that one which is created meanwhile is not taken for a stray.
  const strays = new Set(existsSync(root) ? readdirSync(root) : []);
  const rows = db.all<{ id: number; fullName: string; deletedAt?: number }>(
    `SELECT repositories.*, accounts.name || '/' || repositories.name AS fullName
     FROM repositories JOIN accounts ON accounts.id = ownerId`,
  );
  for (const { id } of rows) strays.delete(`${id}.git`);
  const repositories = rows.filter(({ deletedAt }) => !deletedAt);
  const faults: string[] = [];
  for (const { id, fullName } of repositories) {
    const tips = db.column<string>("SELECT DISTINCT sha FROM refs WHERE repositoryId = $id", { id });
    const fault = await whyDamaged(join(root, `${id}.git`), tips, isThorough);
    if (fault) faults.push(`${fullName} (${id}.git): ${fault}`);
  }
  if (faults.length > 0) {
    return failed(`${firstFew(faults)}. Restore a backup, or push from a clone into a new repository.`);
  }
  const locks = await staleLocksIn(folder);
  const warnings = [
    strays.size > 0 &&
      `The database does not know ${firstFew([...strays])}. Move that out of ${root}, before a new repository gets its id.`,
    locks.length > 0 &&
      `Git seems to have left locks behind: ${firstFew(locks)}. The server removes them when it starts, or meets one.`,
  ].filter(Boolean);
  if (warnings.length > 0) return warning(warnings.join(" "));
  return ok(`${count(repositories.length, "repository", "repositories")}, intact.`);
}

async function whyDamaged(directory: string, tips: string[], isThorough: boolean): Promise<string | undefined> {
  if (!existsSync(join(directory, "HEAD"))) return "its folder is missing";
  const depth = isThorough ? [] : ["--connectivity-only"];
  const { status, stdout, stderr } = await tryGit(directory, ["fsck", "--no-dangling", "--no-progress", ...depth]);
  if (status !== 0) return firstLine(String(stdout) + stderr);
  const held = await typesOf(directory, tips);
  const lost = tips.find((sha) => !held.has(sha));
  return lost && `${lost} was pushed, and is not there`;
}

async function checkBlobs({ folder, isThorough }: CheckOptions): Promise<Verdict> {
  using db = openDatabase(folder);
  const dataFolder: DataFolder = { folder, settings: loadSettings(folder, {}) };
  const blobs = keptBlobs(db);
  const backend = backendOf(dataFolder);
  const faults: string[] = [];
  for (const blob of blobs) {
    const fault = await whyWrong(blob, backend.get(blob), isThorough).catch(messageOf);
    if (fault) faults.push(`${blob.sha256}: ${fault}`);
  }
  if (faults.length > 0) return failed(`${firstFew(faults)}. Copy each from a backup's blobs/ folder.`);
  return ok(`${count(blobs.length, "blob")}, ${byteSize(blobs.reduce((sum, { size }) => sum + size, 0))} in all.`);
}

async function whyWrong(
  { sha256, size }: StoredBlob,
  content: Content,
  isThorough: boolean,
): Promise<string | undefined> {
  if (content.size !== size) return "it is missing or cut short";
  // Reading the last byte is what shows that a bucket has it.
  const checked = isThorough ? content : content.slice(Math.max(size - 1, 0), size);
  const hash = createHash("sha256");
  for await (const chunk of checked.stream()) hash.update(chunk);
  return isThorough && hash.digest("hex") !== sha256 ? "its bytes have changed" : undefined;
}

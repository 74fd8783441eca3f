import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { refuse } from "../common/refusal.ts";
import { Clock, type Readings, systemReadings } from "./clock.ts";
import { Db, type Synchronous } from "./database.ts";
import { ApplicationKey } from "./key.ts";
import { migrate } from "./migrate.ts";
import { Outbox } from "./outbox.ts";
import { newProcessState, type ProcessState } from "./process-state.ts";
import { loadSettings, type Settings } from "./settings.ts";
import { Signals, type Topic } from "./signals.ts";

/** One open data folder. */
export type App = ProcessState & {
  folder: string;
  db: Db;
  key: ApplicationKey;
  settings: Settings;
  /** The origin at which people reach the server. */
  url: string;
  signals: Signals;
  outbox: Outbox;
  clock: Clock;
  /** The time. It stands still during a transaction, so that a pause in the middle of one expires nothing. */
  now: () => number;
};

/** Enough of an `App` to find its files. */
export type DataFolder = Pick<App, "folder" | "settings">;

export const DATABASE_FILE = "reviewos.db";
export const KEY_FILE = "application.key";
/** The folder in which a restore unpacks its backup. */
export const RESTORE_DRAFT = ".restoring";

const OWN_FOLDERS = ["repositories", "logs", "blobs", "actions"];
const OTHERS = 0o007;

export type OpenOptions = { readClock?: () => Readings; synchronous?: Synchronous };

/** Opens the data folder, creating it and bringing its format up to date as needed. */
export function openApp(path: string, flags: Record<string, unknown> = {}, options: OpenOptions = {}): App {
  const { readClock = systemReadings(), synchronous } = options;
  const folder = resolve(path);
  if (existsSync(join(folder, RESTORE_DRAFT)) && !existsSync(join(folder, DATABASE_FILE))) {
    refuse(
      "conflict",
      `A restore into ${folder} has not finished. If it was stopped, run "reviewos admin restore" again.`,
    );
  }
  const settings = loadSettings(folder, flags);
  const isNew = mkdirSync(folder, { recursive: true, mode: 0o700 });
  // The default is in the current folder, which is often a working tree, and the key must not be committed.
  if (isNew) writeFileSync(join(folder, ".gitignore"), "*\n");
  keepPrivate(folder);

  const db = new Db(join(folder, DATABASE_FILE), synchronous);
  migrate(db, join(folder, DATABASE_FILE));
  const key = new ApplicationKey(db, join(folder, KEY_FILE));
  const url = settings.url ?? `${settings.tls_certificate ? "https" : "http"}://${settings.listen}`;
  const clock = new Clock(readClock);
  db.beforeTransaction = () => clock.check();
  const now = (): number => (db.isInTransaction ? clock.checkedAt : clock.now());
  const outbox = new Outbox(db, now);
  return { ...newProcessState(), folder, db, key, settings, url, signals: new Signals(), outbox, clock, now };
}

/**
 * A folder that was made beforehand is often open to every user. It may hold other things, and may even be /tmp, so only
 * what is ours is closed.
 */
function keepPrivate(folder: string): void {
  if ((statSync(folder).mode & OTHERS) === 0) return;
  for (const name of OWN_FOLDERS) mkdirSync(join(folder, name), { recursive: true });
  // SQLite gives its other files the mode of this one.
  if (!existsSync(join(folder, DATABASE_FILE))) writeFileSync(join(folder, DATABASE_FILE), "", { flag: "a" });
  for (const name of readdirSync(folder).filter(
    (each) => OWN_FOLDERS.includes(each) || each.startsWith(DATABASE_FILE),
  )) {
    const { mode = 0 } = statSync(join(folder, name), { throwIfNoEntry: false }) ?? {};
    if (mode & OTHERS) chmodSync(join(folder, name), mode & ~OTHERS);
  }
}

/** Wakes whoever waits on the topics, once the current transaction has committed. */
export function announce({ db, signals }: App, ...topics: Topic[]): void {
  db.afterCommit(() => {
    for (const topic of topics) signals.send(topic);
  });
}

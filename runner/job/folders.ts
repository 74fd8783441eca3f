import { mkdirSync, mkdtempSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { isAlive } from "../machine/processes.ts";
import { runProgram } from "../machine/programs.ts";

/** A job's folder on the runner's disk. `name` is unique, and marks the job's processes and containers too. */
export type JobRoot = { root: string; name: string };

/**
 * One job's folders. An isolated job cannot write in `root`, so it cannot put a link in the place of one of the others.
 * The runner finds what is in the first four through `job-files.ts`. The rest have one path for the job and the runner.
 */
export type Folders = JobRoot & {
  home: string;
  /** Holds the workspace and `temp`. */
  work: string;
  workspace: string;
  temp: string;
  /** Where `home` is on the runner's disk. */
  homeOnDisk: string;
  /** Steps' scripts, and the files that they answer in. */
  commandFiles: string;
  /** The job's own copies of actions. */
  actions: string;
  /** The runner's files that the job may read. */
  scratch: string;
  /** The runner's files that it may not. */
  hidden: string;
};

/** A job's name says whose it is, so that a folder which a crash has left can be told from one in use. */
const OF_THIS_MACHINE = `job-${Bun.hash.crc32(hostname()).toString(36)}-`;
const SLOT = /^job-\d+$/;
const inUse = new Set<string>();

/** `home` is where the job is to see its home, if not where it is. */
export function makeFolders(work: string, repositoryName: string, home?: string): Folders {
  const { root, name } = takeSlot(work);
  const onDisk = {
    root,
    name,
    ...underHome(join(root, "home"), repositoryName),
    homeOnDisk: join(root, "home"),
    commandFiles: join(root, "commands"),
    actions: join(root, "actions"),
    scratch: join(root, "scratch"),
    hidden: join(root, "hidden"),
  };
  const { workspace, temp, commandFiles, actions, scratch, hidden } = onDisk;
  for (const folder of [workspace, temp, commandFiles, actions, scratch, hidden])
    mkdirSync(folder, { recursive: true });
  return home ? { ...onDisk, ...underHome(home, repositoryName) } : onDisk;
}

/** The same folders as a process on the runner's own machine sees them. */
export function foldersOnDisk(folders: Folders): Folders {
  return { ...folders, ...underHome(folders.homeOnDisk, basename(folders.workspace)) };
}

/** Laid out as on GitHub, where workflows rely on the workspace's parent being theirs, and move files among these. */
function underHome(home: string, repositoryName: string): Pick<Folders, "home" | "work" | "workspace" | "temp"> {
  const work = join(home, "work");
  return { home, work, workspace: join(work, repositoryName, repositoryName), temp: join(work, "_temp") };
}

/** Takes the lowest free number, so that paths repeat from job to job and the caches that depend on them hit. */
function takeSlot(work: string): JobRoot {
  const draft = realpathSync(mkdtempSync(join(work, `${OF_THIS_MACHINE}${process.pid}-`)));
  const name = basename(draft);
  inUse.add(name);
  writeFileSync(join(draft, "name"), name);
  for (let slot = 1; ; slot++) {
    const root = join(dirname(draft), `job-${slot}`);
    try {
      renameSync(draft, root);
      return { root, name };
    } catch (error) {
      if (!["ENOTEMPTY", "EEXIST"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    }
  }
}

/** Frees the job's number at once, and then removes its files. */
export async function removeJobFolder({ root, name }: JobRoot, remove = removeFolder): Promise<void> {
  const aside = join(dirname(root), name);
  try {
    renameSync(root, aside);
    await remove(aside);
  } finally {
    inUse.delete(name);
  }
}

/** The folders of jobs whose runner died, or failed to remove them. */
export async function abandonedFolders(work: string): Promise<JobRoot[]> {
  const all = (await readdir(work)).map((entry) => {
    const root = join(work, entry);
    return { root, name: SLOT.test(entry) ? nameIn(root) : entry };
  });
  return all.filter(({ name }) => {
    const pid = Number.parseInt(name.slice(OF_THIS_MACHINE.length), 10);
    return name.startsWith(OF_THIS_MACHINE) && (pid === process.pid ? !inUse.has(name) : !isAlive(pid));
  });
}

function nameIn(root: string): string {
  try {
    return basename(readFileSync(join(root, "name"), "utf8"));
  } catch {
    // Its job has just ended.
    return "";
  }
}

export async function removeFolder(folder: string): Promise<void> {
  try {
    await rm(folder, { recursive: true, force: true });
  } catch {
    // Go's module cache, for one, makes its folders read-only.
    await runProgram(["chmod", "-R", "u+rwX", folder]).catch(() => {});
    await rm(folder, { recursive: true, force: true });
  }
}

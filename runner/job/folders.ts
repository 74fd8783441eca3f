import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { basename, join } from "node:path";
import { isAlive } from "../machine/processes.ts";

/**
 * One job's folders. The workspace holds only the checkout; everything of the runner's is beside it.
 * An isolated job cannot write in `root`, so it cannot put a link in the place of one of the others.
 */
export type Folders = {
  root: string;
  /** Holds the workspace. */
  work: string;
  workspace: string;
  temp: string;
  commandFiles: string;
  /** The runner's files that the job may read. */
  scratch: string;
  /** The runner's files that it may not. */
  hidden: string;
  /** An isolated job's own home, /tmp, tool cache and copies of actions. */
  home: string;
  tmp: string;
  tools: string;
  actions: string;
};

/** A folder's name says whose it is, so that one which a crash has left can be told from one in use. */
const OF_THIS_MACHINE = `job-${Bun.hash.crc32(hostname()).toString(36)}-`;
const inUse = new Set<string>();

export function makeFolders(work: string, repositoryName: string): Folders {
  const root = realpathSync(mkdtempSync(join(work, `${OF_THIS_MACHINE}${process.pid}-`)));
  inUse.add(basename(root));
  const folders = {
    root,
    work: join(root, "work"),
    // The name is doubled as on GitHub, where workflows rely on the parent being theirs to write in.
    workspace: join(root, "work", repositoryName, repositoryName),
    temp: join(root, "temp"),
    commandFiles: join(root, "commands"),
    scratch: join(root, "scratch"),
    hidden: join(root, "hidden"),
    home: join(root, "home"),
    tmp: join(root, "tmp"),
    tools: join(root, "tools"),
    actions: join(root, "actions"),
  };
  const { workspace, temp, commandFiles, scratch } = folders;
  for (const folder of [workspace, temp, commandFiles, scratch]) mkdirSync(folder, { recursive: true });
  return folders;
}

/** A job that runs only on the host has no use for these. */
export function makeRemainingFolders({ hidden, home, tmp, tools, actions }: Folders): void {
  for (const folder of [hidden, home, tmp, tools, actions]) mkdirSync(folder, { recursive: true });
}

export function writableFolders({ work, temp, commandFiles, home, tools, actions }: Folders): string[] {
  return [work, temp, commandFiles, home, tools, actions];
}

/** Marks the job's processes and containers too. */
export function jobName({ root }: Pick<Folders, "root">): string {
  return basename(root);
}

/** The roots of jobs whose runner died. */
export async function abandonedFolders(work: string): Promise<string[]> {
  const names = (await readdir(work)).filter((name) => {
    const pid = Number.parseInt(name.slice(OF_THIS_MACHINE.length), 10);
    return name.startsWith(OF_THIS_MACHINE) && (pid === process.pid ? !inUse.has(name) : !isAlive(pid));
  });
  return names.map((name) => join(work, name));
}

export async function removeFolder(folder: string): Promise<void> {
  try {
    await rm(folder, { recursive: true, force: true });
  } catch {
    // Go's module cache, for one, makes its folders read-only.
    await Bun.spawn(["chmod", "-R", "u+rwX", folder], { stderr: "ignore" }).exited;
    await rm(folder, { recursive: true, force: true });
  }
  inUse.delete(basename(folder));
}

// Finding and reading workflow files on this machine.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { ActionLock, LOCK_PATH } from "../workflow/action-lock.ts";
import { LARGEST_FILE_BYTES } from "../workflow/document.ts";
import { WORKFLOW_FOLDERS } from "../workflow/references.ts";

/** Those that count in a working tree: the first of the usual folders that holds any. */
export function repositoryWorkflows(root: string): string[] {
  return WORKFLOW_FOLDERS.map((folder) => yamlFiles(join(root, folder))).find((files) => files.length > 0) ?? [];
}

/** The nearest folder, from here upwards, that has workflows or is the top of a working tree. Otherwise this one. */
export function repositoryRoot(): string {
  for (let folder = "."; resolve(folder) !== resolve(folder, ".."); folder = join(folder, "..")) {
    if ([".git", ...WORKFLOW_FOLDERS].some((name) => existsSync(join(folder, name)))) return folder;
  }
  return ".";
}

export async function readLockFile(root: string): Promise<ActionLock | undefined> {
  const path = join(root, LOCK_PATH);
  return existsSync(path) ? new ActionLock(await readWorkflowFile(path)) : undefined;
}

export function yamlFiles(folder: string, { recursive = false } = {}): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const entries = readdirSync(folder, { recursive, withFileTypes: true });
  const files = entries.filter((entry) => !entry.isDirectory() && /\.ya?ml$/i.test(entry.name));
  return files.map(({ parentPath, name }) => join(parentPath, name)).sort();
}

/** One character past the limit, after any byte order mark, is enough for the parser to refuse the file. */
export function readWorkflowFile(path: string): Promise<string> {
  return Bun.file(path)
    .slice(0, LARGEST_FILE_BYTES + 4)
    .text();
}

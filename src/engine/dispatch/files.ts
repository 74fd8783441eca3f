// Reads workflow files out of git. Nothing is checked out.

import { dirname } from "node:path";
import { LruCache } from "../../common/lru-cache.ts";
import { byteSize, KIB } from "../../common/sizes.ts";
import { count } from "../../common/words.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { listTree, readBlobs, type TreeEntry } from "../../git/trees.ts";
import type { App } from "../../store/app.ts";
import { inSlices } from "../../store/batches.ts";
import { LOCK_PATH } from "../../workflow/action-lock.ts";
import { LARGEST_FILE_BYTES } from "../../workflow/document.ts";
import { formatProblem } from "../../workflow/problem.ts";
import { chooseWorkflowPaths, WORKFLOW_FOLDERS } from "../../workflow/references.ts";
import { LARGEST_WORKFLOWS_BYTES, type Version, versionOf } from "../records/versions.ts";

const MOST_WORKFLOWS = 1000;

/** A commit, and the ref by which it was reached. */
export type Origin = { repository: Repository; ref: string; sha: string };

export type WorkflowFile = {
  origin: Origin;
  path: string;
  version: Version;
  /** Set when this stands for a whole folder that was past a limit. It fails as a file with errors does. */
  excess?: string;
  /** Set where the listing that found the file showed no lock file, which saves asking git for one. */
  lacksLock?: boolean;
};

export async function readWorkflowFiles(app: App, origin: Origin): Promise<WorkflowFile[]> {
  const folders = WORKFLOW_FOLDERS.map((folder) => `${folder}/`);
  const found = await listFiles(app, origin, folders);
  const chosen = new Set(chooseWorkflowPaths(found.map(({ path }) => path)));
  const entries = found.filter(({ path }) => chosen.has(path));
  const excess = excessOf(entries);
  if (excess) return [{ origin, path: dirname(entries[0]?.path ?? ""), version: versionOf(""), excess }];
  const lacksLock = !found.some(({ path }) => path === LOCK_PATH);
  return (await parseFiles(app, origin, entries)).map((file) => ({ ...file, lacksLock }));
}

export async function readWorkflowFile(app: App, origin: Origin, path: string): Promise<WorkflowFile | undefined> {
  const [file] = await parseFiles(app, origin, await listFiles(app, origin, [path]));
  return file;
}

export function describeErrors({ path, version, excess }: Omit<WorkflowFile, "origin">): string {
  if (excess) return `${path} ${excess}, so none of its workflows was read. Remove or merge some.`;
  return version.errors.map((problem) => formatProblem(path, problem)).join("\n\n");
}

async function listFiles(app: App, { repository, sha }: Origin, paths: string[]): Promise<TreeEntry[]> {
  const entries = await listTree(gitDirectory(app, repository), sha, paths);
  return entries.filter(({ type }) => type === "blob");
}

function isReadable({ size }: TreeEntry): boolean {
  return size <= LARGEST_FILE_BYTES;
}

function excessOf(entries: TreeEntry[]): string | undefined {
  if (entries.length > MOST_WORKFLOWS) return `is over the limit of ${count(MOST_WORKFLOWS, "file")}`;
  const bytes = Math.sumPrecise(entries.map(({ size }) => Math.min(size, LARGEST_FILE_BYTES)));
  return bytes > LARGEST_WORKFLOWS_BYTES ? `is over the limit of ${byteSize(LARGEST_WORKFLOWS_BYTES)}` : undefined;
}

/** By the file's id in git. Most pushes change no workflow, and then none has to be read. */
const texts = new LruCache<string, string>(LARGEST_WORKFLOWS_BYTES, ({ length }) => length + KIB);

async function parseFiles(app: App, origin: Origin, entries: TreeEntry[]): Promise<WorkflowFile[]> {
  const known = new Map(entries.map(({ sha }) => [sha, texts.find(sha)]));
  const unread = entries.filter((entry) => isReadable(entry) && known.get(entry.sha) === undefined);
  const blobs = await readBlobs(gitDirectory(app, origin.repository), unread);
  for (const [index, { sha }] of unread.entries()) known.set(sha, texts.set(sha, String(blobs[index])));
  const files: WorkflowFile[] = [];
  await inSlices(entries, ({ path, sha }) => {
    // A file over the limit is not read. Blanks of the same kind stand in, and the parser refuses those.
    const text = known.get(sha) ?? " ".repeat(LARGEST_FILE_BYTES + 1);
    files.push({ origin, path, version: versionOf(text) });
  });
  return files;
}

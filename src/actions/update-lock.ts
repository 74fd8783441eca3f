// Works out what a lock file should say, changing no more of it than is asked.
import type { ActionRequest } from "../protocol/messages.ts";
import { type ActionLock, type LockContents, type LockEntry, lockKey } from "../workflow/action-lock.ts";
import { ActionFetcher, type Remote } from "./fetcher.ts";
import { type Files, filesAt, followActions } from "./nesting.ts";

export type RepositoryIds = Pick<LockEntry, "owner_id" | "repo_id">;

export type LockUpdate = {
  before?: ActionLock;
  /** Each workflow's `uses:`, by its path in the repository. */
  workflows: Map<string, string[]>;
  /** Whether the workflows that are not among those keep their entries. */
  keepsOthers: boolean;
  workspace: Files;
  /** Whether the entry is to move to what its ref means now. */
  isRenewed: (key: string) => boolean;
  remoteOf: (request: ActionRequest) => Promise<Remote>;
  idsOf: (remote: Remote) => Promise<RepositoryIds>;
};

export async function updateLock(update: LockUpdate): Promise<LockContents> {
  const { before, workflows, workspace } = update;
  await using fetcher = new ActionFetcher();
  const after: LockContents = { workflows: new Map(), entries: new Map() };
  const keyOf = new Map<Files, string>();

  const obtain = async (request: ActionRequest, within: Files, listed: Set<string>): Promise<Files> => {
    const key = lockKey(request.repository, request.ref);
    const remote = await update.remoteOf(request);
    const known = before?.entries.get(key);
    const sha = await fetcher.fetch(remote, request, update.isRenewed(key) ? undefined : before?.pinOf(key));
    if (!after.entries.has(key)) {
      const { owner_id, repo_id } = known ?? (await update.idsOf(remote));
      after.entries.set(key, { ref: known?.sha === sha ? known.ref : request.ref, sha, owner_id, repo_id, uses: [] });
    }
    listed.add(key);
    const parent = keyOf.get(within);
    const siblings = after.entries.get(parent ?? "")?.uses;
    // An action may use another folder of its own repository, and the format allows no cycle.
    if (siblings && parent !== key && !siblings.includes(key)) siblings.push(key);

    const files = filesAt(fetcher.directoryOf(remote), sha);
    keyOf.set(files, key);
    return files;
  };

  for (const [path, uses] of workflows) {
    const listed = new Set<string>();
    await followActions(uses, workspace, (request, within) => obtain(request, within, listed));
    after.workflows.set(path, [...listed]);
  }
  for (const [path, keys] of update.keepsOthers ? (before?.workflows ?? []) : []) {
    if (after.workflows.has(path)) continue;
    after.workflows.set(path, keys);
    for (const key of Object.keys(before?.lockOf(path)?.pins ?? {})) {
      after.entries.getOrInsert(key, before?.entries.get(key) as LockEntry);
    }
  }
  return after;
}

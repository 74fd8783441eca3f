// Commits that a lock file names. On GitHub a fork's commit can be fetched from its parent, so it is not enough that one
// can be fetched: a branch or a tag of the action's own repository has to lead to it.
import { existsSync } from "node:fs";
import { refuse } from "../common/refusal.ts";
import { BRANCHES, isSha, resolveCommit, TAGS } from "../git/refs.ts";
import { tryGit } from "../git/spawn.ts";
import { updateRefs } from "../git/update-refs.ts";
import { LOCK_PATH, lockKey, type Pin, RELOCK, type WorkflowLock } from "../workflow/action-lock.ts";

/** In a mirror, commits that a branch or tag once led to. They stay usable when the host's history is rewritten. */
export const VOUCHED = "refs/vouched/";

/** A called workflow that its own repository does not lock has its caller's pins, and may use other actions too. */
export type Locks = { own?: WorkflowLock; callers?: WorkflowLock };

export function pinFor(
  { own, callers }: Locks,
  { repository, ref }: { repository: string; ref: string },
): Pin | undefined {
  const key = lockKey(repository, ref);
  if (!own) return callers?.pins[key];
  const missing = `${LOCK_PATH}:${own.line}: this workflow needs ${key}, which is not listed for it. ${RELOCK}`;
  return own.pins[key] ?? refuse("forbidden", missing);
}

export async function isVouchedFor(directory: string, sha: string): Promise<boolean> {
  if (!isSha(sha) || !existsSync(directory)) return false;
  if ((await resolveCommit(directory, VOUCHED + sha)) === sha) return true;
  if ((await resolveCommit(directory, sha)) !== sha) return false;
  const { stdout } = await tryGit(directory, ["for-each-ref", "--count=1", `--contains=${sha}`, BRANCHES, TAGS]);
  return stdout.length > 0;
}

export function vouchFor(directory: string, sha: string): Promise<void> {
  return updateRefs(directory, [[VOUCHED + sha, sha]]);
}

export function notInRepository(key: string, { sha, line }: Pin): string {
  const fault = `${key} is locked to ${sha}, which is on no branch or tag of ${key.slice(0, key.indexOf("@"))}`;
  return `${LOCK_PATH}:${line}: ${fault}. Find out where it came from, or run "reviewos actions lock --update ${key}".`;
}

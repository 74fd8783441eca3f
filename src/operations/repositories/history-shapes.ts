import * as v from "valibot";
import { isoTime } from "../../common/time.ts";
import { can } from "../../forge/access.ts";
import { CHECK_STATES, type CheckState, combinedStates } from "../../forge/checks.ts";
import type { Commit, Person } from "../../git/commits.ts";
import type { Changes } from "../../git/diff.ts";
import { Time } from "../fields.ts";
import type { RepositoryContext } from "../operation.ts";

/** Null where nothing has reported. */
export const ChecksState = v.nullable(v.picklist(CHECK_STATES));
export type ChecksState = v.InferOutput<typeof ChecksState>;

/** By commit. Empty for a caller who may not read checks. */
export function checksOfCommits(
  { app, actor, repository }: RepositoryContext,
  commits: { sha: string }[],
): Map<string, CheckState | undefined> {
  const shas = commits.map(({ sha }) => sha);
  return can(app.db, actor, repository, "check:read") ? combinedStates(app.db, repository.id, shas) : new Map();
}

const Signature = v.object({ name: v.string(), email: v.string(), date: Time });

export const CommitSummary = v.object({
  sha: v.string(),
  tree: v.string(),
  parents: v.array(v.string()),
  author: Signature,
  committer: Signature,
  message: v.string(),
  checks: ChecksState,
});
export type CommitSummary = v.InferOutput<typeof CommitSummary>;

/** Git stores whatever date a client wrote, including ones that no calendar has. */
export function utcTime(date: string): string {
  return isoTime(Date.parse(date) || 0);
}

export function summariseCommits(context: RepositoryContext, commits: Commit[]): CommitSummary[] {
  const sign = (person: Person): Person => ({ ...person, date: utcTime(person.date) });
  const states = checksOfCommits(context, commits);
  return commits.map((commit) => {
    const checks = states.get(commit.sha) ?? null;
    return { ...commit, author: sign(commit.author), committer: sign(commit.committer), checks };
  });
}

export const CHANGES_FIELDS = {
  files: v.array(
    v.object({
      path: v.string(),
      old_path: v.string(),
      status: v.picklist(["added", "removed", "modified", "renamed"]),
      additions: v.number(),
      deletions: v.number(),
      binary: v.boolean(),
    }),
  ),
  truncated: v.boolean(),
};

export function summariseChanges(changes: Changes): v.InferOutput<v.ObjectSchema<typeof CHANGES_FIELDS, undefined>> {
  const files = changes.files.map(({ path, oldPath, status, additions, deletions, isBinary }) => {
    return { path, old_path: oldPath, status, additions, deletions, binary: isBinary };
  });
  return { files, truncated: changes.isCut };
}

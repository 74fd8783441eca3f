import { refuse } from "../../common/refusal.ts";
import type { ChangeSize } from "../../git/merge.ts";
import { PULLS } from "../../git/update-refs.ts";
import type { Bindings, Bit, Db } from "../../store/database.ts";
import { AUTO_MERGE_COLUMN, type AutoMerge } from "../auto-merge/records.ts";
import type { Issue } from "../issues/issues.ts";
import type { Repository } from "../repositories.ts";

export const MERGE_METHODS = ["merge", "squash", "rebase"] as const;
export type MergeMethod = (typeof MERGE_METHODS)[number];

/** The changed files that have the same owners: those as CODEOWNERS writes them, the first file, and how many there are. */
export type OwnedFiles = { owners: string[]; path: string; files: number };

/** How the head stands to the base. */
export type Comparison = ChangeSize & {
  headSha: string;
  baseSha: string;
  /** Where the head left the base. The diff is from here to the head. */
  forkPoint: string;
  /** A trial merge, or null if there can be none. Once merged, the commit that the base was moved to. */
  mergeSha: string | null;
  conflicts: string[];
  /** Null for one that was imported, or is older than this field, until it is next compared. */
  ownedFiles: OwnedFiles[] | null;
};

/** Set when the pull request that it was stacked on merges. See `divergence.ts`. */
export type Inheritance = { inheritedSha: string | null; inheritedAs: string | null };

type Proposal = Inheritance & {
  /** Null once the fork has been deleted. */
  headRepositoryId: number | null;
  headOwner: string;
  headBranch: string;
  /** Who last pushed to the head. */
  pusherId: number;
  baseBranch: string;
  /** The writer of the fork who lets the base's writers update its branch. */
  updatesAllowedById: number | null;
  isDraft: Bit;
  mergedAt: number | null;
  mergedById: number | null;
  mergedBy: string | null;
  /** Null if its commits reached the base in some other way, such as a push. */
  mergeMethod: MergeMethod | null;
};

export type Pull = Issue & Proposal & Comparison & { autoMerge: AutoMerge | null };

type JsonColumn = "conflicts" | "ownedFiles" | "autoMerge";

function selectPulls(db: Db, test: string, bindings: Bindings): Pull[] {
  const sql = `SELECT *, ${AUTO_MERGE_COLUMN} FROM issues JOIN pulls ON issueId = id
               WHERE ${test} ORDER BY updatedAt DESC`;
  const rows = db.all<Omit<Pull, JsonColumn> & Record<JsonColumn, string | null>>(sql, bindings);
  return rows.map((row) => ({
    ...row,
    conflicts: JSON.parse(row.conflicts ?? "[]"),
    autoMerge: JSON.parse(row.autoMerge ?? "null"),
    ownedFiles: JSON.parse(row.ownedFiles ?? "null"),
  }));
}

/** The pull request as it is now. */
export function pullOf(db: Db, { id }: Pick<Issue, "id">): Pull {
  return selectPulls(db, "id = $id", { id })[0] ?? refuse("not_found", "The pull request no longer exists.");
}

/** By id. The id of an issue that is not a pull request is left out. */
export function loadPulls(db: Db, ids: number[]): Map<number, Pull> {
  const pulls = selectPulls(db, "id IN (SELECT value FROM json_each($ids))", { ids: JSON.stringify(ids) });
  return new Map(pulls.map((pull) => [pull.id, pull]));
}

export function findPull(db: Db, { id, fullName }: Repository, number: number): Pull {
  const [pull] = selectPulls(db, "repositoryId = $id AND number = $number", { id, number });
  return pull ?? refuse("not_found", `${fullName} has no pull request #${number}.`);
}

/** Into any repository. */
export function openPullsFrom(db: Db, { id }: Repository, branch: string): Pull[] {
  return selectPulls(db, "headRepositoryId = $id AND headBranch = $branch AND state = 'open'", { id, branch });
}

/** The latest that merged the branch, at this commit, within its own repository. */
export function mergedPullFrom(db: Db, { id }: Repository, branch: string, sha: string): Pull | undefined {
  const test = `headRepositoryId = $id AND headBranch = $branch AND headSha = $sha
                AND +repositoryId = $id AND mergedAt NOT NULL`;
  return selectPulls(db, test, { id, branch, sha })[0];
}

/** Those whose head is one of the commits, or that were merged as one of them. */
export function pullsAtCommits(db: Db, { id }: Repository, shas: string[]): Pull[] {
  const isAmong = "IN (SELECT value FROM json_each($shas))";
  const test = `+repositoryId = $id AND (headSha ${isAmong} OR mergeSha ${isAmong} AND mergedAt NOT NULL)`;
  return selectPulls(db, test, { id, shas: JSON.stringify(shas) });
}

/** Those of the repository's that have mentioned one of its issues with these numbers. */
export function pullsMentioning(db: Db, { id }: Repository, numbers: number[]): Pull[] {
  const mentioned =
    "SELECT id FROM issues WHERE repositoryId = $id AND number IN (SELECT value FROM json_each($numbers))";
  const test = `+repositoryId = $id AND id IN (SELECT sourceIssueId FROM issue_references WHERE issueId IN (${mentioned}))`;
  return selectPulls(db, test, { id, numbers: JSON.stringify(numbers) });
}

/** Most recently active first. */
export function openPullsInto(db: Db, { id }: Repository, branch: string): Pull[] {
  const test = "repositoryId = $id AND kind = 'pull' AND state = 'open' AND baseBranch = $branch";
  return selectPulls(db, test, { id, branch });
}

export function insertPull(db: Db, issue: Issue, details: Partial<Proposal> & Comparison): void {
  db.insert("pulls", { issueId: issue.id, ...asColumns(details) });
  recordVersion(db, issue.id, details, issue.createdAt);
}

export function updatePull(db: Db, { id }: Pull, changes: Partial<Proposal & Comparison>): void {
  db.update("pulls", { issueId: id }, asColumns(changes));
}

function asColumns({ conflicts, ownedFiles, ...plain }: Partial<Proposal & Comparison>): Bindings {
  return {
    ...plain,
    ...(conflicts && { conflicts: JSON.stringify(conflicts) }),
    ...(ownedFiles && { ownedFiles: JSON.stringify(ownedFiles) }),
  };
}

/** Those of the users who have a pull request that somebody chose to merge. */
export function contributorsAmong(db: Db, { id }: Repository, userIds: number[]): Set<number> {
  const sql = `SELECT value FROM json_each($userIds) WHERE EXISTS (
                 SELECT 1 FROM issues JOIN pulls ON issueId = issues.id
                 WHERE repositoryId = $id AND authorId = value AND kind = 'pull' AND mergeMethod IS NOT NULL)`;
  return new Set(db.column<number>(sql, { id, userIds: JSON.stringify(userIds) }));
}

export function hasLandedWork(db: Db, repository: Repository, userId: number): boolean {
  return contributorsAmong(db, repository, [userId]).has(userId);
}

export function isFromFork({ repositoryId, headRepositoryId }: Pull): boolean {
  return headRepositoryId !== repositoryId;
}

/** `topic`, or `owner:topic` for a fork's. */
export function headLabel(pull: Pull): string {
  return isFromFork(pull) ? `${pull.headOwner}:${pull.headBranch}` : pull.headBranch;
}

export function pullRef({ number }: Pick<Pull, "number">, which: "head" | "merge" | "queue"): string {
  return `${PULLS}${number}/${which}`;
}

export function recordVersion(db: Db, issueId: number, { headSha, forkPoint }: Comparison, createdAt: number): void {
  db.insert("pull_versions", { issueId, headSha, forkPoint, createdAt });
}

// Where a report of findings, coverage or fixes came from, what it is about, and what replaces it.
import { headLabel, isFromFork, type Pull } from "../../forge/pulls/pulls.ts";
import type { Bindings, Bit } from "../../store/database.ts";

/**
 * Each field is a column of the report's table. A report speaks for a branch, for a pull request, or for neither, as
 * a tag's or the merge queue's does. That last kind is shown only on its own run and commit.
 */
export type ReportOrigin = {
  repositoryId: number;
  /** The commit that it is about. For a pull request that is the head. */
  sha: string;
  /** The commit in which it counted lines. For a pull request's run that is the trial merge. */
  testedSha: string;
  ref: string;
  /** Never set for a fork's report, or for that of a run which may have handled a fork's code. */
  branch: string | null;
  pullNumber: number | null;
  /** The attempt at a job that made it. Null for another CI's. */
  jobId: number | null;
  /** Who reports: a job's place in its workflow, which is the same in every run and attempt. Empty for another CI. */
  reporter: string;
  isTrusted: Bit;
};

/**
 * Tests that a row of `table` has not been replaced by a re-run. It has been as soon as its job has, or a later run's
 * job in the same place has reported on the same commit. Another CI's report is replaced when it is sent again.
 */
export function isStanding(table: string): string {
  return `NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.id = ${table}.jobId AND replacedIn NOT NULL)
    AND NOT EXISTS (
      SELECT 1 FROM ${table} later
      WHERE later.repositoryId = ${table}.repositoryId AND later.sha = ${table}.sha AND later.ref = ${table}.ref
        AND later.reporter = ${table}.reporter AND later.jobId > ${table}.jobId)`;
}

/** Tests that a report counts for a pull request's head: it is its own, or its branch's. Takes `bindingsOfPull`. */
export const IS_OF_PULL = `repositoryId = $repositoryId AND sha = $sha
  AND (pullNumber = $pullNumber OR branch = $headBranch)`;

export function bindingsOfPull(pull: Pull, sha: string = pull.headSha): Bindings {
  const headBranch = isFromFork(pull) ? null : headLabel(pull);
  return { repositoryId: pull.repositoryId, sha, pullNumber: pull.number, headBranch };
}

// A report says what was found, and the server says what it is about.

import type { Actor } from "../../accounts/actor.ts";
import { refuse } from "../../common/refusal.ts";
import { quote, shortSha } from "../../common/words.ts";
import { findPull, isFromFork, type Pull, pullRef } from "../../forge/pulls/pulls.ts";
import { findRef, knownSha } from "../../forge/refs.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { readCommit } from "../../git/commits.ts";
import { BRANCHES, branchOf, isAncestor, resolveCommit, shortName } from "../../git/refs.ts";
import type { ReportOrigin } from "../../results/reports/origin.ts";
import { firstVisitor } from "../../results/shell-visits.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { findJob, type Job, pathOf } from "../records/jobs.ts";
import { inputOf, type Run, runById } from "../records/runs.ts";
import { isTried } from "../records/tried.ts";
import { cacheAccessOf } from "./cache-access.ts";

/** What another CI says that its report is about. A job's word for these is not taken. */
export type ReportSubject = { sha?: string; branch?: string; pull?: number; ref?: string };

export function originOfJob(db: Db, job: Job): ReportOrigin {
  const run = runById(db, job.runId) as Run;
  const { checkoutSha, sources, triggeredBy } = inputOf(db, run);
  const pullNumber = isTried(run) || firstVisitor(db, job.id) ? null : run.pullNumber;
  // Who may not write a branch's cache may not speak for it either.
  const speaksForRef = cacheAccessOf(db, job).writes?.isTrusted && !triggeredBy?.steeredBy && run.pullNumber === null;
  return {
    repositoryId: run.repositoryId,
    sha: run.sha,
    testedSha: run.event === "pull_request_target" ? run.sha : (checkoutSha ?? run.sha),
    ref: pullNumber === null ? run.ref : pullRef({ number: pullNumber }, "merge"),
    branch: (speaksForRef && branchOf(run.ref)) || null,
    pullNumber,
    jobId: job.id,
    reporter: `${sources[0]?.path ?? run.workflowName} ${pathOf(job)}`,
    isTrusted: run.isTrusted,
  };
}

/**
 * For a job that says which commit it has checked out, which need not be the one that its run began with. Lines are
 * counted there. One that the server lacks was made by the job, and is taken for the run's own.
 */
export async function originOfCheckout(
  app: App,
  repository: Repository,
  job: Job,
  checkedOut: string | undefined,
): Promise<ReportOrigin> {
  const origin = originOfJob(app.db, job);
  const directory = gitDirectory(app, repository);
  const testedSha = checkedOut && checkedOut !== origin.testedSha && (await resolveCommit(directory, checkedOut));
  if (!testedSha) return origin;
  if (origin.pullNumber) {
    const head = await headOfTested(app, repository, findPull(app.db, repository, origin.pullNumber), testedSha);
    // `pull_request_target` checks out the base, and what is found there says nothing about the pull request.
    return head ? { ...origin, sha: head, testedSha } : { ...origin, sha: testedSha, testedSha, pullNumber: null };
  }
  const tip = origin.branch && knownSha(app.db, repository, origin.ref);
  const isOnBranch = tip && (await isAncestor(directory, testedSha, tip));
  return { ...origin, sha: testedSha, testedSha, branch: isOnBranch ? origin.branch : null };
}

/** For a report that comes through the API, with a job's token or another. The commit must have been pushed. */
export async function originOfCaller(
  app: App,
  repository: Repository,
  actor: Actor,
  subject: ReportSubject,
): Promise<ReportOrigin> {
  if (actor.kind !== "job") return originOfSubject(app, repository, subject);
  return originOfCheckout(app, repository, findJob(app.db, repository.id, actor.jobId), subject.sha);
}

export async function originOfSubject(app: App, repository: Repository, subject: ReportSubject): Promise<ReportOrigin> {
  const directory = gitDirectory(app, repository);
  const sha = subject.sha ?? refuse("invalid", "sha: is required.");
  const testedSha =
    (await resolveCommit(directory, sha)) ??
    refuse("not_found", `${repository.fullName} has no commit ${quote(sha)}. Push it, and then report on it.`);
  const outside = { repositoryId: repository.id, testedSha, jobId: null, reporter: "" };
  const commit = `Commit ${shortSha(testedSha)}`;
  if (subject.pull === undefined) {
    const name = subject.ref ?? subject.branch ?? refuse("invalid", "Give either branch or pull.");
    // Another CI calls a tag's name the branch.
    const ref =
      findRef(app.db, repository, name) ??
      refuse("not_found", `${repository.fullName} has no branch or tag ${quote(name)}.`);
    const tip = knownSha(app.db, repository, ref);
    if (!tip || !(await isAncestor(directory, testedSha, tip))) {
      refuse(
        "invalid",
        `${commit} is not on ${quote(shortName(ref))}. Name the branch or the pull request that it is on.`,
      );
    }
    return { ...outside, sha: testedSha, ref, branch: branchOf(ref) ?? null, pullNumber: null, isTrusted: 1 };
  }
  const pull = findPull(app.db, repository, subject.pull);
  return {
    ...outside,
    sha:
      (await headOfTested(app, repository, pull, testedSha)) ??
      refuse(
        "invalid",
        `${commit} is neither a head of pull request #${pull.number} nor a merge of one. Check the number.`,
      ),
    ref: pullRef(pull, "merge"),
    branch: null,
    pullNumber: pull.number,
    isTrusted: isFromFork(pull) ? 0 : 1,
  };
}

/** A trial merge, the present one or an earlier, has a head of the pull request as its second parent and is not one. */
async function headOfTested(app: App, repository: Repository, pull: Pull, tested: string): Promise<string | undefined> {
  const heads = app.db.column<string>("SELECT headSha FROM pull_versions WHERE issueId = $id", { id: pull.id });
  // A quick CI can report before the pull request has heard of the push.
  const pushed = !isFromFork(pull) && knownSha(app.db, repository, BRANCHES + pull.headBranch);
  if (heads.includes(tested) || tested === pushed) return tested;
  const [, merged = ""] = (await readCommit(gitDirectory(app, repository), tested))?.parents ?? [];
  return heads.includes(merged) ? merged : undefined;
}

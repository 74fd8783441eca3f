// The payloads of GitHub's `status`, `check_run` and `check_suite` events. Each is undefined where GitHub sends none.

import type { JsonObject } from "../../common/json.ts";
import { shortSha } from "../../common/words.ts";
import { OUTSIDE } from "../../forge/checks.ts";
import { protectedAmong } from "../../forge/protection.ts";
import { knownRefs } from "../../forge/refs.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { type Commit, readCommit } from "../../git/commits.ts";
import { branchOf } from "../../git/refs.ts";
import { githubCheckRun, githubCheckSuite, githubStatus } from "../../github/checks.ts";
import { githubCommit } from "../../github/commits.ts";
import { githubBranch } from "../../github/refs.ts";
import { isFinished } from "../../protocol/states.ts";
import type { App } from "../../store/app.ts";
import type { Events } from "../../store/outbox.ts";
import type { Job } from "../records/jobs.ts";
import { type Run, runPath } from "../records/runs.ts";
import {
  type CheckRun,
  type CheckSuite,
  checkRunSources,
  detailCheckRuns,
  sourceOfJob,
  suiteOf,
} from "./check-runs.ts";
import { listJobs } from "./listing.ts";

// GitHub's limit.
const MOST_BRANCHES = 10;

type Report = Events["check.reported"];
type CheckEvent = Promise<{ title: string; payload: JsonObject & { action?: string } } | undefined>;

function commitAt(app: App, repository: Repository, sha: string): Promise<Commit | undefined> {
  return readCommit(gitDirectory(app, repository), sha);
}

export async function statusEvent(app: App, repository: Repository, { check }: Report): CheckEvent {
  const commit = check.origin === OUTSIDE.status && (await commitAt(app, repository, check.sha));
  if (!commit) return undefined;
  const { sha } = commit;
  const { creator: _, url: _address, node_id: _id, ...status } = githubStatus(app.url, repository, check);
  const refs = [...knownRefs(app.db, repository)].flatMap(([ref, tip]) => (tip === sha && branchOf(ref) ? ref : []));
  const guarded = protectedAmong(app.db, repository.id, refs);
  const branches = refs.slice(0, MOST_BRANCHES).map((ref) => {
    return githubBranch(app.url, repository, { ref, sha, type: "commit", isProtected: guarded.includes(ref) });
  });
  const about = { sha, name: repository.fullName, commit: githubCommit(app.url, repository, commit), branches };
  return { title: `${check.name}: ${status.state}`, payload: { ...status, ...about } };
}

function outsideSuiteOf(
  app: App,
  repository: Repository,
  { check }: Report,
): { checkRun: CheckRun; suite: CheckSuite } {
  // The report as it was made, among the others as they are now.
  const others = checkRunSources(app.db, repository.id, check.sha).filter(({ id, jobId }) => id !== check.id && !jobId);
  const all = detailCheckRuns(app.db, repository.id, [check, ...others]);
  const checkRun = all[0] as CheckRun;
  return { checkRun, suite: suiteOf(all.filter(({ suiteId }) => suiteId === checkRun.suiteId)) };
}

function describeCheckRun(
  app: App,
  repository: Repository,
  checkRun: CheckRun,
  suite: CheckSuite,
): Awaited<CheckEvent> {
  const described = {
    ...githubCheckRun(app.url, repository, checkRun),
    check_suite: githubCheckSuite(app.url, repository, suite),
  };
  const action = isFinished(checkRun.state) ? "completed" : "created";
  return { title: `${checkRun.name}: ${checkRun.state}`, payload: { action, check_run: described } };
}

async function describeSuite(app: App, repository: Repository, suite: CheckSuite): CheckEvent {
  const commit = await commitAt(app, repository, suite.sha);
  const payload = { action: "completed", check_suite: githubCheckSuite(app.url, repository, suite, commit) };
  return commit && { title: `Checks on ${shortSha(suite.sha)}: ${suite.state}`, payload };
}

export async function checkRunEvent(app: App, repository: Repository, report: Report): CheckEvent {
  const { check, was } = report;
  const isProgress = !isFinished(check.state) && was !== undefined && !isFinished(was);
  if (check.origin === OUTSIDE.status || isProgress) return undefined;
  const { checkRun, suite } = outsideSuiteOf(app, repository, report);
  return describeCheckRun(app, repository, checkRun, suite);
}

export async function checkSuiteEvent(app: App, repository: Repository, report: Report): CheckEvent {
  if (report.check.origin === OUTSIDE.status) return undefined;
  const { suite } = outsideSuiteOf(app, repository, report);
  return suite.checkRuns.every(({ state }) => isFinished(state)) ? describeSuite(app, repository, suite) : undefined;
}

function checkRunsOf(app: App, repository: Repository, run: Run, jobs: Job[]): CheckRun[] {
  const sources = jobs.map((job) => sourceOfJob(run, job, runPath(repository, run)));
  return detailCheckRuns(app.db, repository.id, sources);
}

export async function jobCheckEvent(app: App, repository: Repository, run: Run, job: Job): CheckEvent {
  if (run.awaitsApproval || (job.state !== "queued" && !isFinished(job.state))) return undefined;
  const checkRuns = checkRunsOf(app, repository, run, [job]);
  return describeCheckRun(app, repository, checkRuns[0] as CheckRun, suiteOf(checkRuns, run));
}

export async function runSuiteEvent(app: App, repository: Repository, run: Run): CheckEvent {
  if (run.awaitsApproval || !isFinished(run.state)) return undefined;
  return describeSuite(app, repository, suiteOf(checkRunsOf(app, repository, run, listJobs(app, run)), run));
}

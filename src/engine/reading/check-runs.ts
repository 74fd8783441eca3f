// Checks as GitHub models them. A job is a check run with the job's id, and its run is a check suite with the run's id.
import { refuse } from "../../common/refusal.ts";
import * as checks from "../../forge/checks.ts";
import { openPullsWith, type PullPointer } from "../../forge/pulls/pointers.ts";
import type { Db } from "../../store/database.ts";
import { loadMany } from "../../store/query.ts";
import type { Job } from "../records/jobs.ts";
import type { Run } from "../records/runs.ts";
import { checkState } from "../settle/job-checks.ts";

/** Added to the id of a check that is no job's, so that the two kinds never meet. */
export const FIRST_OUTSIDE_ID = 10 ** 12;

type Source = Pick<checks.Check, "id" | "sha" | "name" | "state" | "description" | "summary" | "url" | "updatedAt"> &
  Pick<checks.Check, "jobId" | "reported">;

export type CheckRun = Omit<Source, "reported"> &
  checks.Reported & { suiteId: number; startedAt: number; annotations: number; pulls: PullPointer[] };

export function checkRunId({ id, jobId }: Pick<checks.Check, "id" | "jobId">): number {
  return jobId ?? FIRST_OUTSIDE_ID + id;
}

/** Statuses are left out. */
export function checkRunSources(db: Db, repositoryId: number, sha: string): checks.Check[] {
  return checks.listChecks(db, repositoryId, sha).filter(({ origin }) => origin !== checks.OUTSIDE.status);
}

export function findOutsideCheck(db: Db, repositoryId: number, id: number): checks.Check {
  const check = checks.findCheck(db, repositoryId, id - FIRST_OUTSIDE_ID);
  return check.origin === checks.OUTSIDE.status ? refuse("not_found", `There is no check run ${id}.`) : check;
}

/** For a job of any attempt, whose check may since have been replaced. `page` is its run's. */
export function sourceOfJob({ sha }: Run, job: Job, page: string): Source {
  const { id, name, reason: description } = job;
  const updatedAt = job.finishedAt ?? job.startedAt ?? job.createdAt;
  const details = { description, summary: null, reported: null, url: `${page}?job=${id}` };
  return { id, jobId: id, sha, name, state: checkState(job), updatedAt, ...details };
}

const SELECT_JOBS = `
  SELECT id, runId AS suiteId, coalesce(startedAt, queuedAt, createdAt) AS startedAt, finishedAt AS completedAt,
         (SELECT count(*) FROM job_annotations WHERE jobId = jobs.id) AS annotations
  FROM jobs`;

// What one outside system reports on a commit is a suite, which has the id of its first check run.
const SELECT_OUTSIDE = `
  SELECT id, ${FIRST_OUTSIDE_ID} + (
           SELECT min(id) FROM checks AS first WHERE first.repositoryId = checks.repositoryId AND first.sha = checks.sha
             AND first.origin = checks.origin AND first.jobId IS NULL
             AND first.reported ->> '$.by.id' IS checks.reported ->> '$.by.id'
         ) AS suiteId,
         (SELECT count(*) FROM posted_annotations AS posted
          WHERE posted.repositoryId = checks.repositoryId AND posted.sha = checks.sha AND context = name) AS annotations
  FROM checks`;

type Details = { id: number; suiteId: number; annotations: number };

export function detailCheckRuns(db: Db, repositoryId: number, sources: Source[]): CheckRun[] {
  const jobIds = sources.flatMap(({ jobId }) => jobId ?? []);
  const otherIds = sources.flatMap(({ id, jobId }) => (jobId ? [] : id));
  const jobs = loadMany<Details>(db, SELECT_JOBS, "jobs.id", jobIds);
  const others = loadMany<Details>(db, SELECT_OUTSIDE, "checks.id", otherIds);
  const pulls = openPullsWith(db, repositoryId, "headSha", [...new Set(sources.map(({ sha }) => sha))]);
  return sources.map(({ reported, ...source }) => ({
    ...source,
    suiteId: checkRunId(source),
    annotations: 0,
    startedAt: source.updatedAt,
    ...checks.reportedOf({ reported }),
    ...(source.jobId ? jobs.get(source.jobId) : others.get(source.id)),
    id: checkRunId(source),
    pulls: pulls.filter(({ headSha }) => headSha === source.sha),
  }));
}

export type CheckSuite = Pick<CheckRun, "id" | "sha" | "by" | "pulls" | "updatedAt"> & {
  state: checks.CheckState;
  branch: string | null;
  createdAt: number;
  checkRuns: CheckRun[];
};

/** `run` is the one that it stands for, if any. */
export function suiteOf(checkRuns: CheckRun[], run?: Run): CheckSuite {
  const [first] = checkRuns;
  const states = checkRuns.map(({ state }) => ({ state, caveat: null }));
  const outcome = run && checkState({ state: run.state === "waiting" ? "running" : run.state });
  return {
    id: run?.id ?? first?.suiteId ?? 0,
    sha: run?.sha ?? first?.sha ?? "",
    by: first?.by,
    pulls: first?.pulls ?? [],
    state: outcome ?? checks.combinedState(states) ?? "queued",
    branch: run?.branch ?? first?.pulls[0]?.headBranch ?? null,
    createdAt: run?.createdAt ?? Math.min(...checkRuns.map(({ startedAt }) => startedAt)),
    updatedAt: Math.max(run?.queuedAt ?? 0, ...checkRuns.map(({ updatedAt }) => updatedAt)),
    checkRuns,
  };
}

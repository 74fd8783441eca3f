// Test reports that jobs send. The job says what the results were, and the server says what they are about.
import type { JsonObject } from "../../common/json.ts";
import { lookUpIssue } from "../../forge/issues/issues.ts";
import { headLabel, type Pull, pullOf } from "../../forge/pulls/pulls.ts";
import { type Repository, requireRepository } from "../../forge/repositories.ts";
import { shortName } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { type Format, packTags, type Tags } from "../../test-results/formats/cases.ts";
import { readReport } from "../../test-results/formats/read.ts";
import { gather } from "../../test-results/gather.ts";
import type { Submission } from "../../test-results/ingest.ts";
import { maskerFor } from "../claims/leases.ts";
import type { Job } from "../records/jobs.ts";
import { inputOf, type Run, runById } from "../records/runs.ts";
import { isTried } from "../records/tried.ts";

export type JobReport = { suite: string; key: string; format: Format; report: unknown; tags: Tags };

export async function readJobReport(
  app: App,
  job: Job,
  { suite, key, format, ...sent }: JobReport,
): Promise<Submission> {
  const { db } = app;
  const masker = maskerFor(app, job);
  const mask = (text: string): string => masker.mask(text);
  const origin = {
    ...testOriginOf(db, job),
    tags: packTags({ ...matrixTags(job.plan?.matrix ?? {}), ...sent.tags }, mask),
  };
  const report = await gather(readReport(format, sent.report), mask);
  // Each attempt at a job has its own id. A re-run is a new report, and is often the one that shows a flake.
  return { suite: mask(suite), key: `job ${job.id}: ${key}`, origin, report };
}

export function testOriginOf(db: Db, job: Job): Omit<Submission["origin"], "tags"> {
  const run = runById(db, job.runId) as Run;
  return {
    sha: run.sha,
    testedSha: inputOf(db, run).checkoutSha ?? run.sha,
    ...lineOfWork(db, requireRepository(db, job.repositoryId), run),
    jobId: job.id,
    isTrusted: run.isTrusted,
  };
}

/** A fork's branch is `owner:branch`, so that its `main` is not taken for this repository's. */
export function lineOfWork(db: Db, repository: Repository, run: Run): { branch: string; pull: number | null } {
  const number = (inputOf(db, run).payload.pull_request as { number?: number } | undefined)?.number;
  // Whoever tries a change writes its payload.
  const pull = isTried(run) ? undefined : lookUpPull(db, repository, number);
  if (pull) return { branch: headLabel(pull), pull: pull.number };
  return { branch: run.branch ?? shortName(run.ref), pull: null };
}

export function lookUpPull(db: Db, repository: Repository, number: number | null | undefined): Pull | undefined {
  const issue = number ? lookUpIssue(db, repository, number) : undefined;
  return issue?.kind === "pull" ? pullOf(db, issue) : undefined;
}

/** A test that fails on one leg of a matrix and passes on another is broken there, and not flaky. */
function matrixTags(matrix: JsonObject): Tags {
  const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  return Object.fromEntries(Object.entries(matrix).map(([name, value]) => [name, asText(value).slice(0, 200)]));
}

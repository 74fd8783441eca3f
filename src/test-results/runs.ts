// A test run is one report of one suite.
import { KeyedMutex } from "../common/keyed-mutex.ts";
import { refuse } from "../common/refusal.ts";
import type { App } from "../store/app.ts";
import type { Bit, Db } from "../store/database.ts";
import { type ListQuery, type Page, type PageRequest, selectPage } from "../store/query.ts";

/** `inconclusive` is for a report that was cut short, or in which no test ran. */
export const VERDICTS = ["passed", "failed", "inconclusive"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** Where a report came from. */
export type Origin = {
  sha: string;
  testedSha: string;
  branch: string;
  pull: number | null;
  jobId: number | null;
  /** A fork's results are shown on its own commit and branch, and decide nothing about anything else. */
  isTrusted: Bit;
  tags: string;
};

export type TestRun = Origin & {
  id: number;
  suiteId: number;
  suite: string;
  key: string;
  isCut: Bit;
  passed: number;
  failed: number;
  skipped: number;
  milliseconds: number;
  muted: number;
  unlisted: number;
  /** Names, as JSON. */
  newlyFlaky: string;
  verdict: Verdict;
  countedAbove: number | null;
  createdAt: number;
};

export const SELECT_TEST_RUNS = `
  SELECT runs.*, suites.name AS suite, suites.repositoryId
  FROM test_runs runs JOIN test_suites suites ON suites.id = runs.suiteId`;

export function findTestRun(db: Db, repositoryId: number, id: number): TestRun {
  const sql = `${SELECT_TEST_RUNS} WHERE repositoryId = $repositoryId AND runs.id = $id AND verdict NOT NULL`;
  return db.get<TestRun>(sql, { repositoryId, id }) ?? refuse("not_found", `This repository has no test run ${id}.`);
}

export const MOST_RUNS_OF_A_COMMIT = 1000;

export type TestRunFilter = Partial<Pick<TestRun, "suiteId" | "branch" | "sha">>;

const TEST_RUNS: ListQuery<TestRunFilter & { repositoryId: number }> = {
  select: SELECT_TEST_RUNS,
  where: "verdict NOT NULL",
  filters: {
    repositoryId: "repositoryId = $repositoryId",
    suiteId: "suiteId = $suiteId",
    branch: "branch = $branch",
    sha: "sha = $sha",
  },
  key: "runs.id",
};

export function pageOfTestRuns(
  db: Db,
  repositoryId: number,
  filter: TestRunFilter,
  request: PageRequest,
): Page<TestRun> {
  return selectPage(db, TEST_RUNS, { ...filter, repositoryId }, request);
}

/** Newest first. */
export function listTestRuns(db: Db, repositoryId: number, filter: TestRunFilter, limit: number): TestRun[] {
  return pageOfTestRuns(db, repositoryId, filter, { limit }).rows;
}

/** By suite. */
export function latestTestRuns(db: Db, repositoryId: number, branch?: string): Map<number, TestRun> {
  const runs = db.all<TestRun>(
    `${SELECT_TEST_RUNS} WHERE runs.id IN (
       SELECT (
         SELECT id FROM test_runs
         WHERE suiteId = test_suites.id AND verdict NOT NULL ${branch === undefined ? "" : "AND branch = $branch"}
         ORDER BY id DESC LIMIT 1
       ) FROM test_suites WHERE repositoryId = $repositoryId
     )`,
    { repositoryId, branch },
  );
  return new Map(runs.map((run) => [run.suiteId, run]));
}

/** Whether the job's reports are whole, and every failure that counted in them was of a flaky test. */
export function failedOnlyByFlakes(db: Db, jobId: number): boolean {
  if (db.get("SELECT 1 FROM test_runs WHERE jobId = $jobId AND (isCut OR unlisted)", { jobId })) return false;
  const [isSo] = db.column(
    `SELECT max(isFlake) AND min(isFlake OR isMuted)
     FROM test_runs runs CROSS JOIN test_failures failures ON failures.runId = runs.id
     CROSS JOIN test_executions executions
       ON (executions.runId, executions.testId, executions.tags) = (failures.runId, failures.testId, failures.tags)
     WHERE jobId = $jobId AND result = 'failed'`,
    { jobId },
  );
  return isSo === 1;
}

const mutex = new KeyedMutex();

/** Recording and forgetting a run each take many transactions, so a repository does one at a time. */
export function withTestResultsLock<Result>(
  app: App,
  repositoryId: number,
  work: () => Promise<Result>,
): Promise<Result> {
  return mutex.run(`${app.folder}/${repositoryId}`, work);
}

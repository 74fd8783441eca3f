// Reading what happened to single tests.
import type { Db } from "../store/database.ts";
import { type ListQuery, type Page, type PageRequest, selectPage } from "../store/query.ts";
import type { Result } from "./formats/cases.ts";
import type { TestRun } from "./runs.ts";
import type { Test } from "./tests.ts";

export type Execution = {
  runId: number;
  testId: number;
  tags: string;
  result: Result;
  microseconds: number;
  retries: number;
};

/** With what its run and its failure, if it had one, say. */
export type DetailedExecution = Execution & {
  runTags: string;
  sha: string;
  testedSha: string;
  branch: string;
  jobId: number | null;
  createdAt: number;
  message: string | null;
  stack: string | null;
  path: string | null;
  line: number | null;
};

const EXECUTION_DETAILS = `
  executions.*, runs.tags AS runTags, sha, testedSha, branch, jobId, createdAt, message, stack, path, line`;

// CROSS JOIN fixes the order: executions can only be looked up by their run.
const SELECT_EXECUTIONS = `
  SELECT ${EXECUTION_DETAILS}
  FROM test_runs runs CROSS JOIN test_executions executions ON executions.runId = runs.id
  LEFT JOIN test_failures failures
    ON (failures.runId, failures.testId, failures.tags) = (executions.runId, executions.testId, executions.tags)`;

export type ExecutionFilter = { result?: Result; tag?: [name: string, value: string] };

type Filter = { result?: Result; tag?: string; runId?: number; testId?: number; branch?: string; ranOnly?: true };

const EXECUTIONS: ListQuery<Filter> = {
  select: SELECT_EXECUTIONS,
  filters: {
    result: "result = $result",
    tag: `EXISTS (
      SELECT 1 FROM json_each(
        json_patch(coalesce(nullif(runs.tags, ''), '{}'), coalesce(nullif(executions.tags, ''), '{}'))
      )
      WHERE key = $tag AND value = $tagValue)`,
    runId: "runs.id = $runId",
    testId: "suiteId = $suiteId AND runs.id >= $firstRunId AND executions.testId = $testId",
    branch: "branch = $branch",
    ranOnly: "result <> 'skipped'",
  },
  key: "executions.tags",
};

/** In the order in which the tests were first seen. */
export function executionsOfRun(
  db: Db,
  runId: number,
  { result, tag }: ExecutionFilter,
  request: PageRequest,
): Page<DetailedExecution> {
  const filter = { runId, result, tag: tag?.[0], tagValue: tag?.[1] };
  return selectPage(db, EXECUTIONS, filter, { ...request, sort: "executions.testId", direction: "asc" });
}

/** Newest first. With no branch it is every branch's but the forks'. */
export function historyOf(
  db: Db,
  { id: testId, suiteId, firstRunId }: Test,
  { branch, result, tag, ranOnly }: ExecutionFilter & Pick<Filter, "branch" | "ranOnly">,
  request: PageRequest,
): Page<DetailedExecution> {
  const query: ListQuery<Filter> = { ...EXECUTIONS, where: branch === undefined ? "isTrusted" : undefined };
  const filter = { testId, suiteId, firstRunId, branch, result, tag: tag?.[0], tagValue: tag?.[1], ranOnly };
  return selectPage<DetailedExecution, Filter>(db, query, filter, { ...request, sort: "runs.id" });
}

/** Failures in these runs, leaving out any that a later one with the same tags has replaced. */
export function standingFailures(db: Db, runs: TestRun[], limit: number): DetailedExecution[] {
  return db.all(
    `WITH chosen AS MATERIALIZED (SELECT * FROM test_runs WHERE id IN (SELECT value FROM json_each($runIds)))
     SELECT ${EXECUTION_DETAILS}
     FROM chosen runs CROSS JOIN test_failures failures ON failures.runId = runs.id
     CROSS JOIN test_executions executions
       ON (executions.runId, executions.testId, executions.tags) = (failures.runId, failures.testId, failures.tags)
     WHERE result = 'failed' AND NOT EXISTS (
       SELECT 1 FROM chosen later CROSS JOIN test_executions again
         ON (again.runId, again.testId, again.tags) = (later.id, failures.testId, failures.tags)
       WHERE later.id > runs.id AND later.tags = runs.tags
         AND again.result <> 'skipped')
     LIMIT $limit`,
    { runIds: JSON.stringify(runs.map(({ id }) => id)), limit },
  );
}

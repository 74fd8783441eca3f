// A test is flaky if, within its latest executions, it disagreed with itself or passed only on a retry.

import { shortSha } from "../common/words.ts";
import type { App } from "../store/app.ts";
import { inBatches, inSlices } from "../store/batches.ts";
import { type DetailedExecution, historyOf } from "./executions.ts";
import type { TestRun } from "./runs.ts";
import { findTest, type Test } from "./tests.ts";

type Evidence = Pick<DetailedExecution, "result" | "retries" | "testedSha" | "runTags" | "tags">;

/**
 * Failing in one browser and passing in another is not disagreeing, so only executions with equal tags are compared.
 */
function whyFlaky(window: Evidence[]): string | undefined {
  const retried = window.find(({ result, retries }) => result === "passed" && retries > 0);
  if (retried) return `It passed only on a retry, on ${shortSha(retried.testedSha)}.`;
  const alike = Map.groupBy(window, ({ testedSha, runTags, tags }) => `${testedSha} ${runTags} ${tags}`);
  const disputed = [...alike.values()].find((group) => {
    return ["passed", "failed"].every((wanted) => group.some(({ result }) => result === wanted));
  });
  return disputed && `It both passed and failed on ${disputed[0]?.testedSha.slice(0, 7)}.`;
}

export function measureFlakiness({ db, settings }: App, test: Test, branch?: string): string | undefined {
  return whyFlaky(historyOf(db, test, { branch, ranOnly: true }, { limit: settings.test_flaky_window }).rows);
}

/** The tests that this run has made flaky, or steady again. Their flags are left for the caller to change. */
export async function findCrossings(app: App, repositoryId: number, run: TestRun): Promise<Test[]> {
  const { db } = app;
  const { id, suiteId, sha } = run;
  // Only a test that has both a failure and a pass on this commit can have become flaky.
  const wavering = db.column<number>(
    `WITH siblings AS MATERIALIZED (SELECT id FROM test_runs WHERE sha = $sha AND suiteId = $suiteId)
     SELECT DISTINCT failures.testId FROM siblings CROSS JOIN test_failures failures ON runId = siblings.id
     WHERE EXISTS (
       SELECT 1 FROM siblings other CROSS JOIN test_executions passes ON passes.runId = other.id
       WHERE passes.testId = failures.testId AND result = 'passed')`,
    { sha, suiteId },
  );
  await inBatches(db, wavering, (testId) => db.update("tests", { id: testId }, { hasWavered: true }));
  if (!run.isTrusted) return [];

  const flagged = db.column<number>(
    `SELECT id FROM tests WHERE suiteId = $suiteId AND isFlaky
     AND EXISTS (SELECT 1 FROM test_executions WHERE runId = $id AND testId = tests.id)`,
    { id, suiteId },
  );
  const crossed: Test[] = [];
  await inSlices(new Set([...wavering, ...flagged]), (testId) => {
    const test = findTest(db, repositoryId, testId);
    if (Boolean(measureFlakiness(app, test)) !== Boolean(test.isFlaky)) crossed.push(test);
  });
  return crossed;
}

export type Blame = { introduced: Test[]; inherited: Test[] };

/** The same rule is applied to the branch's history and to the base's. The difference is the branch's doing. */
export async function blameFlakiness(app: App, repositoryId: number, branch: string, base: string): Promise<Blame> {
  const suspects = app.db.column<number>(
    `SELECT DISTINCT testId FROM test_suites suites
     CROSS JOIN test_runs runs ON runs.suiteId = suites.id AND branch = $branch
     CROSS JOIN test_failures ON runId = runs.id
     CROSS JOIN tests ON tests.id = testId
     WHERE repositoryId = $repositoryId AND hasWavered`,
    { repositoryId, branch },
  );
  const blame: Blame = { introduced: [], inherited: [] };
  await inSlices(suspects, (testId) => {
    const test = findTest(app.db, repositoryId, testId);
    if (measureFlakiness(app, test, base)) blame.inherited.push(test);
    else if (measureFlakiness(app, test, branch)) blame.introduced.push(test);
  });
  return blame;
}

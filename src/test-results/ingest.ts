// Records a report, once for each key.

import { type KnownPaths, pathsAt, tidyPath } from "../forge/reported-paths.ts";
import type { Repository } from "../forge/repositories.ts";
import { type App, announce } from "../store/app.ts";
import { inBatches } from "../store/batches.ts";
import type { Db } from "../store/database.ts";
import { locateFailure } from "./failure-lines.ts";
import { findCrossings } from "./flakiness.ts";
import type { Gathered, Report } from "./gather.ts";
import { groupNamesakes, type Identified, identify } from "./identity.ts";
import { checkMonitors } from "./monitors.ts";
import { forgetRun } from "./retention.ts";
import { findTestRun, type Origin, SELECT_TEST_RUNS, type TestRun, type Verdict, withTestResultsLock } from "./runs.ts";
import { ensureSuite, lookUpSuite, type Test } from "./tests.ts";
import { counterFor } from "./totals.ts";

const MOST_TESTS_NAMED = 100;

declare module "../store/outbox.ts" {
  interface Events {
    "test.recorded": { run: TestRun };
    /** `tests` are the first of the `total` that the run showed to be flaky. */
    "test.flaky": { run: TestRun; total: number; tests: Pick<Test, "id" | "scope" | "name" | "file">[] };
  }
}

export type Submission = { suite: string; key: string; origin: Origin; report: Report };
export type Receipt = { run: TestRun; isDuplicate: boolean };

export function ingest(app: App, repository: Repository, submission: Submission): Promise<Receipt> {
  const { db } = app;
  const { key, origin, report } = submission;
  return withTestResultsLock(app, repository.id, async () => {
    const suiteId = ensureSuite(db, repository.id, submission.suite).id;
    const stored = (): TestRun | undefined => {
      return db.get(`${SELECT_TEST_RUNS} WHERE suiteId = $suiteId AND key = $key`, { suiteId, key });
    };
    const earlier = stored();
    if (earlier?.verdict) return { run: earlier, isDuplicate: true };
    // The server stopped while it was recording this.
    if (earlier) await forgetRun(db, earlier);

    const paths = await pathsAt(app, repository, origin.sha);
    const { counts, isCut, unlisted } = report;
    db.insert("test_runs", { suiteId, key, ...origin, ...counts, isCut, unlisted, createdAt: app.now() });
    const run = stored() as TestRun;
    const muted = await storeExecutions(db, run, report.tests, paths);
    const finished = finish(app, repository.id, { ...run, muted }, await findCrossings(app, repository.id, run));
    if (run.isTrusted) await checkMonitors(app, repository.id, suiteId);
    return { run: finished, isDuplicate: false };
  });
}

/** The receipt for a report that is to leave no trace, such as a tried run's. Muted tests are excused all the same. */
export function judgeOnly({ db, now }: App, repository: Repository, submission: Submission): Receipt {
  const { suite, key, origin, report } = submission;
  const suiteId = lookUpSuite(db, repository.id, suite)?.id ?? 0;
  const sql = "SELECT min(state <> 'enabled') FROM tests WHERE suiteId = $suiteId AND scope = $scope AND name = $name";
  const excused = report.tests.filter(({ failedCases, scope, name }) => {
    return failedCases > 0 && db.column(sql, { suiteId, scope, name })[0] === 1;
  });
  const muted = Math.sumPrecise(excused.map(({ failedCases }) => failedCases));
  const counts = { ...report.counts, muted, unlisted: report.unlisted, isCut: report.isCut ? 1 : 0 } as const;
  const unstored = { id: 0, suiteId, suite, key, newlyFlaky: "[]", countedAbove: null, createdAt: now() };
  return { run: { ...unstored, ...origin, ...counts, verdict: verdictOf(counts) }, isDuplicate: false };
}

/** Returns how many failures were muted. */
async function storeExecutions(db: Db, run: TestRun, tests: Gathered[], paths: KnownPaths): Promise<number> {
  let muted = 0;
  const addToTotals = counterFor(db, run, 1);
  const fileOf = fileFinder(paths);
  const store = ({ execution: reported, test, isMuted }: Identified): void => {
    const { result, retries, message, stack, failedCases } = reported;
    const file = fileOf(reported);
    const mayUpdate = run.isTrusted || test.firstRunId === run.id;
    if (file && test.file !== file && mayUpdate) db.update("tests", { id: test.id }, { file });
    const identity = { runId: run.id, testId: test.id, tags: reported.packedTags };
    const execution = { ...identity, result, retries, microseconds: Math.round(reported.duration_ms * 1000) };
    db.run("INSERT INTO test_executions VALUES ($runId, $testId, $tags, $result, $microseconds, $retries)", execution);
    addToTotals(execution);
    if (result === "failed" || retries > 0) {
      const failure = { message, stack, isMuted, isFlake: test.isFlaky, ...locateFailure(paths, reported, file) };
      db.insert("test_failures", { ...identity, ...failure });
    }
    if (isMuted) muted += failedCases;
  };
  await inBatches(db, groupNamesakes(tests), (namesakes) => identify(db, run, namesakes, paths).forEach(store));
  return muted;
}

function fileFinder(paths: KnownPaths): (test: Gathered) => string | undefined {
  const found = new Map<string, string | undefined>();
  return ({ file, scope }) => {
    const key = file ? `file ${file}` : `scope ${scope}`;
    if (!found.has(key)) found.set(key, file ? (paths.find(file) ?? tidyPath(file)) : paths.findModule(scope));
    return found.get(key);
  };
}

function verdictOf(counts: Pick<TestRun, "passed" | "failed" | "muted" | "unlisted" | "isCut">): Verdict {
  const { passed, failed, muted, unlisted, isCut } = counts;
  if (failed > muted || unlisted > 0) return "failed";
  return isCut || passed + failed === 0 ? "inconclusive" : "passed";
}

/** The flags change with the event that tells of them, so a test is announced as flaky exactly once. */
function finish(app: App, repositoryId: number, unfinished: TestRun, crossed: Test[]): TestRun {
  const { db, outbox } = app;
  const { id, suiteId, sha, muted } = unfinished;
  const flaky = crossed.filter((test) => !test.isFlaky);
  const tests = flaky.slice(0, MOST_TESTS_NAMED).map(({ id, scope, name, file }) => ({ id, scope, name, file }));
  const newlyFlaky = JSON.stringify(tests.map(({ name }) => name));
  return db.transaction(() => {
    const flip = "UPDATE tests SET isFlaky = NOT isFlaky WHERE id IN (SELECT value FROM json_each($ids))";
    db.run(flip, { ids: JSON.stringify(crossed.map((test) => test.id)) });
    // Their failures on this commit have turned out to be flakes.
    db.run(
      `UPDATE test_failures SET isFlake = true
       WHERE runId IN (SELECT id FROM test_runs WHERE sha = $sha AND suiteId = $suiteId)
         AND testId IN (SELECT value FROM json_each($ids))`,
      { sha, suiteId, ids: JSON.stringify(flaky.map((test) => test.id)) },
    );
    db.update("test_runs", { id }, { muted, newlyFlaky, verdict: verdictOf(unfinished) });
    const run = findTestRun(db, repositoryId, id);
    if (run.isTrusted) outbox.emit(repositoryId, "test.recorded", { run });
    if (flaky.length > 0) outbox.emit(repositoryId, "test.flaky", { run, total: flaky.length, tests });
    announce(app, `repository:${repositoryId}`);
    return run;
  });
}

// Records a report, once for each key.
import type { Repository } from "../forge/repositories.ts";
import { type App, announce } from "../store/app.ts";
import { inBatches } from "../store/batches.ts";
import type { Db } from "../store/database.ts";
import { findCrossings } from "./flakiness.ts";
import type { Gathered, Report } from "./gather.ts";
import { checkMonitors } from "./monitors.ts";
import { type KnownPaths, pathsAt, tidyPath } from "./paths.ts";
import { forgetRun } from "./retention.ts";
import { findTestRun, inTurn, type Origin, SELECT_TEST_RUNS, type TestRun, type Verdict } from "./runs.ts";
import { ensureSuite, type Test } from "./tests.ts";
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
  return inTurn(app, repository.id, async () => {
    const suiteId = ensureSuite(db, repository.id, submission.suite).id;
    const stored = (): TestRun | undefined => {
      return db.get(`${SELECT_TEST_RUNS} WHERE suiteId = $suiteId AND key = $key`, { suiteId, key });
    };
    const earlier = stored();
    if (earlier?.verdict) return { run: earlier, isDuplicate: true };
    // The server stopped while it was recording this.
    if (earlier) await forgetRun(db, earlier);

    const paths = await pathsAt(app, repository, origin.sha);
    db.insert("test_runs", { suiteId, key, ...origin, ...report.counts, isCut: report.isCut, createdAt: app.now() });
    const run = stored() as TestRun;
    const excused = await storeExecutions(db, run, report.tests, paths);
    const finished = finish(app, repository.id, { ...run, ...excused }, await findCrossings(app, repository.id, run));
    if (run.isTrusted) await checkMonitors(app, repository.id, suiteId);
    return { run: finished, isDuplicate: false };
  });
}

type Excused = Pick<TestRun, "muted" | "knownFlaky">;

async function storeExecutions(db: Db, run: TestRun, tests: Gathered[], paths: KnownPaths): Promise<Excused> {
  const excused = { muted: 0, knownFlaky: 0 };
  const addToTotals = counterFor(db, run, 1);
  const fileOf = fileFinder(paths);
  await inBatches(db, tests, (test) => {
    const { result, retries, message, stack, failedCases } = test;
    const file = fileOf(test);
    const { id: testId, state, isFlaky } = ensureTest(db, run, test, file);
    const identity = { runId: run.id, testId, tags: test.packedTags };
    const execution = { ...identity, result, retries, microseconds: Math.round(test.duration_ms * 1000) };
    db.run("INSERT INTO test_executions VALUES ($runId, $testId, $tags, $result, $microseconds, $retries)", execution);
    addToTotals(execution);
    if (result === "failed" || retries > 0) {
      db.insert("test_failures", { ...identity, message, stack, ...paths.locate(test, file) });
    }
    if (state !== "enabled") excused.muted += failedCases;
    else if (isFlaky) excused.knownFlaky += failedCases;
  });
  return excused;
}

function fileFinder(paths: KnownPaths): (test: Gathered) => string | undefined {
  const found = new Map<string, string | undefined>();
  return ({ file, scope }) => {
    const key = file ? `file ${file}` : `scope ${scope}`;
    if (!found.has(key)) found.set(key, file ? (paths.find(file) ?? tidyPath(file)) : paths.findModule(scope));
    return found.get(key);
  };
}

type Standing = Pick<Test, "id" | "file" | "state" | "isFlaky">;

function ensureTest(db: Db, run: TestRun, { scope, name }: Gathered, file: string | undefined): Standing {
  const identity = { suiteId: run.suiteId, scope, name };
  const sql = "SELECT id, file, state, isFlaky FROM tests WHERE suiteId = $suiteId AND scope = $scope AND name = $name";
  const known = db.get<Standing>(sql, identity);
  if (known && file && known.file !== file && run.isTrusted) db.update("tests", { id: known.id }, { file });
  if (known) return known;
  const id = db.insert("tests", { ...identity, file, firstRunId: run.id });
  return { id, file: file ?? null, state: "enabled", isFlaky: 0 };
}

function verdictOf({ passed, failed, muted, isCut }: TestRun): Verdict {
  if (failed > muted) return "failed";
  return isCut || passed + failed === 0 ? "inconclusive" : "passed";
}

/** The flags change with the event that tells of them, so a test is announced as flaky exactly once. */
function finish(app: App, repositoryId: number, unfinished: TestRun, crossed: Test[]): TestRun {
  const { db, outbox } = app;
  const { id, muted, knownFlaky } = unfinished;
  const flaky = crossed.filter((test) => !test.isFlaky);
  const tests = flaky.slice(0, MOST_TESTS_NAMED).map(({ id, scope, name, file }) => ({ id, scope, name, file }));
  const newlyFlaky = JSON.stringify(tests.map(({ name }) => name));
  return db.transaction(() => {
    const flip = "UPDATE tests SET isFlaky = NOT isFlaky WHERE id IN (SELECT value FROM json_each($ids))";
    db.run(flip, { ids: JSON.stringify(crossed.map((test) => test.id)) });
    db.update("test_runs", { id }, { muted, knownFlaky, newlyFlaky, verdict: verdictOf(unfinished) });
    const run = findTestRun(db, repositoryId, id);
    if (run.isTrusted) outbox.emit(repositoryId, "test.recorded", { run });
    if (flaky.length > 0) outbox.emit(repositoryId, "test.flaky", { run, total: flaky.length, tests });
    announce(app, `repository:${repositoryId}`);
    return run;
  });
}

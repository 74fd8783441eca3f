// What the executions add up to: for a suite, for one test, and for a pull request or a workflow run.

import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { DAY } from "../../common/time.ts";
import { lineOfWork, lookUpPull } from "../../engine/attempts/test-reports.ts";
import { isTestRunOf } from "../../engine/reading/annotations.ts";
import { jobsOfAttempt } from "../../engine/records/jobs.ts";
import { atAttempt, findRun } from "../../engine/records/runs.ts";
import { findPull, headLabel } from "../../forge/pulls/pulls.ts";
import { standingFailures } from "../../test-results/executions.ts";
import { blameFlakiness, measureFlakiness } from "../../test-results/flakiness.ts";
import { listTestRuns, MOST_RUNS_OF_A_COMMIT, type TestRun } from "../../test-results/runs.ts";
import { findSuite, findTest } from "../../test-results/tests.ts";
import * as totals from "../../test-results/totals.ts";
import { Name, omittable } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import * as shapes from "./shapes.ts";

const RANKED = 10;
const MOST_LISTED = 50;

const Ranked = v.object({
  test: shapes.TestSummary,
  executions: v.number(),
  failures: v.number(),
  retried: v.number(),
  total_ms: v.number(),
});
export type Ranked = v.InferOutput<typeof Ranked>;

export const showSuiteTrends = repositoryOperation({
  route: "GET /api/repos/tests/trends",
  summary: `Rank a suite's tests by total time and by unreliability, over ${totals.COUNTED_DAYS} days, with daily figures`,
  ability: "workflow:read",
  input: v.object({ suite: Name, branch: omittable(Name) }),
  output: v.object({
    slowest: v.array(Ranked),
    least_reliable: v.array(Ranked),
    ranked: v.number(),
    unranked: v.pipe(v.number(), v.description(`Tests with fewer than ${totals.FEWEST_RANKED_EXECUTIONS} executions.`)),
    days: v.array(
      v.object({ day: v.string(), runs: v.number(), passed: v.number(), failed: v.number(), mean_ms: v.number() }),
    ),
    branches: v.array(v.string()),
  }),
  read: async (context, { suite, branch = totals.ALL_BRANCHES }) => {
    const { app, repository } = context;
    const { id } = findSuite(app.db, repository.id, suite);
    const { slowest, leastReliable, ...counts } = totals.rankTests(app.db, id, branch, RANKED);
    const summarise = await shapes.testSummariser(context, [...slowest, ...leastReliable]);
    const days = totals.dailyTrend(app.db, id, branch, app.now() - totals.COUNTED_DAYS * DAY);
    const ranked = ({ testId, executions, failures, retried, microseconds }: totals.Totals): Ranked => {
      return { test: summarise(testId), executions, failures, retried, total_ms: microseconds / 1000 };
    };
    return {
      slowest: slowest.map(ranked),
      least_reliable: leastReliable.map(ranked),
      ...counts,
      days: days.map(({ milliseconds, ...day }) => ({ ...day, mean_ms: milliseconds })),
      branches: totals.recentBranches(app.db, id),
    };
  },
});

export const showTest = repositoryOperation({
  route: "GET /api/repos/tests/show",
  summary: "Read one test, and the evidence if it is flaky",
  ability: "workflow:read",
  input: v.object({ test: Positive, branch: omittable(Name) }),
  output: v.object({ test: shapes.TestSummary, evidence: v.nullable(v.string()) }),
  read: async (context, { test: id, branch }) => {
    const test = findTest(context.app.db, context.repository.id, id);
    const summarise = await shapes.testSummariser(context);
    return { test: summarise(test), evidence: measureFlakiness(context.app, test, branch) ?? null };
  },
});

type Subject = { runs: TestRun[]; branch: string; base: string };

function pullSubject({ app, repository }: RepositoryContext, number: number): Subject {
  const pull = findPull(app.db, repository, number);
  const runs = listTestRuns(app.db, repository.id, { sha: pull.headSha }, MOST_RUNS_OF_A_COMMIT);
  return { runs: runs.filter((run) => isTestRunOf(pull, run)), branch: headLabel(pull), base: pull.baseBranch };
}

function runSubject({ app: { db }, repository }: RepositoryContext, number: number, attempt?: number): Subject {
  const run = findRun(db, repository, number);
  const jobIds = new Set(jobsOfAttempt(db, atAttempt(db, run, attempt ?? run.attempt)).map(({ id }) => id));
  const ofCommit = listTestRuns(db, repository.id, { sha: run.sha }, MOST_RUNS_OF_A_COMMIT);
  const { branch, pull } = lineOfWork(db, repository, run);
  const base = lookUpPull(db, repository, pull)?.baseBranch ?? repository.defaultBranch;
  return { runs: ofCommit.filter(({ jobId }) => jobIds.has(jobId ?? 0)), branch, base };
}

const SomeTests = v.object({ total: v.number(), tests: v.array(shapes.TestSummary) });

export const showTestResults = repositoryOperation({
  route: "GET /api/repos/tests/results",
  summary: "Read the failed tests of a pull request or a workflow run, and which tests its branch has made flaky",
  ability: "workflow:read",
  input: v.object({ pull: omittable(Positive), run: omittable(Positive), attempt: omittable(Positive) }),
  output: v.object({
    runs: v.array(shapes.TestRunSummary),
    failures: v.pipe(v.array(shapes.ExecutionSummary), v.description(`The first ${MOST_LISTED}.`)),
    more_failures: v.boolean(),
    base: v.string(),
    made_flaky: SomeTests,
    already_flaky: v.pipe(SomeTests, v.description("Tests that have failed on the branch, and are flaky on the base.")),
  }),
  read: async (context, { pull, run, attempt }) => {
    const { app, repository } = context;
    const subject = pull ? pullSubject(context, pull) : run && runSubject(context, run, attempt);
    const { runs, branch, base } = subject || refuse("invalid", "Give the number of a pull or of a run.");
    const none = { total: 0, tests: [] };
    const nothing = { runs: [], failures: [], more_failures: false, base, made_flaky: none, already_flaky: none };
    if (runs.length === 0) return nothing;

    const failures = standingFailures(app.db, runs, MOST_LISTED + 1);
    const summarise = await shapes.testSummariser(context, failures);
    const results = {
      ...nothing,
      runs: runs.map(shapes.summariseTestRun),
      failures: failures.slice(0, MOST_LISTED).map((each) => shapes.summariseExecution(each, summarise(each.testId))),
      more_failures: failures.length > MOST_LISTED,
    };
    if (branch === base) return results;
    const { introduced, inherited } = await blameFlakiness(app, repository.id, branch, base);
    const some = (tests: typeof introduced): v.InferOutput<typeof SomeTests> => {
      return { total: tests.length, tests: tests.slice(0, MOST_LISTED).map(summarise) };
    };
    return { ...results, made_flaky: some(introduced), already_flaky: some(inherited) };
  },
});

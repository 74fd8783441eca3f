import * as v from "valibot";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { executionsOfRun, historyOf } from "../../test-results/executions.ts";
import { RESULTS } from "../../test-results/formats/cases.ts";
import { findTestRun, latestTestRuns, listTestRuns, pageOfTestRuns } from "../../test-results/runs.ts";
import * as tests from "../../test-results/tests.ts";
import { Name, omittable, PAGE_FIELDS, PAGE_INFO } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import {
  ExecutionSummary,
  summariseExecution,
  summariseTestRun,
  TestRunSummary,
  TestSummary,
  testSummariser,
} from "./shapes.ts";

const Tag = v.pipe(
  v.string(),
  v.regex(/^[^=]+=/, "must be written as name=value"),
  v.transform((pair) => pair.split(/=(.*)/s).slice(0, 2) as [string, string]),
);

const Query = v.object({
  view: v.optional(v.picklist(["suites", "runs", "executions", "states"]), "suites"),
  suite: omittable(Name),
  branch: omittable(Name),
  sha: omittable(v.string()),
  run: v.pipe(omittable(Positive), v.description("Whose executions to list. By default, the latest run's.")),
  test: v.pipe(omittable(Positive), v.description("List this test's executions instead, newest first.")),
  result: omittable(v.picklist(RESULTS)),
  tag: omittable(Tag),
  stacks: v.optional(YesOrNo, false),
  state: omittable(v.picklist([...tests.TEST_STATES, "quarantined", "flaky"])),
  q: omittable(Name),
  ...PAGE_FIELDS,
});
type Query = v.InferOutput<typeof Query> & { suiteId?: number };

const Listing = v.object({
  suites: v.optional(v.array(v.object({ name: v.string(), last_run: v.nullable(TestRunSummary) }))),
  runs: v.optional(v.array(TestRunSummary)),
  executions: v.optional(v.array(ExecutionSummary)),
  states: v.optional(v.array(TestSummary)),
  ...PAGE_INFO,
});
type Listing = v.InferOutput<typeof Listing>;

const VIEWS: Record<Query["view"], (context: RepositoryContext, query: Query) => Listing | Promise<Listing>> = {
  suites({ app: { db }, repository }, { branch }) {
    const latest = latestTestRuns(db, repository.id, branch);
    const suites = tests.listSuites(db, repository.id).map(({ id, name }) => {
      const last = latest.get(id);
      return { name, last_run: last ? summariseTestRun(last) : null };
    });
    return { suites, next: null };
  },

  runs({ app, repository }, { suiteId, branch, sha, ...request }) {
    const { rows, ...info } = pageOfTestRuns(app.db, repository.id, { suiteId, branch, sha }, request);
    return { runs: rows.map(summariseTestRun), ...info };
  },

  async executions(context, query) {
    const { db } = context.app;
    const { test, stacks } = query;
    const { rows, ...info } = test
      ? historyOf(db, tests.findTest(db, context.repository.id, test), query, query)
      : executionsOfRun(db, chosenRunId(context, query), query, query);
    const summarise = await testSummariser(context, rows);
    const executions = rows.map((each) => summariseExecution(each, summarise(each.testId)));
    return { executions: stacks ? executions : executions.map((each) => ({ ...each, stack: undefined })), ...info };
  },

  async states(context, { suiteId, state, q, ...request }) {
    const { rows, ...info } = tests.pageOfTests(context.app.db, context.repository.id, { suiteId, state, q }, request);
    return { states: rows.map(await testSummariser(context)), ...info };
  },
};

function chosenRunId({ app, repository }: RepositoryContext, { run, suiteId, branch, sha }: Query): number {
  if (run) return findTestRun(app.db, repository.id, run).id;
  const [latest] = listTestRuns(app.db, repository.id, { suiteId, branch, sha }, 1);
  return latest?.id ?? refuse("not_found", "No test run has been reported that matches.");
}

export const listTests = repositoryOperation({
  route: "GET /api/repos/tests",
  summary: "List suites, their runs, the executions of a run or a test, or what is believed about each test",
  ability: "workflow:read",
  input: Query,
  output: Listing,
  read: (context, query) => {
    const suiteId = query.suite ? tests.findSuite(context.app.db, context.repository.id, query.suite).id : undefined;
    return VIEWS[query.view](context, { ...query, suiteId });
  },
});

export const showTestRun = repositoryOperation({
  route: "GET /api/repos/tests/run",
  summary: "Read one test run",
  ability: "workflow:read",
  input: v.object({ run: Positive }),
  output: v.object({ run: TestRunSummary }),
  read: ({ app, repository }, { run }) => ({ run: summariseTestRun(findTestRun(app.db, repository.id, run)) }),
});

export const listSkippedTests = repositoryOperation({
  route: "GET /api/repos/tests/skipped",
  summary: "List every test of a suite that is not to be run",
  ability: "workflow:read",
  input: v.object({ suite: Name }),
  output: v.object({ tests: v.array(v.pick(TestSummary, ["scope", "name", "group", "file"])) }),
  read: ({ app, repository }, { suite }) => ({ tests: tests.skippedTests(app.db, repository.id, suite) }),
});

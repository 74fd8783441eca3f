import type { VNode } from "preact";
import { AllTestsPage, TestRunPage } from "../../../views/test-results/lists.tsx";
import { NoTestsPage, TestsPage } from "../../../views/test-results/overview.tsx";
import { TestResultsCard } from "../../../views/test-results/results.tsx";
import { TestSettingsPage } from "../../../views/test-results/settings.tsx";
import { TestPage } from "../../../views/test-results/test.tsx";
import * as decisions from "../../operations/test-results/decisions.ts";
import { showSuiteTrends, showTest, showTestResults } from "../../operations/test-results/insight.ts";
import { listTests, showTestRun } from "../../operations/test-results/listings.ts";
import { findTest } from "../../test-results/tests.ts";
import type { RepositoryPageContext } from "./context.ts";
import { edits, submits } from "./forms.ts";
import { type Page, repositoryPage } from "./page.ts";

const GLIMPSE = 8;

/** For a workflow run's page. Nothing, if none of its jobs reported tests. */
export async function runTestResults(
  context: RepositoryPageContext,
  run: number,
  attempt: number,
): Promise<VNode | undefined> {
  const results = await context.call(showTestResults, { run, attempt });
  return results.runs.length > 0 ? <TestResultsCard path={context.header.path} results={results} /> : undefined;
}

async function suiteNames({ call }: RepositoryPageContext): Promise<string[]> {
  const { suites = [] } = await call(listTests, { view: "suites" });
  return suites.map(({ name }) => name);
}

async function renderOverview(context: RepositoryPageContext): Promise<VNode> {
  const { header, query, call } = context;
  const suites = await suiteNames(context);
  const suite = query.suite || suites[0];
  const branch = query.branch || undefined;
  if (!suite) return <NoTestsPage header={header} />;
  const [trends, flaky, quarantined, { runs = [] }, { monitors }] = await Promise.all([
    call(showSuiteTrends, { suite, branch }),
    call(listTests, { view: "states", suite, state: "flaky", limit: GLIMPSE }),
    call(listTests, { view: "states", suite, state: "quarantined", limit: GLIMPSE }),
    call(listTests, { view: "runs", suite, branch, limit: GLIMPSE }),
    call(decisions.listTestMonitors),
  ]);
  const alarms = monitors.filter(({ state }) => state === "alarm");
  const lists = { flaky: flaky.states ?? [], quarantined: quarantined.states ?? [], runs, alarms };
  return <TestsPage header={header} suites={suites} suite={suite} branch={branch} trends={trends} {...lists} />;
}

export const TEST_PAGES: Page[] = [
  repositoryPage({ path: "/tests", ability: "workflow:read", render: renderOverview }),

  repositoryPage({
    path: "/tests/all",
    ability: "workflow:read",
    render: async ({ header, query, call }) => {
      const { states = [], next } = await call(listTests, { ...query, view: "states", limit: 100 });
      return <AllTestsPage header={header} tests={states} next={next} filter={query} />;
    },
  }),

  repositoryPage({
    path: "/tests/settings",
    ability: "workflow:read",
    render: async (context) => {
      const { header, call, can } = context;
      const lists = { ...(await call(decisions.listTestOwners)), ...(await call(decisions.listTestMonitors)) };
      return (
        <TestSettingsPage
          header={header}
          suites={await suiteNames(context)}
          canDecide={can("workflow:control")}
          {...lists}
        />
      );
    },
    forms: {
      own: submits(decisions.setTestOwner),
      disown: submits(decisions.deleteTestOwner),
      watch: submits(decisions.createTestMonitor),
      unwatch: submits(decisions.deleteTestMonitor),
    },
  }),

  repositoryPage({
    path: "/tests/run/:run",
    ability: "workflow:read",
    render: async ({ header, query, call, forward }) => {
      const { run } = await call(showTestRun);
      const filter = { result: run.failed > 0 ? "failed" : "", ...query };
      const { executions = [], next } = await forward(listTests, {
        ...filter,
        view: "executions",
        stacks: true,
        limit: 100,
      });
      return <TestRunPage header={header} run={run} executions={executions} next={next} filter={filter} />;
    },
  }),

  repositoryPage({
    path: "/tests/:test",
    ability: "workflow:read",
    render: async ({ header, query, call, can }) => {
      const shown = await call(showTest, query);
      const { executions = [], next } = await call(listTests, {
        ...query,
        view: "executions",
        stacks: true,
        limit: 50,
      });
      const history = { executions, next, filter: query };
      return <TestPage header={header} canDecide={can("workflow:control")} {...shown} {...history} />;
    },
    forms: {
      state: submits(decisions.setTestState),
      quarantine: edits(decisions.setTestState, ({ app, repository, params }) => {
        return findTest(app.db, repository.id, Number(params.test));
      }),
    },
  }),
];

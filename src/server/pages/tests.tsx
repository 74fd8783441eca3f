import type { VNode } from "preact";
import { AllTestsPage, TestRunPage } from "../../../views/suites/lists.tsx";
import { NoTestsPage, TestsPage } from "../../../views/suites/overview.tsx";
import { TestResultsCard } from "../../../views/suites/results.tsx";
import { TestSettingsPage } from "../../../views/suites/settings.tsx";
import { TestPage } from "../../../views/suites/test.tsx";
import * as decisions from "../../operations/suites/decisions.ts";
import { showSuiteTrends, showTest, showTestResults } from "../../operations/suites/insight.ts";
import { listTests, showTestRun } from "../../operations/suites/listings.ts";
import type { Route } from "../http/route.ts";
import { submits } from "./forms.ts";
import { type RepositoryVisit, repositoryPage } from "./page.tsx";

const GLIMPSE = 8;

/** For a workflow run's page. Nothing, if none of its jobs reported tests. */
export async function runTestResults(visit: RepositoryVisit, run: number, attempt: number): Promise<VNode | undefined> {
  const results = await visit.call(showTestResults, { run, attempt });
  return results.runs.length > 0 ? <TestResultsCard path={visit.header.path} results={results} /> : undefined;
}

async function suiteNames({ call }: RepositoryVisit): Promise<string[]> {
  const { suites = [] } = await call(listTests, { view: "suites" });
  return suites.map(({ name }) => name);
}

async function renderOverview(visit: RepositoryVisit): Promise<VNode> {
  const { header, query, call } = visit;
  const suites = await suiteNames(visit);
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

export const TEST_PAGES: Route[] = [
  ...repositoryPage({ path: "/tests", ability: "workflow:read", render: renderOverview }),

  ...repositoryPage({
    path: "/tests/all",
    ability: "workflow:read",
    render: async ({ header, query, call }) => {
      const { states = [], next } = await call(listTests, { ...query, view: "states", limit: 100 });
      return <AllTestsPage header={header} tests={states} next={next} filter={query} />;
    },
  }),

  ...repositoryPage({
    path: "/tests/settings",
    ability: "workflow:read",
    render: async (visit) => {
      const { header, call, can } = visit;
      const lists = { ...(await call(decisions.listTestOwners)), ...(await call(decisions.listTestMonitors)) };
      return (
        <TestSettingsPage
          header={header}
          suites={await suiteNames(visit)}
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

  ...repositoryPage({
    path: "/tests/run/:run",
    ability: "workflow:read",
    render: async ({ header, query, call }) => {
      const { run } = await call(showTestRun);
      const filter = { result: run.failed > 0 ? "failed" : "", ...query };
      const { executions = [], next } = await call(listTests, {
        ...filter,
        view: "executions",
        stacks: true,
        limit: 100,
      });
      return <TestRunPage header={header} run={run} executions={executions} next={next} filter={filter} />;
    },
  }),

  ...repositoryPage({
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
    forms: { state: submits(decisions.setTestState) },
  }),
];

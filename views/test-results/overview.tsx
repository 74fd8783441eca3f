// The Tests tab.
import type { VNode } from "preact";
import { DAY, isoDate } from "../../src/common/time.ts";
import { count, percent } from "../../src/common/words.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { showSuiteTrends } from "../../src/operations/test-results/insight.ts";
import type { MonitorSummary, TestRunSummary, TestSummary } from "../../src/operations/test-results/shapes.ts";
import { COUNTED_DAYS, FEWEST_RANKED_EXECUTIONS } from "../../src/test-results/totals.ts";
import { Card, Code, Empty } from "../components/blocks.tsx";
import { Chart, type Column, FigureTable } from "../components/chart.tsx";
import { Select } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { type RepositoryHeader, useViewer } from "../viewer.ts";
import { TestName, TestRows, TestRunRows, testTime } from "./parts.tsx";
import { describeMonitor } from "./settings.tsx";

type Trends = OutputOf<typeof showSuiteTrends>;

export type OverviewProps = {
  header: RepositoryHeader;
  suites: string[];
  suite: string;
  branch?: string;
  trends: Trends;
  flaky: TestSummary[];
  quarantined: TestSummary[];
  runs: TestRunSummary[];
  alarms: MonitorSummary[];
};

export function TestsPage({ header, suites, suite, branch, trends, ...lists }: OverviewProps): VNode {
  const { path } = header;
  const listing = (state: string): string => `${path}/tests/all?${new URLSearchParams({ suite, state })}`;
  const branches = [{ value: "", label: "All branches" }, ...new Set([...trends.branches, branch ?? []].flat())];
  return (
    <RepositoryLayout header={header} tab="Tests" title={`Tests of ${suite}`}>
      <div class="heading">
        <h1>Tests</h1>
        <div class="actions">
          <a class="button" href={listing("")}>
            All tests
          </a>
          <a class="button" href={`${path}/tests/settings`}>
            Owners and monitors
          </a>
        </div>
      </div>
      <form class="filters" method="get" aria-label="Choose a suite">
        <Select label="Suite" name="suite" value={suite} options={suites} />
        <Select label="Branch" name="branch" value={branch} options={branches} />
        <button type="submit">Show</button>
      </form>
      {lists.alarms.map((monitor) => (
        <p key={monitor.id} class="notice danger">
          Alarm: {describeMonitor(monitor)}
        </p>
      ))}
      <TrendCharts days={trends.days} />
      <Rankings path={path} trends={trends} />
      <div class="halves">
        {(["flaky", "quarantined"] as const).map((state) => (
          <Card
            key={state}
            title={state === "flaky" ? "Flaky, on any branch" : "Muted and skipped"}
            actions={<a href={listing(state)}>See all</a>}
          >
            {lists[state].length > 0 ? (
              <TestRows path={path} tests={lists[state]} />
            ) : (
              <p class="muted figure-note">None.</p>
            )}
          </Card>
        ))}
      </div>
      <Card title="Latest reports">
        <TestRunRows path={path} runs={lists.runs} />
      </Card>
    </RepositoryLayout>
  );
}

function TrendCharts({ days }: { days: Trends["days"] }): VNode {
  const { now } = useViewer();
  const labels = Array.from({ length: COUNTED_DAYS }, (_, back) => isoDate(now - back * DAY)).reverse();
  const columns = (measure: (day: Trends["days"][number]) => number): Column[] => {
    return labels.map((label) => {
      const day = days.find((each) => each.day === label);
      return { label, values: [day ? measure(day) : null] };
    });
  };
  return (
    <div class="halves">
      <Chart
        title="Executions that failed"
        series={[{ name: "failed", tone: "danger" }]}
        columns={columns(({ passed, failed }) => failed / (passed + failed || 1))}
        unit="number"
        finestStep={0.001}
        format={percent}
      />
      <Chart
        title="Test time in a report"
        series={[{ name: "mean", tone: "accent" }]}
        columns={columns(({ mean_ms }) => mean_ms)}
        unit="milliseconds"
        format={testTime}
      />
    </div>
  );
}

function Rankings({ path, trends }: { path: string; trends: Trends }): VNode {
  const tooFew = "No test has run often enough yet.";
  const leastReliable = trends.least_reliable.map(({ test, executions, failures, retried }) => {
    return [<TestName key={test.id} path={path} test={test} />, executions, percent((failures + retried) / executions)];
  });
  const slowest = trends.slowest.map(({ test, executions, total_ms }) => {
    return [<TestName key={test.id} path={path} test={test} />, testTime(total_ms / executions), testTime(total_ms)];
  });
  return (
    <>
      <div class="halves">
        <Card title="Least reliable">
          <FigureTable
            label="Least reliable"
            headings={["Test", "Runs", "Unreliable"]}
            rows={leastReliable}
            empty={trends.ranked > 0 ? "No ranked test has failed." : tooFew}
          />
        </Card>
        <Card title="Most time">
          <FigureTable label="Most time" headings={["Test", "Mean", "Total"]} rows={slowest} empty={tooFew} />
        </Card>
      </div>
      <p class="muted">
        {count(trends.ranked, "test is", "tests are")} ranked over the last {COUNTED_DAYS} days.{" "}
        {count(trends.unranked, "test")} ran fewer than {FEWEST_RANKED_EXECUTIONS} times, which is too few to rank. A
        run is unreliable if it failed or needed a retry.
      </p>
    </>
  );
}

export function NoTestsPage({ header }: { header: RepositoryHeader }): VNode {
  return (
    <RepositoryLayout header={header} tab="Tests" title="Tests">
      <Empty title="No test results have been reported" guide="test-results">
        <p>Have your tests write JUnit XML, and wrap their command. In a job here it needs nothing more:</p>
        <Code>reviewos tests report -- pytest --junitxml=junit.xml</Code>
        <p>
          In another CI, also set <code>REVIEWOS_URL</code>, <code>REVIEWOS_REPOSITORY</code> and a{" "}
          <code>REVIEWOS_TOKEN</code> that has <code>checks:write</code>.
        </p>
      </Empty>
    </RepositoryLayout>
  );
}

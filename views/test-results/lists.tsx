// Every test of a suite, and every execution of one report.
import type { VNode } from "preact";
import type { ExecutionSummary, TestRunSummary, TestSummary } from "../../src/operations/test-results/shapes.ts";
import { RESULTS } from "../../src/test-results/formats/cases.ts";
import { Empty, NextPage } from "../components/blocks.tsx";
import { ANY, Field, Select } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { ExecutionRows, TestRows, TestRunRows } from "./parts.tsx";

type ListProps = { header: RepositoryHeader; next: string | null; filter: Record<string, string> };

export function AllTestsPage({ header, tests, next, filter }: ListProps & { tests: TestSummary[] }): VNode {
  const states = [ANY, "flaky", "quarantined", "muted", "skipped", "enabled"];
  return (
    <RepositoryLayout header={header} tab="Tests" title="All tests">
      <h1>All tests{filter.suite && ` of ${filter.suite}`}</h1>
      <form class="filters" method="get" aria-label="Filter the tests">
        <input type="hidden" name="suite" value={filter.suite} />
        <Field label="Name, scope or file" name="q" value={filter.q} />
        <Select label="State" name="state" value={filter.state} options={states} />
        <button type="submit">Filter</button>
      </form>
      {tests.length > 0 ? (
        <div class="card">
          <TestRows path={header.path} tests={tests} />
        </div>
      ) : (
        <Empty title="No test matches">
          <p>Try other words, or any state.</p>
        </Empty>
      )}
      <NextPage cursor={next} />
    </RepositoryLayout>
  );
}

type RunProps = ListProps & { run: TestRunSummary; executions: ExecutionSummary[] };

export function TestRunPage({ header, run, executions, next, filter }: RunProps): VNode {
  return (
    <RepositoryLayout header={header} tab="Tests" title={`Report of ${run.suite}`}>
      <h1>Report of {run.suite}</h1>
      <div class="card">
        <TestRunRows path={header.path} runs={[run]} />
      </div>
      <form class="filters" method="get" aria-label="Filter the executions">
        <Select label="Result" name="result" value={filter.result} options={[ANY, ...RESULTS]} />
        <Field label="Tag" name="tag" value={filter.tag} placeholder="browser=firefox" />
        <button type="submit">Filter</button>
      </form>
      {executions.length > 0 ? (
        <div class="card">
          <ExecutionRows path={header.path} executions={executions} />
        </div>
      ) : (
        <Empty title="No execution matches">
          <p>Try any result, with no tag.</p>
        </Empty>
      )}
      <NextPage cursor={next} />
    </RepositoryLayout>
  );
}

// The tests of a pull request or a workflow run.
import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import type { showTestResults } from "../../src/operations/test-results/insight.ts";
import { Card } from "../components/blocks.tsx";
import { ExecutionRows, TestRows, TestRunRows } from "./parts.tsx";

export type TestResults = OutputOf<typeof showTestResults>;

const MOST_UNFOLDED = 5;

export function TestResultsCard({ path, results }: { path: string; results: TestResults }): VNode {
  const { runs, failures, base, made_flaky: made, already_flaky: already } = results;
  const first = failures.slice(0, MOST_UNFOLDED);
  const rest = failures.slice(MOST_UNFOLDED);
  const tally = `${results.more_failures ? "over " : ""}${count(failures.length, "test")} failed`;
  if (runs.length === 0) {
    return (
      <Card title="Tests">
        <p class="muted figure-note">
          No test results have been reported for this commit. <a href={`${path}/tests`}>Report them</a>
        </p>
      </Card>
    );
  }
  return (
    <Card title={failures.length > 0 ? `Tests: ${tally}` : "Tests"}>
      {first.length > 0 && <ExecutionRows path={path} executions={first} />}
      {rest.length > 0 && (
        <Fold summary={count(rest.length, "more failure")}>
          <ExecutionRows path={path} executions={rest} />
        </Fold>
      )}
      {made.total > 0 && (
        <Fold summary={`This branch made ${count(made.total, "test")} flaky.`} open>
          <TestRows path={path} tests={made.tests} />
        </Fold>
      )}
      {already.total > 0 && (
        <Fold
          summary={`${count(already.total, "test was", "tests were")} already flaky on ${base}, so this branch did not cause that.`}
        >
          <TestRows path={path} tests={already.tests} />
        </Fold>
      )}
      <Fold summary={count(runs.length, "report")} open={failures.length === 0 && runs.length <= MOST_UNFOLDED}>
        <TestRunRows path={path} runs={runs} />
      </Fold>
    </Card>
  );
}

function Fold({ summary, open, children }: { summary: string; open?: boolean; children: VNode }): VNode {
  return (
    <details class="test-fold" open={open}>
      <summary class="figure-note">{summary}</summary>
      {children}
    </details>
  );
}

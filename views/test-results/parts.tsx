// The rows that every page about tests is made of.
import type { ComponentChildren, VNode } from "preact";
import { duration } from "../../src/common/time.ts";
import { count } from "../../src/common/words.ts";
import type { ExecutionSummary, TestRunSummary, TestSummary } from "../../src/operations/test-results/shapes.ts";
import { StateIcon } from "../components/state.tsx";
import { When } from "../components/time.tsx";
import { shortRef } from "../repositories/links.ts";

/** `path` is the repository's. */
type Linked = { path: string };

const ICONS = { passed: "succeeded", failed: "failed", skipped: "skipped", inconclusive: "cancelled" } as const;

export function testTime(milliseconds: number): string {
  return milliseconds < 1000 ? `${Number(milliseconds.toPrecision(2))}ms` : duration(milliseconds);
}

export function TestBadges({ test }: { test: TestSummary }): VNode {
  return (
    <>
      {test.flaky && <span class="badge warning">flaky</span>}{" "}
      {test.state !== "enabled" && <span class="badge">{test.state}</span>}{" "}
      {test.overdue && <span class="badge error">review overdue</span>}
    </>
  );
}

export function TestName({ path, test }: Linked & { test: TestSummary }): VNode {
  return (
    <div>
      <a class="title" href={`${path}/tests/${test.id}`}>
        {test.name}
      </a>{" "}
      <TestBadges test={test} />
      <div class="meta">
        {test.group && <span>{test.group}</span>}
        <span>{test.scope}</span>
        {test.owned_by && <span>owned by {test.owned_by}</span>}
      </div>
    </div>
  );
}

export function TestRows({ path, tests }: Linked & { tests: TestSummary[] }): VNode {
  return (
    <ul class="rows test-rows">
      {tests.map((test) => (
        <li key={test.id}>
          <div class="grow">
            <TestName path={path} test={test} />
            {test.reason && <small>{describeQuarantine(test)}</small>}
          </div>
        </li>
      ))}
    </ul>
  );
}

export function describeQuarantine({ state, set_by, set_at, reason, review_on }: TestSummary): string {
  const done = state === "muted" ? "Muted" : "Skipped";
  return `${done} by ${set_by} on ${set_at?.slice(0, 10)}, to be reviewed on ${review_on}: ${reason}`;
}

export function describeTags(tags: Record<string, string>): string {
  return Object.entries(tags)
    .map((pair) => pair.join("="))
    .join(", ");
}

export function Reported({ path, of, run }: Linked & { of: TestRunSummary | ExecutionSummary; run: number }): VNode {
  return (
    <div class="meta">
      <code class="ref">{of.branch}</code>
      <code>{shortRef(of.sha)}</code>
      <a href={`${path}/tests/run/${run}`}>
        <When time={of.created_at} />
      </a>
      {of.job && <a href={`${path}/job/${of.job}/log`}>Job log</a>}
    </div>
  );
}

type ExecutionsProps = Linked & {
  executions: ExecutionSummary[];
  /** What each row leads with. By default, its test. */
  heading?: (execution: ExecutionSummary) => ComponentChildren;
};

export function ExecutionRows({ path, executions, heading }: ExecutionsProps): VNode {
  return (
    <ul class="rows test-rows">
      {executions.map((execution, index) => {
        const { test, result, retries, message, stack, line } = execution;
        return (
          <li key={index}>
            <StateIcon state={ICONS[result]} />
            <div class="grow">
              {heading ? heading(execution) : <TestName path={path} test={test} />}
              <small>{describeTags(execution.tags)}</small>
              {message && <pre>{message}</pre>}
              {stack && stack !== message && (
                <details class="folded">
                  <summary>{execution.path ? `Stack, from ${execution.path}:${line}` : "Stack"}</summary>
                  <pre>{stack}</pre>
                </details>
              )}
            </div>
            {retries > 0 && <span class="badge warning">{count(retries, "retry", "retries")}</span>}
            <span class="elapsed">{testTime(execution.duration_ms)}</span>
          </li>
        );
      })}
    </ul>
  );
}

function describeCounts({ total, passed, failed, skipped, muted, truncated }: TestRunSummary): string {
  const parts = [
    total === 0 ? "no tests" : `${passed.toLocaleString("en-GB")} passed`,
    failed > 0 && `${failed.toLocaleString("en-GB")} failed${muted > 0 ? ` (${muted} muted)` : ""}`,
    skipped > 0 && `${skipped.toLocaleString("en-GB")} skipped`,
    truncated && "and the report was cut short",
  ];
  return parts.filter(Boolean).join(", ");
}

export function TestRunRows({ path, runs }: Linked & { runs: TestRunSummary[] }): VNode {
  return (
    <ul class="rows test-rows">
      {runs.map((run) => (
        <li key={run.id}>
          <StateIcon state={ICONS[run.verdict]} />
          <div class="grow">
            <a class="title" href={`${path}/tests/run/${run.id}`}>
              {run.suite}
            </a>{" "}
            {describeCounts(run)} <small>{describeTags(run.tags)}</small>
            <Reported path={path} of={run} run={run.id} />
          </div>
          <span class="elapsed">{testTime(run.duration_ms)}</span>
        </li>
      ))}
    </ul>
  );
}

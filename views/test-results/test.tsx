// One test: its history, and its state.

import type { VNode } from "preact";
import { DAY, isoDate } from "../../src/common/time.ts";
import { percent } from "../../src/common/words.ts";
import type { ExecutionSummary, TestSummary } from "../../src/operations/test-results/shapes.ts";
import { Card, NextPage } from "../components/blocks.tsx";
import { Chart, FigureTable } from "../components/chart.tsx";
import { ActionButton, Field, Form } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { type RepositoryHeader, useViewer } from "../viewer.ts";
import { describeQuarantine, describeTags, ExecutionRows, Reported, TestBadges, testTime } from "./parts.tsx";

const DAYS_UNTIL_REVIEW = 14;

type TestProps = {
  header: RepositoryHeader;
  test: TestSummary;
  evidence: string | null;
  executions: ExecutionSummary[];
  next: string | null;
  filter: Record<string, string>;
  canDecide: boolean;
};

export function TestPage({ header, test, evidence, executions, next, filter, canDecide }: TestProps): VNode {
  const { path } = header;
  return (
    <RepositoryLayout header={header} tab="Tests" title={test.name}>
      <div>
        <h1>{test.name}</h1>
        <div class="meta">
          <a href={`${path}/tests?${new URLSearchParams({ suite: test.suite })}`}>{test.suite}</a>
          {test.group && <span>{test.group}</span>}
          <span>{test.scope}</span>
          {test.file && <code>{test.file}</code>}
          <span>{test.owned_by ? `owned by ${test.owned_by}` : "no owner"}</span>
          <TestBadges test={test} />
        </div>
      </div>
      {evidence && <p class="notice">Flaky. {evidence}</p>}
      {test.reason && <p class={test.overdue ? "notice danger" : "notice"}>{describeQuarantine(test)}</p>}
      <div class="halves">
        <History executions={executions} />
        {canDecide && <StateForm test={test} />}
      </div>
      <ByTags executions={executions} />
      <form class="filters" method="get" aria-label="Filter the history">
        <Field label="Branch" name="branch" value={filter.branch} suggests="branches" />
        <Field label="Tag" name="tag" value={filter.tag} placeholder="browser=firefox" />
        <button type="submit">Filter</button>
      </form>
      <Card title="History">
        {executions.length === 0 && (
          <p class="muted figure-note">Nothing matches. A fork's results are under its branch, as owner:branch.</p>
        )}
        <ExecutionRows
          path={path}
          executions={executions}
          heading={(each) => <Reported path={path} of={each} run={each.run} />}
        />
      </Card>
      <NextPage cursor={next} />
    </RepositoryLayout>
  );
}

function History({ executions }: { executions: ExecutionSummary[] }): VNode {
  const names = ["passed", "retried", "failed"];
  const columns = executions.toReversed().map(({ result, retries, duration_ms, created_at }) => {
    const kind = result === "passed" && retries > 0 ? "retried" : result;
    return { label: created_at.slice(0, 10), values: names.map((name) => (name === kind ? duration_ms : null)) };
  });
  return (
    <Chart
      title="Duration of each execution"
      series={[
        { name: "passed", tone: "success" },
        { name: "retried", tone: "warning" },
        { name: "failed", tone: "danger" },
      ]}
      columns={columns}
      unit="milliseconds"
      format={testTime}
    />
  );
}

function ByTags({ executions }: { executions: ExecutionSummary[] }): VNode | null {
  const ran = executions.filter(({ result }) => result !== "skipped");
  const groups = Map.groupBy(ran, ({ tags }) => describeTags(tags) || "no tags");
  if (groups.size < 2) return null;
  const rows = [...groups].map(([tags, group]) => {
    const failures = group.filter(({ result }) => result === "failed").length;
    const time = group.reduce((sum, { duration_ms }) => sum + duration_ms, 0);
    return [tags, group.length, percent(failures / group.length), testTime(time / group.length)];
  });
  return (
    <Card title="These executions, by their tags">
      <FigureTable label="By tags" headings={["Tags", "Runs", "Failed", "Mean"]} rows={rows} empty="" />
    </Card>
  );
}

function StateForm({ test }: { test: TestSummary }): VNode {
  const suggested = isoDate(useViewer().now + DAYS_UNTIL_REVIEW * DAY);
  const enable = test.state !== "enabled" && (
    <ActionButton name="state" values={{ state: "enabled" }}>
      Enable
    </ActionButton>
  );
  return (
    <Card title="Quarantine" actions={enable}>
      <Form name="quarantine" saved={{ state: test.state, reason: test.reason }} class="fields">
        <div class="filters">
          <Field label="Reason" name="reason" value={test.reason ?? ""} required />
          <Field label="Review on" name="review_on" type="date" value={suggested} required />
        </div>
        <div class="actions">
          <button type="submit" name="state" value="muted">
            Mute
          </button>
          <button type="submit" name="state" value="skipped">
            Skip
          </button>
        </div>
        <small>
          A muted test runs and is recorded, but does not decide the verdict. A skipped one is listed by{" "}
          <code>reviewos tests skipped</code>, for your test command to leave out.
        </small>
      </Form>
    </Card>
  );
}

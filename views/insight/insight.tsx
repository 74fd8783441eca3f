import type { VNode } from "preact";
import type { Report } from "../../src/insight/shapes.ts";
import { Empty } from "../components/blocks.tsx";
import { Select } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { InstanceSettingsLayout } from "../components/settings-layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { Headlines, Trends } from "./summary.tsx";
import { FailuresTable, RunsTable, UtilisationTable, WaitsTable } from "./tables.tsx";

const WINDOWS = [1, 7, 30, 90, 365];

function Filters({ report, children }: { report: Report; children?: VNode }): VNode {
  const { length } = report.days;
  const options = [...new Set([...WINDOWS, length])].map((days) => {
    return { value: String(days), label: days === 1 ? "Today (UTC)" : `The last ${days} days` };
  });
  return (
    <form class="filters" method="get" aria-label="Choose what to report on">
      {children}
      <Select label="Window" name="days" value={String(length)} options={options} />
      <button type="submit">Show</button>
    </form>
  );
}

function NoRuns(): VNode {
  return (
    <Empty title="No run ended in this window" guide="insight">
      <p>Choose a longer one, or push a commit that starts a workflow.</p>
    </Empty>
  );
}

function insightPath(repository: string, { days }: Report, workflow = ""): string {
  return `/${repository}/insight?${new URLSearchParams({ workflow, days: String(days.length) })}`;
}

type RepositoryProps = {
  header: RepositoryHeader;
  report: Report;
  workflows: { name: string; path: string }[];
  chosen?: string;
};

export function RepositoryInsightPage({ header, report, workflows, chosen }: RepositoryProps): VNode {
  const options = [
    { value: "", label: "All workflows" },
    ...workflows.map(({ name, path }) => ({ value: path, label: name })),
  ];
  const rows = report.workflows.map((row) => ({
    ...row,
    name: row.workflow,
    href: insightPath(row.repository, report, row.path),
  }));
  return (
    <RepositoryLayout header={header} tab="Insight" title="Insight">
      <h1 class="unseen">Insight</h1>
      <Filters report={report}>
        <Select label="Workflow" name="workflow" value={chosen} options={options} />
      </Filters>
      {report.total.runs === 0 ? (
        <NoRuns />
      ) : (
        <>
          <Headlines report={report} />
          <Trends days={report.days} />
          {!chosen && <RunsTable noun="Workflow" rows={rows} />}
          <div class="halves">
            <FailuresTable failures={report.failures} />
            <WaitsTable report={report} />
          </div>
        </>
      )}
    </RepositoryLayout>
  );
}

export function InstanceInsightPage({ report }: { report: Report }): VNode {
  const repositories = report.repositories.map((row) => ({
    ...row,
    name: row.repository,
    href: insightPath(row.repository, report),
  }));
  return (
    <InstanceSettingsLayout section="Insight">
      <Filters report={report} />
      {report.total.runs === 0 ? (
        <NoRuns />
      ) : (
        <>
          <Headlines report={report} />
          <Trends days={report.days} />
          <WaitsTable report={report} />
        </>
      )}
      <UtilisationTable rows={report.utilisation} />
      {report.total.runs > 0 && (
        <>
          <RunsTable noun="Repository" rows={repositories} />
          <RunsTable
            noun="Owner"
            rows={report.owners.map((row) => ({ ...row, name: row.owner, href: `/${row.owner}` }))}
          />
          <FailuresTable failures={report.failures} namesRepository />
        </>
      )}
    </InstanceSettingsLayout>
  );
}

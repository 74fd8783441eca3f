import type { VNode } from "preact";
import type { RunSummary } from "../../src/operations/runs/shapes.ts";
import type { WorkflowSummary } from "../../src/operations/workflows/workflows.ts";
import { RUN_STATES } from "../../src/protocol/states.ts";
import { Empty, NextPage } from "../components/blocks.tsx";
import { ANY, Field, Select } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { RunList } from "./list.tsx";

type RunsProps = {
  header: RepositoryHeader;
  runs: RunSummary[];
  next: string | null;
  filter: Record<string, string>;
  workflows: WorkflowSummary[];
};

export function RunsPage({ header, runs, next, filter, workflows }: RunsProps): VNode {
  const isFiltered = Object.values(filter).some(Boolean);
  return (
    <RepositoryLayout header={header} tab="Runs" title="Runs" isLive>
      <h1 class="unseen">Runs</h1>
      {(runs.length > 0 || isFiltered) && <Filters filter={filter} workflows={workflows} />}
      {runs.length > 0 ? (
        <RunList runs={runs} path={header.path} />
      ) : (
        <NoRuns path={header.path} isFiltered={isFiltered} />
      )}
      <NextPage cursor={next} />
    </RepositoryLayout>
  );
}

function Filters({ filter, workflows }: Pick<RunsProps, "filter" | "workflows">): VNode {
  const names = workflows.map(({ path, name }) => ({ value: path, label: name }));
  return (
    <form class="filters" method="get" aria-label="Filter the runs">
      <Select label="Workflow" name="workflow" value={filter.workflow} options={[ANY, ...names]} />
      <Select label="State" name="state" value={filter.state} options={[ANY, ...RUN_STATES]} />
      <Field label="Branch" name="branch" value={filter.branch} suggests="branches" />
      <Field label="Event" name="event" value={filter.event} />
      <Field label="Actor" name="actor" value={filter.actor} suggests="people" />
      <button type="submit">Filter</button>
    </form>
  );
}

function NoRuns({ path, isFiltered }: { path: string; isFiltered: boolean }): VNode {
  if (isFiltered) {
    return (
      <Empty title="No run matches">
        <a href={`${path}/runs`}>Show every run</a>
      </Empty>
    );
  }
  return (
    <Empty title="No runs yet" guide="workflows">
      <p>
        Push a commit with a workflow in <code>.github/workflows</code>. If you have, the{" "}
        <a href={`${path}/workflows`}>workflows page</a> says why it did not run.
      </p>
    </Empty>
  );
}

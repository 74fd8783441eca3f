import type { VNode } from "preact";
import { isFinished } from "../../src/protocol/states.ts";
import { Code, useAddress } from "../components/blocks.tsx";
import { ActionButton } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { StateLabel } from "../components/state.tsx";
import { Elapsed, When } from "../components/time.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { JobReports, JobVerdict } from "./job.tsx";
import { RunOrigin } from "./origin.tsx";
import { Provenance } from "./provenance.tsx";
import { JobRail } from "./rail.tsx";
import { SearchForm, SearchResults } from "./search.tsx";
import { JobSettings } from "./settings.tsx";
import {
  NO_PART,
  type ShownGraph,
  type ShownJob,
  type ShownRun,
  type ShownSearch,
  type ShownSummary,
} from "./shown.ts";
import { Steps } from "./steps.tsx";
import { JobsToLookAt, RunSummary } from "./summary.tsx";
import { Overview } from "./timeline.tsx";
import { Values } from "./values.tsx";

/** It shows one job, or the summary, or neither for a run that has no jobs. */
type RunProps = {
  header: RepositoryHeader;
  run: ShownRun;
  graph: ShownGraph;
  shown?: ShownJob;
  summary?: ShownSummary;
  /** Whether the reader asked for that job. */
  isChosen: boolean;
  /** The steps that hold the lines which the reader asked for. */
  opened: number[];
  search?: ShownSearch;
  resources: VNode;
  tests?: VNode;
  findings?: VNode;
  canControl: boolean;
  canApprove: boolean;
};

export function RunPage(props: RunProps): VNode {
  const { header, run, graph, shown, summary, search, resources } = props;
  const title = `${run.state}: ${run.workflow} #${run.number}`;
  const hasJobs = run.jobs.length > 0;
  const canControl = props.canControl && run.attempt === run.attempts;
  // The run's own address shows whichever job matters most, and that changes while somebody reads.
  const part = { ...NO_PART, attempt: run.attempt, view: summary && "summary", job: shown?.job.id };
  const live = { isLive: !isFinished(run.state), liveAddress: useAddress()(part) };
  return (
    <RepositoryLayout header={header} tab="Runs" title={title} width="full" {...live}>
      <header class={`run-heading ${run.state}`}>
        <div class="grow">
          <h1>{run.title}</h1>
          <RunOrigin run={run} path={header.path}>
            <When time={run.created_at} />
            <code class="wide-only">{run.path}</code>
            {run.triggered_by && (
              <a href={`/${run.triggered_by.replace("#", "/run/")}`}>triggered by {run.triggered_by}</a>
            )}
            {!run.trusted && <span class="badge warning">untrusted</span>}
            <Attempts run={run} />
          </RunOrigin>
          {run.tried && (
            <p class="muted">
              A try of a working tree. It publishes no check, notifies nobody, and is kept for 7 days.
            </p>
          )}
          {hasJobs && run.reason && <p class="reason">{run.reason}</p>}
        </div>
        <div class="verdict">
          <StateLabel state={run.state} />
          <Elapsed of={run} />
        </div>
        {canControl && hasJobs && <Controls run={run} />}
      </header>
      {hasJobs ? (
        <div class="run-body">
          <div class="run-side">
            <SearchForm run={run} q={search?.q} />
            <JobRail run={run} graph={graph} selected={shown?.job.name} />
          </div>
          <div class="run-main stack">
            <div id="search-results" data-kept>
              {search && <SearchResults run={run} search={search} />}
            </div>
            {shown && <JobView {...props} shown={shown} canControl={canControl} />}
            {summary && <SummaryView {...props} summary={summary} />}
            {resources}
            <Provenance run={run} path={header.path} />
          </div>
        </div>
      ) : (
        <section class="stack">
          <h2>This run could not start</h2>
          <Code>{run.reason ?? ""}</Code>
        </section>
      )}
    </RepositoryLayout>
  );
}

function JobView(props: RunProps & { shown: ShownJob }): VNode {
  const { header, run, graph, shown, isChosen, opened, search, tests, findings, canControl, canApprove } = props;
  const { job } = shown;
  const { path } = header;
  return (
    <>
      {/* Of a run that went well, what is left to ask is why it was slow. */}
      <Overview run={run} graph={graph} isOpen={run.state === "succeeded" && !isChosen && !search} />
      <JobVerdict run={run} shown={shown} path={path} canControl={canControl} canApprove={canApprove} />
      {tests}
      {findings}
      <JobReports run={run} shown={shown} path={path} />
      {job.steps.length > 0 && <Steps shown={shown} address={`${path}/job/${job.id}`} opened={opened} q={search?.q} />}
      <JobSettings job={job} />
      <Values title="Outputs" values={job.outputs} />
      {!job.awaits_decision && <Values title="The run's inputs" values={run.inputs} />}
      <Values title="The run's metadata" values={run.metadata} />
    </>
  );
}

function SummaryView({ header, run, graph, summary, tests, findings }: RunProps & { summary: ShownSummary }): VNode {
  return (
    <>
      <JobsToLookAt run={run} />
      <Values title="The run's inputs" values={run.inputs} />
      <Overview run={run} graph={graph} isOpen />
      {tests}
      {findings}
      <RunSummary run={run} summary={summary} path={header.path} />
      <Values title="The run's metadata" values={run.metadata} />
    </>
  );
}

function Attempts({ run }: { run: ShownRun }): VNode | null {
  const addressWith = useAddress();
  if (run.attempts === 1) return null;
  return (
    <span class="attempts">
      attempt
      {Array.from({ length: run.attempts }, (_, index) => index + 1).map((attempt) => (
        <a
          key={attempt}
          href={addressWith({ attempt, job: undefined, from: undefined, line: undefined })}
          aria-current={attempt === run.attempt}
        >
          {attempt}
        </a>
      ))}
    </span>
  );
}

function Controls({ run }: { run: ShownRun }): VNode {
  if (run.awaits_approval) {
    return (
      <div class="actions">
        <ActionButton name="approve-fork" values={{ decision: "approve" }} tone="primary">
          Approve and run
        </ActionButton>
        <ActionButton name="approve-fork" values={{ decision: "reject" }} tone="danger">
          Refuse
        </ActionButton>
      </div>
    );
  }
  // Folded away, so that a second click on the spot where Cancel was forces nothing.
  if (run.state === "cancelling") {
    return (
      <details class="folded">
        <summary>Not stopping?</summary>
        <p>Forcing it also stops the jobs and steps that clean up.</p>
        <ActionButton name="cancel" values={{ force: "true" }} tone="danger">
          Force cancel
        </ActionButton>
      </details>
    );
  }
  if (!isFinished(run.state)) {
    return (
      <ActionButton name="cancel" tone="danger">
        Cancel
      </ActionButton>
    );
  }
  return (
    <div class="actions">
      {(run.state === "failed" || run.state === "cancelled") && (
        <ActionButton name="rerun" values={{ scope: "failed" }} tone="primary">
          Re-run failed
        </ActionButton>
      )}
      <ActionButton name="rerun" values={{ scope: "all" }}>
        Re-run all
      </ActionButton>
    </div>
  );
}

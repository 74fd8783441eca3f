import type { VNode } from "preact";
import { isFinished } from "../../src/protocol/states.ts";
import { Code, useAddress } from "../components/blocks.tsx";
import { ActionButton } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { StateLabel } from "../components/state.tsx";
import { Elapsed, When } from "../components/time.tsx";
import type { RepositoryHeader } from "../viewer.ts";
import { JobPanel } from "./job.tsx";
import { RunOrigin } from "./origin.tsx";
import { Provenance } from "./provenance.tsx";
import { JobRail } from "./rail.tsx";
import { SearchForm, SearchResults } from "./search.tsx";
import type { ShownGraph, ShownJob, ShownRun, ShownSearch } from "./shown.ts";
import { Overview } from "./timeline.tsx";

type RunProps = {
  header: RepositoryHeader;
  run: ShownRun;
  graph: ShownGraph;
  shown?: ShownJob;
  /** Whether the reader asked for that job. */
  isChosen: boolean;
  search?: ShownSearch;
  resources: VNode;
  tests?: VNode;
  canControl: boolean;
  canApprove: boolean;
};

export function RunPage(props: RunProps): VNode {
  const { header, run, graph, shown, isChosen, search, resources, tests, canControl, canApprove } = props;
  const title = `${run.state}: ${run.workflow} #${run.number}`;
  const isControllable = canControl && run.attempt === run.attempts;
  return (
    <RepositoryLayout header={header} tab="Runs" title={title} width="full" isLive={!isFinished(run.state)}>
      <header class={`run-heading ${run.state}`}>
        <div class="grow">
          <h1>{run.title}</h1>
          <RunOrigin run={run}>
            <When time={run.created_at} />
            <code class="wide-only">{run.path}</code>
            {run.triggered_by && (
              <a href={`/${run.triggered_by.replace("#", "/run/")}`}>triggered by {run.triggered_by}</a>
            )}
            {!run.trusted && <span class="badge warning">untrusted</span>}
            <Attempts run={run} />
          </RunOrigin>
          {shown && run.reason && <p class="reason">{run.reason}</p>}
        </div>
        <div class="verdict">
          <StateLabel state={run.state} />
          <Elapsed of={run} />
        </div>
        {isControllable && shown && <Controls run={run} />}
      </header>
      {shown ? (
        <div class="run-body">
          <div class="run-side">
            <SearchForm run={run} q={search?.q} />
            <JobRail run={run} graph={graph} selected={shown.job.name} />
          </div>
          <div class="stack">
            {search && <SearchResults run={run} search={search} />}
            {/* Of a run that went well, what is left to ask is why it was slow. */}
            <Overview run={run} graph={graph} isOpen={run.state === "succeeded" && !isChosen && !search} />
            {shown.failure.length === 0 && tests}
            <JobPanel run={run} shown={shown} path={header.path} canControl={isControllable} canApprove={canApprove}>
              {shown.failure.length > 0 && tests}
            </JobPanel>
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

function Attempts({ run }: { run: ShownRun }): VNode | null {
  const addressWith = useAddress();
  if (run.attempts === 1) return null;
  return (
    <span class="attempts">
      attempt
      {Array.from({ length: run.attempts }, (_, index) => index + 1).map((attempt) => (
        <a
          key={attempt}
          href={addressWith({ attempt, job: undefined, from: undefined })}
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

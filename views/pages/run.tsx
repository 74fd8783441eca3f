import { Fragment, type VNode } from "preact";
import { isFinished } from "../../src/protocol/states.ts";
import { Code, useAddress } from "../components/blocks.tsx";
import { ActionButton } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { StateIcon, StateLabel } from "../components/state.tsx";
import { Elapsed, When } from "../components/time.tsx";
import { JobPanel } from "../run/job.tsx";
import { RunOrigin } from "../run/origin.tsx";
import type { ShownJob, ShownRun } from "../run/shown.ts";
import type { RepositoryHeader } from "../viewer.ts";

type RunProps = {
  header: RepositoryHeader;
  run: ShownRun;
  shown?: ShownJob;
  resources: VNode;
  tests?: VNode;
  canControl: boolean;
  canApprove: boolean;
};

export function RunPage({ header, run, shown, resources, tests, canControl, canApprove }: RunProps): VNode {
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
          <JobRail run={run} selected={shown.job.name} />
          <div class="stack">
            {tests}
            <JobPanel run={run} shown={shown} path={header.path} canControl={isControllable} canApprove={canApprove} />
            {resources}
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
        <ActionButton name="approve-fork" values={{ decision: "refuse" }} tone="danger">
          Refuse
        </ActionButton>
      </div>
    );
  }
  if (!isFinished(run.state)) {
    return (
      <ActionButton name="cancel" tone="danger">
        {run.state === "cancelling" ? "Force cancel" : "Cancel"}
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

function JobRail({ run, selected }: { run: ShownRun; selected: string }): VNode {
  const addressWith = useAddress();
  return (
    <nav class="job-rail" aria-label="Jobs">
      {run.jobs.map((job, index) => (
        <Fragment key={job.id}>
          {job.group && job.group !== run.jobs[index - 1]?.group && <h2>{job.group}</h2>}
          <a
            href={addressWith({ job: job.id, from: undefined })}
            class={job.group ? "grouped" : undefined}
            aria-current={job.name === selected}
          >
            <StateIcon state={job.state} />
            <span class="grow">{job.name}</span>
            {job.attempt > 1 && <span class="badge">attempt {job.attempt}</span>}
            {job.started_at ? <Elapsed of={job} /> : <span class="elapsed">{job.state}</span>}
          </a>
        </Fragment>
      ))}
    </nav>
  );
}

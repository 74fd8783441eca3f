import type { VNode } from "preact";
import { isFinished } from "../../src/protocol/states.ts";
import { Card } from "../components/blocks.tsx";
import { ActionButton, Form } from "../components/form.tsx";
import { InputField } from "../components/input-field.tsx";
import { OnlyFor } from "../components/only-for.tsx";
import { StateLabel } from "../components/state.tsx";
import { FailedMachine, ShellLink, Visits } from "./machine.tsx";
import { type ShownJob, type ShownRun, useJobAddress } from "./shown.ts";
import { FailureExcerpt } from "./steps.tsx";
import { AnnotationRow, StepSummary } from "./summary.tsx";
import { Values } from "./values.tsx";

type JobProps = { run: ShownRun; shown: ShownJob; path: string };

/** How the job stands, and what it needs of the reader. */
export function JobVerdict(props: JobProps & { canControl: boolean; canApprove: boolean }): VNode {
  const { run, shown, path, canControl, canApprove } = props;
  const { job, log } = shown;
  const isUrgent = job.state === "failed" || job.awaits_decision;
  return (
    <section class={isUrgent ? "stack urgent" : "stack"} id={`job-${job.id}`}>
      <header class="heading">
        <div class="grow">
          <h2>{job.name}</h2>
          <div class="meta">
            <StateLabel state={job.state} />
            {job.runner && <span>on {job.pool ? `${job.runner}, of the pool ${job.pool}` : job.runner}</span>}
            {job.labels.length > 0 && <code>{job.labels.join(", ")}</code>}
            {job.environment && <span>deploys to {job.environment}</span>}
            {job.environment && job.opened_by && <span>approved by {job.opened_by}</span>}
            {job.uploaded_by && <span>added by {job.uploaded_by}</span>}
            <JobAttempts job={job} />
          </div>
        </div>
        <div class="actions">
          {(log.total > 0 || job.state === "running") && (
            <a class="button" href={`${path}/job/${job.id}/log`}>
              Raw log
            </a>
          )}
          {canControl && <ShellLink run={run} job={job} path={path} />}
          {canControl && <JobControl run={run} job={job} />}
        </div>
      </header>
      {job.reason && (
        <p class={job.state === "failed" ? "notice danger" : "notice"}>
          {job.reason}
          {job.tolerated && " The workflow allows this job to fail."}
          {job.reused_from && (
            <>
              {" "}
              <a href={`${path}/run/${job.reused_from.run}?job=${job.reused_from.job}`}>See the job that ran</a>
            </>
          )}
        </p>
      )}
      {job.not_reused_because && <p class="muted">Not reused. {job.not_reused_because}</p>}
      {job.awaits_decision && <Values title="The run's inputs" values={run.inputs} />}
      {job.awaits_decision && <Gate job={job} canApprove={canApprove} />}
      <FailureExcerpt shown={shown} />
      <Visits job={job} />
      {canControl && <FailedMachine run={run} job={job} />}
    </section>
  );
}

/** What the job reported. */
export function JobReports({ run, shown: { job }, path }: JobProps): VNode {
  return (
    <>
      {job.annotations.length > 0 && (
        <ul class="card rows annotations" id="annotations" aria-label="Annotations">
          {job.annotations.map((annotation) => (
            <AnnotationRow key={annotation} annotation={annotation} />
          ))}
        </ul>
      )}
      {job.steps
        .filter(({ summary }) => summary)
        .map(({ number, name, summary }) => (
          <div key={number} id={`summary-${job.id}-${number}`}>
            <Card title={`Summary of ${name}`}>
              <StepSummary text={summary ?? ""} runPath={`${path}/run/${run.number}`} job={job.id} />
            </Card>
          </div>
        ))}
    </>
  );
}

function JobControl({ run, job }: { run: ShownRun; job: ShownJob["job"] }): VNode | null {
  if (!run.jobs.some(({ id }) => id === job.id)) return null;
  if (isFinished(run.state)) {
    return (
      <ActionButton name="rerun" values={{ scope: "job", job: job.id }}>
        Re-run this job
      </ActionButton>
    );
  }
  if (isFinished(job.state) || job.state === "cancelling") return null;
  return (
    <ActionButton name="cancel-job" values={{ job: job.id }}>
      {job.holds && job.state === "running" && job.reason ? "Release this job" : "Cancel this job"}
    </ActionButton>
  );
}

function Gate({ job, canApprove }: { job: ShownJob["job"]; canApprove: boolean }): VNode {
  const address = useJobAddress()(job.id);
  if (!canApprove) return <p class="muted">Somebody with write access has to open this gate.</p>;
  return (
    <OnlyFor names={job.deciders?.reject}>
      <Form name="approve" action={address} values={{ job: job.id }} class="card fields">
        {job.fields.map((input) => (
          <InputField key={input.name} input={input} />
        ))}
        <div class="actions">
          <OnlyFor names={job.deciders?.approve}>
            <button type="submit" class="primary">
              {job.environment ? "Approve the deployment" : "Open the gate"}
            </button>
          </OnlyFor>
          <button type="submit" class="danger" name="decision" value="reject" formNoValidate>
            Reject
          </button>
        </div>
      </Form>
    </OnlyFor>
  );
}

function JobAttempts({ job }: { job: ShownJob["job"] }): VNode | null {
  const addressOf = useJobAddress();
  if (job.attempts.length === 1) return null;
  return (
    <span class="attempts">
      attempt
      {job.attempts.map(({ id, attempt, state }) => (
        <a key={id} href={addressOf(id)} title={state} aria-current={id === job.id}>
          {attempt}
        </a>
      ))}
    </span>
  );
}

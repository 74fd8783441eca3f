import type { ComponentChildren, VNode } from "preact";
import type { Annotation } from "../../src/protocol/messages.ts";
import { isFinished } from "../../src/protocol/states.ts";
import { Card, useAddress } from "../components/blocks.tsx";
import { ActionButton, Form } from "../components/form.tsx";
import { InputField } from "../components/input-field.tsx";
import { StateLabel } from "../components/state.tsx";
import { Markdown } from "../markdown/markdown.tsx";
import { JobSettings } from "./settings.tsx";
import { type ShownJob, type ShownRun, useImageAddress } from "./shown.ts";
import { FailureExcerpt, Steps } from "./steps.tsx";

type JobProps = {
  run: ShownRun;
  shown: ShownJob;
  path: string;
  canControl: boolean;
  canApprove: boolean;
  /** Shown under what says why the job failed. */
  children: ComponentChildren;
};

export function JobPanel({ run, shown, path, canControl, canApprove, children }: JobProps): VNode {
  const { job, log } = shown;
  const imageOf = useImageAddress();
  const summaries = job.steps.filter(({ summary }) => summary);
  return (
    <section class="stack" id={`job-${job.id}`}>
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
          {log.total > 0 && (
            <a class="button" href={`${path}/job/${job.id}/log`}>
              Raw log
            </a>
          )}
          {canControl && <JobControl run={run} job={job} />}
        </div>
      </header>
      {job.reason && (
        <p class={job.state === "failed" ? "notice danger" : "notice"}>
          {job.reason}
          {job.tolerated && " The workflow allows this job to fail."}
        </p>
      )}
      {job.awaits_decision && <Gate job={job} canApprove={canApprove} />}
      <FailureExcerpt lines={shown.failure} />
      {job.annotations.length > 0 && <Annotations annotations={job.annotations} />}
      {children}
      {summaries.map(({ number, name, summary }) => (
        <Card key={number} title={`Summary of ${name}`}>
          <Markdown
            kind="report"
            text={summary ?? ""}
            resolveImage={(address) => imageOf(address.replace(/^\.\//, ""))}
          />
        </Card>
      ))}
      {job.steps.length > 0 && <Steps shown={shown} />}
      <JobSettings job={job} />
      <Values title="Outputs" values={job.outputs} />
      <Values title="The run's metadata" values={run.metadata} />
    </section>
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
      Cancel this job
    </ActionButton>
  );
}

function Gate({ job, canApprove }: { job: ShownJob["job"]; canApprove: boolean }): VNode {
  if (!canApprove) return <p class="muted">Somebody with write access has to open this gate.</p>;
  return (
    <Form name="approve" values={{ job: job.id }} class="card fields">
      {job.fields.map((input) => (
        <InputField key={input.name} input={input} />
      ))}
      <div class="actions">
        <button type="submit" class="primary">
          {job.environment ? "Approve the deployment" : "Open the gate"}
        </button>
        <button type="submit" class="danger" name="decision" value="reject" formNoValidate>
          Reject
        </button>
      </div>
    </Form>
  );
}

function Values({ title, values }: { title: string; values: Record<string, string> }): VNode | null {
  if (Object.keys(values).length === 0) return null;
  return (
    <Card title={title}>
      <ul class="rows">
        {Object.entries(values).map(([name, value]) => (
          <li key={name}>
            <code>{name}</code>
            <span class="grow clip muted">{value}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function JobAttempts({ job }: { job: ShownJob["job"] }): VNode | null {
  const addressWith = useAddress();
  if (job.attempts.length === 1) return null;
  return (
    <span class="attempts">
      attempt
      {job.attempts.map(({ id, attempt, state }) => (
        <a key={id} href={addressWith({ job: id, from: undefined })} title={state} aria-current={id === job.id}>
          {attempt}
        </a>
      ))}
    </span>
  );
}

function Annotations({ annotations }: { annotations: Annotation[] }): VNode {
  return (
    <ul class="card rows annotations" aria-label="Annotations">
      {annotations.map(({ level, title, message, path, line }) => (
        <li key={`${path}:${line}:${message}`}>
          <span class={`badge ${level}`}>{level}</span>
          <div class="grow">
            {title && <strong>{title}: </strong>}
            {message}
          </div>
          {path && <code class="muted">{line ? `${path}:${line}` : path}</code>}
        </li>
      ))}
    </ul>
  );
}

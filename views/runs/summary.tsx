// What all of a run's jobs reported, on one page.
import type { ComponentChildren, VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { Annotation } from "../../src/protocol/messages.ts";
import { isFinished } from "../../src/protocol/states.ts";
import { Card, Empty } from "../components/blocks.tsx";
import { StateIcon } from "../components/state.tsx";
import { Markdown } from "../markdown/markdown.tsx";
import { type ShownRun, type ShownSummary, useJobAddress } from "./shown.ts";

const MOST_JOBS_NAMED = 3;

export function RunSummary({ run, summary, path }: { run: ShownRun; summary: ShownSummary; path: string }): VNode {
  const { summaries, annotations, total_annotations: total } = summary;
  const addressOf = useJobAddress();
  const names = new Map(run.jobs.map(({ id, name }) => [id, name]));
  const link = (job: number): VNode => <a href={addressOf(job)}>{names.get(job)}</a>;
  const whoReported = (jobs: number[]): VNode => (
    <span class="meta">
      {jobs.slice(0, MOST_JOBS_NAMED).map(link)}
      {jobs.length > MOST_JOBS_NAMED && <span>and {count(jobs.length - MOST_JOBS_NAMED, "other job")}</span>}
    </span>
  );
  return (
    <>
      {annotations.length > 0 && (
        <Card title={`${total > annotations.length ? `${annotations.length} of ` : ""}${count(total, "annotation")}`}>
          <ul class="rows annotations">
            {annotations.map((annotation) => (
              <AnnotationRow key={annotation} annotation={annotation}>
                {whoReported(annotation.jobs)}
              </AnnotationRow>
            ))}
          </ul>
        </Card>
      )}
      {summaries.map(({ job, step, name, text }) => (
        <div key={`${job}-${step}`} id={`summary-${job}-${step}`}>
          <Card title={link(job)} actions={<span class="muted clip">{name}</span>}>
            {text === null ? (
              <p class="muted">The run's summaries are too long for one page. This one is on its job's.</p>
            ) : (
              <StepSummary text={text} runPath={`${path}/run/${run.number}`} job={job} />
            )}
          </Card>
        </div>
      ))}
      {summaries.length + annotations.length === 0 && (
        <Empty title={isFinished(run.state) ? "No job reported anything" : "No job has reported anything yet"}>
          <p>
            Warnings and errors appear here, and so does whatever a step writes to <code>$GITHUB_STEP_SUMMARY</code>.
          </p>
        </Empty>
      )}
    </>
  );
}

/** The jobs that failed, or wait for a person. */
export function JobsToLookAt({ run }: { run: ShownRun }): VNode | null {
  const addressOf = useJobAddress();
  const jobs = run.jobs.filter((job) => job.awaits_decision || (job.state === "failed" && !job.tolerated));
  if (jobs.length === 0) return null;
  return (
    <ul class="card rows urgent" aria-label="Jobs to look at">
      {jobs.map(({ id, name, state, reason }) => (
        <li key={id} data-key={id}>
          <StateIcon state={state} />
          <div class="grow">
            <a class="title" href={addressOf(id)}>
              {name}
            </a>{" "}
            <span class="muted">{reason}</span>
          </div>
        </li>
      ))}
    </ul>
  );
}

/** An image in it is an artifact of the attempt in which the job ran. */
export function StepSummary({ text, runPath, job }: { text: string; runPath: string; job: number }): VNode {
  const resolveImage = (address: string): string => {
    return `${runPath}/image?${new URLSearchParams({ name: address.replace(/^\.\//, ""), job: String(job) })}`;
  };
  return <Markdown kind="report" text={text} resolveImage={resolveImage} />;
}

type RowProps = { annotation: Annotation; children?: ComponentChildren };

export function AnnotationRow({ annotation: { level, title, message, path, line }, children }: RowProps): VNode {
  return (
    <li>
      <span class={`badge ${level}`}>{level}</span>
      <div class="grow">
        {title && <strong>{title}: </strong>}
        {message}
      </div>
      {path && <code class="muted">{line ? `${path}:${line}` : path}</code>}
      {children}
    </li>
  );
}

import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import { useAddress } from "../components/blocks.tsx";
import { StateIcon } from "../components/state.tsx";
import { Elapsed } from "../components/time.tsx";
import { useViewer } from "../viewer.ts";
import { LogLine, LogLines } from "./log.tsx";
import { LOG_WINDOW_LINES, type ShownJob, type ShownLine, useJobAddress } from "./shown.ts";

/** The errors of the step that failed the job, so that nobody has to scroll to learn why it is red. */
export function FailureExcerpt({ lines }: { lines: ShownJob["failure"] }): VNode | null {
  if (lines.length === 0) return null;
  return (
    <section class="log excerpt" aria-label="Why the step failed">
      {lines.map((line) => [
        line.skipped > 0 && <p class="note">⋯ {count(line.skipped, "line")}</p>,
        <LogLine key={line.line} line={line} isCopy />,
      ])}
    </section>
  );
}

export function Steps({ shown: { job, log } }: { shown: ShownJob }): VNode {
  const linesByStep = Map.groupBy(log.events, ({ step }) => step);
  return (
    <div class="card steps">
      <WindowLinks log={log} />
      {job.steps.map((step) => (
        <Step key={step.number} job={job.id} step={step} lines={linesByStep.get(step.number) ?? []} />
      ))}
    </div>
  );
}

type StepProps = { job: number; step: ShownJob["job"]["steps"][number]; lines: ShownLine[] };

function Step({ job, step, lines }: StepProps): VNode {
  const addressOf = useJobAddress();
  const isPaging = /[?&]from=/.test(useViewer().address);
  const isCut = step.lines !== null && lines[0]?.line !== step.lines.first;
  return (
    <details
      id={`step-${step.number}`}
      class={`step ${step.state}`}
      open={step.state === "running" || step.state === "failed" || (isPaging && lines.length > 0)}
    >
      <summary>
        <StateIcon state={step.state} />
        <span class="grow clip">{step.name}</span>
        {step.started_at ? <Elapsed of={step} /> : <span class="elapsed">{step.state}</span>}
      </summary>
      <div class="log">
        {isCut && (
          <p class="note">
            <a href={addressOf(job, step.lines?.first)}>Show this step from its first line</a>
          </p>
        )}
        <LogLines lines={lines} />
        {(step.reason || !step.lines) && <p class="note">{step.reason ?? "It printed nothing."}</p>}
      </div>
    </details>
  );
}

function WindowLinks({ log: { events, total } }: Pick<ShownJob, "log">): VNode | null {
  const addressWith = useAddress();
  const first = events[0]?.line ?? 1;
  const last = events.at(-1)?.line ?? total;
  if (events.length === total) return null;
  return (
    <p class="log-window">
      <span class="grow">
        Lines {first} to {last} of {count(total, "line")}
      </span>
      {first > 1 && <a href={addressWith({ from: 0 })}>First</a>}
      {first > 1 && <a href={addressWith({ from: Math.max(first - 1 - LOG_WINDOW_LINES, 0) })}>Earlier</a>}
      {last < total && <a href={addressWith({ from: last })}>Later</a>}
      {last < total && <a href={addressWith({ from: undefined })}>Last</a>}
    </p>
  );
}

import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { StepSummary } from "../../src/operations/run-shapes.ts";
import { useAddress } from "../components/blocks.tsx";
import { StateIcon } from "../components/state.tsx";
import { Elapsed } from "../components/time.tsx";
import { LogLine, LogLines } from "./log.tsx";
import { LOG_WINDOW_LINES, type ShownJob, type ShownLine } from "./shown.ts";

const EXCERPT_LINES = 15;

/** The last lines of the step that failed the job, so that nobody has to scroll to learn why it is red. */
export function FailureExcerpt({ shown: { job, log } }: { shown: ShownJob }): VNode | null {
  const failed = job.steps.filter(({ state }) => state === "failed");
  const step = failed.find(({ reason }) => !reason) ?? failed[0];
  const printed = log.events.filter(
    (line) => line.step === step?.number && !["group", "endgroup", "command"].includes(line.kind),
  );
  if (job.state !== "failed" || printed.length === 0) return null;
  return (
    <section class="log excerpt" aria-label="The end of the step that failed">
      {printed.slice(-EXCERPT_LINES).map((line) => (
        <LogLine key={line.line} line={line} isCopy />
      ))}
    </section>
  );
}

export function Steps({ shown: { job, log } }: { shown: ShownJob }): VNode {
  const linesByStep = Map.groupBy(log.events, ({ step }) => step);
  return (
    <div class="card steps">
      <WindowLinks log={log} />
      {job.steps.map((step) => (
        <Step key={step.number} step={step} lines={linesByStep.get(step.number) ?? []} />
      ))}
    </div>
  );
}

function Step({ step, lines }: { step: StepSummary; lines: ShownLine[] }): VNode {
  return (
    <details
      id={`step-${step.number}`}
      class={`step ${step.state}`}
      open={step.state === "running" || step.state === "failed"}
    >
      <summary>
        <StateIcon state={step.state} />
        <span class="grow clip">{step.name}</span>
        {step.started_at ? <Elapsed of={step} /> : <span class="elapsed">{step.state}</span>}
      </summary>
      <div class="log">
        <LogLines lines={lines} />
        {(step.reason || lines.length === 0) && <p class="note">{step.reason ?? "No lines here."}</p>}
      </div>
    </details>
  );
}

function WindowLinks({ log: { events, total } }: Pick<ShownJob, "log">): VNode | null {
  const addressWith = useAddress();
  const [first, last] = [events[0]?.line ?? 1, events.at(-1)?.line ?? total];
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

import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import { isFinished } from "../../src/protocol/states.ts";
import { useAddress } from "../components/blocks.tsx";
import { StateIcon } from "../components/state.tsx";
import { Elapsed } from "../components/time.tsx";
import { LogBlock, QuotedLine } from "./log.tsx";
import { LOG_WINDOW_LINES, lineAddress, type ShownJob, type ShownLog, useJobAddress } from "./shown.ts";

/** The errors of the step that failed the job, so that nobody has to scroll to learn why it is red. */
export function FailureExcerpt({ shown: { failure, log } }: { shown: ShownJob }): VNode | null {
  if (failure.length === 0) return null;
  return (
    <section class="log excerpt" aria-label="Why the step failed">
      {failure.map((line) => [
        line.skipped > 0 && <p class="note">⋯ {count(line.skipped, "line")}</p>,
        <QuotedLine key={line.line} source={log.source} line={line} />,
      ])}
    </section>
  );
}

/** `opened` is the steps that the address asks for. `address` is the job's, under which the script reads its log. */
type StepsProps = { shown: ShownJob; address: string; opened: number[]; q?: string };

export function Steps({ shown: { job, log }, address, opened, q }: StepsProps): VNode {
  return (
    <section class="card steps" id="log" aria-label="Log" data-log={address} data-growing={!isFinished(job.state)}>
      <LogControls q={q} />
      <WindowLinks log={log} />
      {job.steps.map((step) => (
        <Step key={step.number} step={step} log={log} isAskedFor={opened.includes(step.number)} />
      ))}
    </section>
  );
}

function LogControls({ q }: { q?: string }): VNode {
  return (
    <div class="log-controls needs-script" data-kept>
      <input type="search" value={q} placeholder="Find in this log" aria-label="Find in this log" />
      <output />
      <button type="button" data-action="previous" aria-label="Previous match" title="Previous match (Shift+Enter)">
        ↑
      </button>
      <button type="button" data-action="next" aria-label="Next match" title="Next match (Enter)">
        ↓
      </button>
      <button type="button" data-action="follow">
        Follow
      </button>
      <button type="button" data-action="full-screen">
        Full screen
      </button>
    </div>
  );
}

type StepProps = { step: ShownJob["job"]["steps"][number]; log: ShownLog; isAskedFor: boolean };

function Step({ step, log, isAskedFor }: StepProps): VNode {
  const { number, state, lines } = step;
  const addressOf = useJobAddress();
  const firstShown = log.lines.find((line) => line.step === number);
  return (
    <details
      id={`step-${number}`}
      class={`step ${state}`}
      open={state === "running" || state === "failed" || isAskedFor}
    >
      <summary>
        <StateIcon state={state} />
        <span class="grow clip">{step.name}</span>
        {step.started_at ? (
          <Elapsed of={step} />
        ) : (
          <span class="elapsed">{step.carried_from ? "carried over" : state}</span>
        )}
      </summary>
      <div class="log">
        {lines && firstShown?.line !== lines.first && (
          <p class="note without-script">
            <a href={lineAddress(log.source, lines.first)}>Show this step from its first line</a>
          </p>
        )}
        <div class="lines" data-kept data-step={number} data-first={lines?.first} data-last={lines?.last}>
          {firstShown && <LogBlock log={log} step={number} />}
        </div>
        {step.reason && <p class="note">{step.reason}</p>}
        {step.carried_from && (
          <p class="note">
            It was not run again. Its log is in{" "}
            <a href={`${addressOf(step.carried_from)}#step-${number}`}>an earlier attempt</a>.
          </p>
        )}
        {!step.reason && !lines && !step.carried_from && <p class="note silence">{silenceOf(state)}</p>}
      </div>
    </details>
  );
}

function silenceOf(state: StepProps["step"]["state"]): string {
  if (state === "queued") return "It has not started.";
  return state === "running" ? "It has printed nothing yet." : "It printed nothing.";
}

function WindowLinks({ log: { lines, total } }: { log: ShownLog }): VNode | null {
  const addressWith = useAddress();
  const from = (skipped?: number): string => addressWith({ from: skipped, line: undefined });
  const first = lines[0]?.line ?? 1;
  const last = lines.at(-1)?.line ?? total;
  if (first === 1 && last === total) return null;
  return (
    <p class="log-window without-script">
      <span class="grow">
        Lines {first} to {last} of {count(total, "line")}
      </span>
      {first > 1 && <a href={from(0)}>First</a>}
      {first > 1 && <a href={from(Math.max(first - 1 - LOG_WINDOW_LINES, 0))}>Earlier</a>}
      {last < total && <a href={from(last)}>Later</a>}
      {last < total && <a href={from(Math.max(total - LOG_WINDOW_LINES, 0))}>Last</a>}
    </p>
  );
}

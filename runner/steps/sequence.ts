// A job's own list of steps, which unlike a composite action's may run some of them side by side.
import { GITHUB_RESULTS } from "../../src/protocol/states.ts";
import { type ControlStep, flattenSteps, type Step } from "../../src/workflow/schema/steps.ts";
import type { StepLog } from "../job/step-log.ts";
import { Background } from "./background.ts";
import { scopeOf } from "./frame.ts";
import { titleOf } from "./nodes.ts";
import { runStage, TOLERATED, toleratesFailure } from "./run-step.ts";
import type { Frame, StepNode } from "./running-step.ts";

/** Lists every step on the job's page, and returns the function that runs them. */
export function planSequence(
  frame: Frame,
  steps: Step[],
  nodes: StepNode[],
  addLog: (name: string) => StepLog,
): () => Promise<void> {
  const nodeOf = new Map<Step, StepNode>(nodes.map((node) => [node.step, node]));
  const logOf = new Map<Step, StepLog>();
  for (const step of flattenSteps(steps)) {
    const node = nodeOf.get(step);
    logOf.set(step, addLog(node ? titleOf(node, "main") : step.name || controlTitle(step as ControlStep)));
  }
  const partsOf = (step: Step): [StepNode, StepLog] => [nodeOf.get(step) as StepNode, logOf.get(step) as StepLog];

  return async () => {
    const background = new Background(frame);
    for (const step of steps) {
      if ("parallel" in step) {
        const failure = await background.join(step.parallel.map((member) => background.start(...partsOf(member))));
        frame.state.failure ??= failure;
        continue;
      }
      const [node, log] = partsOf(step);
      if (!("run" in step || "uses" in step)) await runControl(frame, background, step, log);
      else if (step.background) background.start(node, log);
      else await runStage(frame, node, "main", log);
    }
    const failure = await background.join(background.find());
    frame.state.failure ??= failure;
  };
}

function targetsOf(step: ControlStep): string[] | undefined {
  if ("wait" in step) return step.wait;
  return "cancel" in step ? [step.cancel] : undefined;
}

function controlTitle(step: ControlStep): string {
  return `${"cancel" in step ? "Cancel" : "Wait for"} ${targetsOf(step)?.join(", ") ?? "all background steps"}`;
}

async function runControl(frame: Frame, background: Background, step: ControlStep, log: StepLog): Promise<void> {
  log.start();
  const targets = background.find(targetsOf(step));
  if ("cancel" in step) for (const { stop } of targets) stop.abort();
  const failure = await background.join(targets, log);
  if (failure) log.write(failure.reason, "error");

  const isTolerated = failure !== undefined && toleratesFailure(step, scopeOf(frame), log);
  const outcome = failure ? "failed" : "succeeded";
  if (!isTolerated) frame.state.failure ??= failure;
  const result = GITHUB_RESULTS[outcome];
  if (step.id) frame.steps[step.id] = { outputs: {}, outcome: result, conclusion: isTolerated ? "success" : result };
  log.finish(outcome, isTolerated ? TOLERATED : undefined);
}

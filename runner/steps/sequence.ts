// A job's own list of steps, which unlike a composite action's may run some of them side by side.
import { GITHUB_RESULTS } from "../../src/protocol/states.ts";
import { type ControlStep, flattenSteps, type Step } from "../../src/workflow/schema/steps.ts";
import type { StepLog } from "../job/step-log.ts";
import { Background, type BackgroundStep } from "./background.ts";
import { scopeOf } from "./frame.ts";
import { titleOf } from "./nodes.ts";
import { runStage, TOLERATED, toleratesFailure } from "./run-step.ts";
import type { Frame, StepNode } from "./running-step.ts";

/** A job's steps with their rows on its page. `index` is the first that has yet to run. */
export type Program = { steps: Step[]; nodes: StepNode[]; index: number; preLogs: StepLog[]; logs: Map<Step, StepLog> };

/** Told of each entry in the job's own list. `hasBackground` is whether an earlier step has yet to be waited for. */
export type SequenceWatcher = { before(index: number, hasBackground: boolean): void; after(): Promise<void> };

/** Lists every step on the job's page. */
export function listSteps(steps: Step[], nodes: StepNode[], addLog: (name: string) => StepLog): Map<Step, StepLog> {
  const nodeOf = new Map<Step, StepNode>(nodes.map((node) => [node.step, node]));
  const titled = flattenSteps(steps).map((step): [Step, StepLog] => {
    const node = nodeOf.get(step);
    return [step, addLog(node ? titleOf(node, "main") : step.name || controlTitle(step as ControlStep))];
  });
  return new Map(titled);
}

export async function runSequence(frame: Frame, program: Program, watcher: SequenceWatcher): Promise<void> {
  const nodeOf = new Map<Step, StepNode>(program.nodes.map((node) => [node.step, node]));
  const partsOf = (step: Step): [StepNode, StepLog] => [
    nodeOf.get(step) as StepNode,
    program.logs.get(step) as StepLog,
  ];
  const background = new Background(frame);
  const join = async (steps: BackgroundStep[]): Promise<void> => {
    const failure = await background.join(steps);
    frame.state.failure ??= failure;
  };

  for (const [index, step] of program.steps.entries().drop(program.index)) {
    watcher.before(index, background.find().length > 0);
    if ("parallel" in step) await join(step.parallel.map((member) => background.start(...partsOf(member))));
    else if (!("run" in step || "uses" in step)) await runControl(frame, background, step, partsOf(step)[1]);
    else if (step.background) background.start(...partsOf(step));
    else await runStage(frame, partsOf(step)[0], "main", partsOf(step)[1]);
    await watcher.after();
  }
  await join(background.find());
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

// What every step goes through, whatever it runs: env, if, timeout and continue-on-error.

import { messageOf } from "../../src/common/refusal.ts";
import { afterMinutes } from "../../src/common/time.ts";
import { count, firstLine, quote } from "../../src/common/words.ts";
import { GITHUB_RESULTS, type Outcome } from "../../src/protocol/states.ts";
import { evaluateCondition, type Scope } from "../../src/workflow/expressions/evaluate.ts";
import { resolveBoolean, resolveNumber, resolveText, resolveTexts } from "../../src/workflow/expressions/template.ts";
import type { ControlStep, WorkStep } from "../../src/workflow/schema/steps.ts";
import { runAction } from "../actions/run-action.ts";
import type { StepLog } from "../job/step-log.ts";
import { shellIn } from "../machine/shell.ts";
import { scopeOf, statusOf } from "./frame.ts";
import { conditionOf, titleOf } from "./nodes.ts";
import { ExitFailure } from "./process.ts";
import type { Frame, RunningStep, Stage, StepNode } from "./running-step.ts";
import { runScript } from "./script.ts";

type Ending = { outcome: Outcome; reason?: string; error?: Error };

export const TOLERATED = "The job goes on: continue-on-error is set.";

/** A composite action fails with the error of its step, which has been shown already. */
const logged = new WeakSet<Error>();

/** Runs one stage of a step if its condition holds, and records how it went. Never throws. */
export async function runStage(frame: Frame, node: StepNode, stage: Stage, log: StepLog): Promise<void> {
  const github = { action: node.label, ...node.action?.github };
  const { stopped } = frame;
  const step: RunningStep = { frame, node, stage, log, github, env: {}, outputs: {}, stopped, cancelled: stopped };
  const ending = await attempt(step).catch((error: Error): Ending => ({ outcome: "failed", error }));
  if (ending.error && !logged.has(ending.error)) log.write(messageOf(ending.error), "error");
  if (ending.error) logged.add(ending.error);

  const isTolerated = ending.outcome === "failed" && toleratesFailure(node.step, scopeOf(frame, step), log);
  const outcome = GITHUB_RESULTS[ending.outcome];
  if (node.step.id && stage === "main") {
    frame.steps[node.step.id] = { outputs: step.outputs, outcome, conclusion: isTolerated ? "success" : outcome };
  }
  if (ending.error && !isTolerated) {
    recordFailure(step, ending.error);
    if (step.launched) await frame.job.local?.onFailure?.(log.name, shellIn(frame.job, step.launched));
  }
  if (frame.composite) return;
  if (ending.outcome === "cancelled") frame.interruptedAt ??= log.name;
  log.finish(ending.outcome, isTolerated ? TOLERATED : ending.reason);
}

async function attempt(step: RunningStep): Promise<Ending> {
  const { frame, node, stage, log } = step;
  if (frame.stopped.aborted) return { outcome: "skipped", reason: "The job was stopped." };

  // The condition can read the step's env. But an env that cannot be evaluated must not fail a step that is skipped.
  const envFault = faultOf(() => Object.assign(step.env, resolveTexts("env", node.step.env, scopeOf(frame, step))));
  const condition = conditionOf(node, stage);
  if (!evaluateCondition(condition, scopeOf(frame, step))) {
    return { outcome: "skipped", reason: whySkipped(frame, condition) };
  }
  if (!frame.composite) log.start(displayName(step));
  if (envFault) throw envFault;

  using limits = watchLimits(step, condition);
  frame.started.add(node);
  try {
    await ("run" in node.step ? runScript(step, node.step) : runAction(step, node.step, runStage));
  } catch (error) {
    if (!step.cancelled.aborted) throw error;
  }
  if (limits.overran) {
    throw new Error(`The step ran past its limit of ${count(limits.minutes, "minute")} (timeout-minutes).`);
  }
  return { outcome: step.cancelled.aborted ? "cancelled" : "succeeded" };
}

/**
 * Gives the step signals of its own: one for its timeout, and one for a cancellation that its `if` does not survive.
 */
function watchLimits(
  step: RunningStep,
  condition: string | undefined,
): Disposable & { minutes: number; overran: boolean } {
  const { frame, node } = step;
  const minutes = resolveNumber("timeout-minutes", node.step["timeout-minutes"], scopeOf(frame, step)) ?? 0;
  const timeout = new AbortController();
  const cancel = new AbortController();
  const timer = minutes > 0 ? afterMinutes(minutes, () => timeout.abort()) : undefined;
  const reconsider = (): void => {
    try {
      if (!evaluateCondition(condition, scopeOf(frame, step))) cancel.abort();
    } catch {
      cancel.abort();
    }
  };
  frame.cancelled.addEventListener("abort", reconsider);
  step.stopped = AbortSignal.any([frame.stopped, timeout.signal]);
  step.cancelled = AbortSignal.any([step.stopped, cancel.signal]);
  return {
    minutes,
    get overran() {
      return timeout.signal.aborted;
    },
    [Symbol.dispose]() {
      clearTimeout(timer);
      frame.cancelled.removeEventListener("abort", reconsider);
    },
  };
}

function faultOf(action: () => unknown): Error | undefined {
  try {
    action();
    return undefined;
  } catch (error) {
    return error as Error;
  }
}

function displayName({ frame, node, stage, ...extras }: RunningStep): string {
  const written = titleOf(node, stage);
  try {
    return firstLine(resolveText(written, scopeOf(frame, extras)));
  } catch {
    // GitHub does not fail the step for a name that cannot be evaluated either.
    return written;
  }
}

function whySkipped(frame: Frame, condition: string | undefined): string {
  if (condition?.trim()) return `Its condition is not met: ${condition.trim()}`;
  return statusOf(frame).failure ? "An earlier step failed." : "The job was cancelled.";
}

export function toleratesFailure(step: WorkStep | ControlStep, scope: Scope, log: StepLog): boolean {
  try {
    return resolveBoolean("continue-on-error", step["continue-on-error"], scope) ?? false;
  } catch (error) {
    log.write(messageOf(error), "error");
    return false;
  }
}

function recordFailure({ frame, log }: RunningStep, error: Error): void {
  const { status: exitStatus, place } = error instanceof ExitFailure ? error : {};
  const reason = `The step ${quote(log.name)} failed. ${firstLine(error.message)}`;
  if (frame.composite) frame.composite.failure ??= error;
  else frame.state.failure ??= { reason, exitStatus, place };
}

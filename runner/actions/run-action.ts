// `uses` steps.

import { join } from "node:path";
import { findKey, lookUp, mapValues } from "../../src/common/json.ts";
import { allOf, quote } from "../../src/common/words.ts";
import { resolveText, resolveTexts } from "../../src/workflow/expressions/template.ts";
import { isCheckoutAction } from "../../src/workflow/references.ts";
import type { NodeRuns } from "../../src/workflow/schema/action.ts";
import type { UsesStep } from "../../src/workflow/schema/steps.ts";
import { checksOutOwnCommit, runCheckoutAction } from "../checkout/action.ts";
import { CHECKOUT_ACTION } from "../checkout/definition.ts";
import { explainMissingAction, runCodecovStandIn, whyStandingIn } from "../codecov/action.ts";
import { CODECOV_ACTION } from "../codecov/definition.ts";
import { runContainerAction } from "../containers/action.ts";
import type { StepLog } from "../job/step-log.ts";
import { scopeOf } from "../steps/frame.ts";
import { attachAction, hasStage } from "../steps/nodes.ts";
import type { Frame, RunningStep, Stage, StepNode } from "../steps/running-step.ts";
import { runWithInterpreters } from "./interpreters.ts";
import { fetchAction, type LoadedAction } from "./load.ts";
import { preloadFor } from "./preload.ts";
import { chooseRuntime } from "./runtime.ts";
import { toolkitFor } from "./toolkit.ts";

type Inputs = Record<string, string>;
type StageRunner = (frame: Frame, node: StepNode, stage: Stage, log: StepLog) => Promise<void>;

/** `runStage` is passed in because a composite action's steps are steps like any other. */
export async function runAction(step: RunningStep, definition: UsesStep, runStage: StageRunner): Promise<void> {
  const { job, state } = step.frame;
  let action = step.node.action ?? (await loadFromWorkspace(step, definition.uses));
  if (action.definition === CODECOV_ACTION) {
    const given = resolveTexts("with", definition.with, scopeOf(step.frame, step));
    const why = whyStandingIn(step, given);
    if (why) {
      logHeading(step, `Run ${definition.uses}, with the runner's stand-in`, given);
      return runCodecovStandIn(step, definition.uses, given, why);
    }
    action = await attachAction(job, step.node, definition.uses, step.log, fetchAction).catch(explainMissingAction);
  }
  const inputs = resolveInputs(step, definition, action);
  await runLoaded(step, definition, action, inputs, runStage);
  if (step.stage === "main" && isCheckoutAction(definition.uses)) {
    state.checkouts = [...state.checkouts, { node: step.node, uses: definition.uses, inputs }];
  }
  if (step.stage === "main" && checksOutOwnCommit(job, definition.uses, inputs)) {
    for (const waiting of state.onCheckout.splice(0)) await waiting(state, step.log);
  }
}

async function runLoaded(
  step: RunningStep,
  definition: UsesStep,
  action: LoadedAction,
  inputs: Inputs,
  runStage: StageRunner,
): Promise<void> {
  const { frame, log } = step;
  const { runs } = action.definition;

  if (action.definition === CHECKOUT_ACTION) {
    logHeading(step, `Run ${definition.uses}, with the runner's own checkout`, inputs);
    return runCheckoutAction(step, definition.uses, inputs);
  }
  if (runs.using === "composite") {
    logHeading(step, `Run ${definition.uses}`, inputs);
    return runComposite(step, action, inputs, runStage);
  }
  // Before the runtime is chosen, because the instance's tools may include a node.
  const toolkit = await toolkitFor(frame.job, log);
  const env = { ...toolkit, ...variablesOf(step, inputs) };
  if (runs.using === "docker") {
    logHeading(step, `Run ${definition.uses}, in a container`, inputs);
    return runContainerAction(step, { uses: definition.uses, action, runs }, inputs, env);
  }
  const runtime = await chooseRuntime(frame.job, runs.using);
  logHeading(step, `Run ${definition.uses}, on ${runtime.name}`, inputs);
  const file = join(action.folder, entryPoint(runs, step.stage));
  const argv = [...runtime.argv, "--require", preloadFor(frame.job), file];
  await runWithInterpreters(step, action, { argv, directory: frame.job.folders.workspace, env });
}

/** A post step begins as it does on GitHub. With the main step's heading it would read as a second run of the action. */
function logHeading({ stage, log }: RunningStep, heading: string, inputs: Inputs): void {
  if (stage === "post") {
    log.write("Post job cleanup.");
    return;
  }
  const given = Object.entries(inputs).filter(([, value]) => value);
  const lines = given.map(([name, value]) => `${name}: ${value}`);
  log.group(heading, lines, "command");
}

async function loadFromWorkspace({ frame, node, log }: RunningStep, uses: string): Promise<LoadedAction> {
  const action = await attachAction(frame.job, node, uses, log);
  if (hasStage(node, "pre")) log.write(`${uses} is a local action, so its "pre" is not run.`, "warning");
  return action;
}

/** A default applies only where the key is absent. `required` is not enforced, as it is not on GitHub. */
function resolveInputs(step: RunningStep, { uses, with: written }: UsesStep, { definition }: LoadedAction): Inputs {
  const scope = scopeOf(step.frame, step);
  const given = resolveTexts("with", written, scope);
  const unknown = Object.keys(given).filter((name) => findKey(definition.inputs, name) === undefined);
  if (step.stage === "main") {
    const isBareImage = definition.runs.using === "docker" && Object.keys(definition.inputs).length === 0;
    if (unknown.length > 0 && !isBareImage) {
      step.log.write(`${uses} does not declare the input ${allOf(unknown)}.`, "warning");
    }
    for (const name of Object.keys(given)) {
      const notice = lookUp(definition.inputs, name)?.deprecationMessage;
      if (notice) step.log.write(`The input ${quote(name)} is deprecated: ${notice}`, "warning");
    }
  }
  const declared = mapValues(
    definition.inputs,
    (input, name) => lookUp(given, name) ?? resolveText(input.default, scope),
  );
  return { ...declared, ...Object.fromEntries(unknown.map((name) => [name, given[name] ?? ""])) };
}

function entryPoint(runs: NodeRuns, stage: Stage): string {
  return runs[stage] ?? runs.main;
}

function variablesOf({ node }: RunningStep, inputs: Inputs): Record<string, string> {
  return Object.fromEntries([
    ...Object.entries(inputs).map(([name, value]) => [`INPUT_${name.replaceAll(" ", "_").toUpperCase()}`, value]),
    ...Object.entries(node.state).map(([name, value]) => [`STATE_${name}`, value]),
  ]);
}

async function runComposite(
  step: RunningStep,
  action: LoadedAction,
  inputs: Inputs,
  runStage: StageRunner,
): Promise<void> {
  const { node, stage, cancelled, stopped } = step;
  const github = { ...step.frame.composite?.github, ...action.github, action_path: action.folder };
  const composite: Frame["composite"] = { inputs, github, isMain: stage === "main" };
  const env = { ...step.frame.env, ...step.env };
  const { job, state } = step.frame;
  const frame: Frame = { job, state, ...node.inner, env, defaults: {}, cancelled, stopped, composite };

  const candidates = stage === "post" ? [...node.inner.started].reverse() : node.children;
  for (const child of candidates) {
    if (stage === "main" || hasStage(child, stage)) await runStage(frame, child, stage, step.log);
  }
  if (stage === "main") {
    Object.assign(
      step.outputs,
      mapValues(action.definition.outputs, ({ value }) => resolveText(value, scopeOf(frame))),
    );
  }
  if (composite.failure) throw composite.failure;
}

// The set-up of an attempt that starts at a failed step, on the machine that the attempt before it has left.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { mapValues } from "../../src/common/json.ts";
import { quote } from "../../src/common/words.ts";
import { flattenSteps } from "../../src/workflow/schema/steps.ts";
import { toolkitFor } from "../actions/toolkit.ts";
import { renewCheckout } from "../checkout/action.ts";
import type { Hooks } from "../hooks/hooks.ts";
import { installHelpers } from "../job/helpers.ts";
import type { Job } from "../job/job.ts";
import { awaitCheckout, evaluateSettings } from "../job/set-up.ts";
import type { StepLog } from "../job/step-log.ts";
import type { Variables } from "../machine/machine.ts";
import { installGhLauncher } from "../steps/gh-launcher.ts";
import type { Frame, StepNode } from "../steps/running-step.ts";
import type { Checkpoint } from "./checkpoint.ts";

/** What a failed attempt leaves. Without a checkpoint its machine is good only for shells. */
export type KeptState = { frame: Frame; hooks: Hooks; checkpoint?: Checkpoint };

/** The runner's files that were written for one attempt. */
const OF_ONE_ATTEMPT = ["access.json", "bin", "plugins", "preload"];

export function clearAttemptsFiles({ frame, checkpoint }: KeptState): void {
  const names = checkpoint?.awaitsCheckout ? [...OF_ONE_ATTEMPT, "hooks"] : OF_ONE_ATTEMPT;
  for (const name of names) rmSync(join(frame.job.folders.scratch, name), { recursive: true, force: true });
}

/** Hooks that are paired with one that tidies up run again. Those around the checkout do not. */
export async function carryOn(
  frame: Frame,
  hooks: Hooks,
  keptState: Required<KeptState>,
  log: StepLog,
): Promise<StepNode[]> {
  const { checkpoint, frame: earlier } = keptState;
  const { machine, containers } = earlier.job;
  evaluateSettings(frame);
  frame.job = { ...frame.job, machine, containers };
  const { job, state } = frame;
  containers?.passTo(job);
  await machine.wake();
  const attempt = earlier.job.assignment.contexts.github.run_attempt;
  log.write(
    `Runner ${job.settings.name}, on the machine of attempt ${attempt}, from the step ${quote(failedStepOf(checkpoint))}`,
  );
  installHelpers(job);
  await installGhLauncher(job);

  const renew = tokenRenewal(earlier.job, job);
  const { path, matchers } = checkpoint;
  Object.assign(state, { path, matchers, context: earlier.state.context });
  Object.assign(state.env, renew(checkpoint.env));
  // Actions export it for tools that use the cache.
  if (state.env.ACTIONS_RUNTIME_TOKEN) {
    state.env.ACTIONS_RUNTIME_TOKEN = (await toolkitFor(job, log)).ACTIONS_RUNTIME_TOKEN ?? "";
  }
  frame.steps = mapValues(checkpoint.results, (result) => ({ ...result, outputs: renew(result.outputs) }));
  frame.started = new Set(checkpoint.started);
  for (const node of withDescendants(checkpoint.nodes)) node.state = renew(node.state);
  state.checkouts = checkpoint.checkouts.map((checkout) => ({ ...checkout, inputs: renew(checkout.inputs) }));
  for (const checkout of state.checkouts) await renewCheckout(job, checkout, log);

  if (checkpoint.awaitsCheckout) awaitCheckout(frame, hooks);
  else hooks.inheritRepositorys(keptState.hooks);
  await hooks.run(frame, "environment", log);
  await hooks.run(frame, "pre-command", log);
  return checkpoint.nodes;
}

export function failedStepOf({ steps, index, logs }: Checkpoint): string {
  const [first] = flattenSteps(steps.slice(index));
  return (first && logs.get(first)?.name) ?? "";
}

/** The earlier attempt's token ended with it, so the new one takes its place in what the steps have passed on. */
function tokenRenewal(earlier: Job, later: Job): (values: Variables) => Variables {
  const [ended = "", fresh = ""] = [earlier, later].map(({ assignment }) => String(assignment.contexts.github.token));
  return (values) => mapValues(values, (value) => value.replaceAll(ended, fresh));
}

function withDescendants(nodes: StepNode[]): StepNode[] {
  return nodes.flatMap((node) => [node, ...withDescendants(node.children)]);
}

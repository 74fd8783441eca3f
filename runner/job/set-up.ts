import { resolveTexts } from "../../src/workflow/expressions/template.ts";
import { flattenSteps } from "../../src/workflow/schema/steps.ts";
import { checkOutImplicitly, isCheckoutAction } from "../checkout/action.ts";
import type { Hooks } from "../hooks/hooks.ts";
import { Host } from "../machine/host.ts";
import { openMachine } from "../machine/open.ts";
import { type Frame, scopeOf } from "../steps/frame.ts";
import { prepareSteps, type StepNode } from "../steps/nodes.ts";
import { installHelpers } from "./helpers.ts";
import { eventPath } from "./job.ts";
import type { StepLog } from "./step-log.ts";
import { provideToolchain } from "./toolchain.ts";

/** Makes everything ready for the first step, and returns the steps with their remote actions fetched. */
export async function setUpJob(frame: Frame, hooks: Hooks, log: StepLog): Promise<StepNode[]> {
  const { job } = frame;
  const { workflow, job: definition, contexts, plugins } = job.assignment;
  await Bun.write(eventPath(job), JSON.stringify(contexts.github.event, null, 2));
  installHelpers(job);
  await askMachine(frame, hooks, log);

  Object.assign(job.env, resolveTexts("env", workflow.env, scopeOf(frame)), job.assignment.env);
  Object.assign(job.env, resolveTexts("env", definition.env, scopeOf(frame)));
  const defaults = { ...workflow.defaults?.run, ...definition.defaults?.run };
  frame.defaults = resolveTexts("defaults.run", defaults, scopeOf(frame));
  await openMachine(job, scopeOf(frame), log);
  for (const { reference, sha } of plugins) {
    log.write(`The plugin ${reference} is ${sha ? `commit ${sha}` : "built in"}`);
  }
  await hooks.run(frame, "environment", log);

  const work = hooks.has("command")
    ? []
    : flattenSteps(definition.steps).filter((step) => "run" in step || "uses" in step);
  const nodes = await prepareSteps(job, work, { chain: [] }, log);
  const checksOutItself = work.some((step) => "uses" in step && isCheckoutAction(step.uses));
  await hooks.run(frame, "pre-checkout", log);

  if (checksOutItself && !hooks.has("checkout")) {
    // The repository's hooks and tools do not exist until that step has run.
    job.onCheckout.push(async (current, stepLog) => {
      await afterCheckout({ ...frame, job: current }, hooks, stepLog);
      await hooks.run({ ...frame, job: current }, "pre-command", stepLog);
    });
    await hooks.run(frame, "pre-command", log);
    return nodes;
  }
  await (hooks.has("checkout") ? hooks.run(frame, "checkout", log) : checkOutImplicitly(job, log));
  await afterCheckout(frame, hooks, log);
  await hooks.run(frame, "pre-command", log);
  return nodes;
}

/** `pre-bootstrap` runs on the machine itself, before the workflow has had a say in anything. */
async function askMachine(frame: Frame, hooks: Hooks, log: StepLog): Promise<void> {
  if (!hooks.has("pre-bootstrap")) return;
  const { job } = frame;
  const onHost = { ...job, machine: new Host(job.folders, job.settings.pass_env) };
  await hooks.run({ ...frame, job: onHost }, "pre-bootstrap", log).finally(() => onHost.machine.close());
  job.path = onHost.path;
}

async function afterCheckout(frame: Frame, hooks: Hooks, log: StepLog): Promise<void> {
  hooks.addRepository(log);
  await hooks.run(frame, "post-checkout", log);
  await provideToolchain(frame.job, log);
}

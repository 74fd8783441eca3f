import { resolveTexts } from "../../src/workflow/expressions/template.ts";
import { isCheckoutAction } from "../../src/workflow/references.ts";
import { flattenSteps } from "../../src/workflow/schema/steps.ts";
import { checkOutImplicitly } from "../checkout/action.ts";
import { narrowing } from "../checkout/request.ts";
import { Container } from "../containers/container.ts";
import type { Hooks } from "../hooks/hooks.ts";
import { Host } from "../machine/host.ts";
import { startServices } from "../services/services.ts";
import { scopeOf } from "../steps/frame.ts";
import { installGhLauncher } from "../steps/gh-launcher.ts";
import { prepareSteps } from "../steps/nodes.ts";
import type { Frame, StepNode } from "../steps/running-step.ts";
import { eventPath } from "./bare-job.ts";
import { foldersOnDisk } from "./folders.ts";
import { installHelpers } from "./helpers.ts";
import { seedHome } from "./home.ts";
import { openMachine, readContainers } from "./open-machine.ts";
import type { StepLog } from "./step-log.ts";
import { provideToolchain } from "./toolchain.ts";

/** Makes everything ready for the first step, and returns the steps with their remote actions fetched. */
export async function setUpJob(frame: Frame, hooks: Hooks, log: StepLog): Promise<StepNode[]> {
  const { job: definition, plugins } = frame.job.assignment;
  await prepareMachine(frame, hooks, log);
  const { job } = frame;
  for (const { reference, sha } of plugins) {
    log.write(`The plugin ${reference} is ${sha ? `commit ${sha}` : "built in"}`);
  }
  await hooks.run(frame, "environment", log);

  const work = hooks.has("command")
    ? []
    : flattenSteps(definition.steps).filter((step) => "run" in step || "uses" in step);
  const nodes = await prepareSteps(job, work, { chain: [] }, log);
  const checksOutItself = work.some((step) => "uses" in step && isCheckoutAction(step.uses));
  if (hooks.has("checkout") && narrowing(job)) {
    throw new Error("A checkout hook writes this job's files, so they cannot be kept to reuse.paths. Use reuse: true.");
  }
  await hooks.run(frame, "pre-checkout", log);

  if (checksOutItself && !hooks.has("checkout")) {
    awaitCheckout(frame, hooks);
    await hooks.run(frame, "pre-command", log);
    return nodes;
  }
  await (hooks.has("checkout") ? hooks.run(frame, "checkout", log) : checkOutImplicitly(job, log));
  await afterCheckout(frame, hooks, log);
  await hooks.run(frame, "pre-command", log);
  return nodes;
}

/** The repository's hooks and tools do not exist until its checkout step has run. */
export function awaitCheckout(frame: Frame, hooks: Hooks): void {
  frame.state.onCheckout.push(async (state, log) => {
    await afterCheckout({ ...frame, state }, hooks, log);
    await hooks.run({ ...frame, state }, "pre-command", log);
  });
}

export function evaluateSettings(frame: Frame): void {
  const { workflow, job: definition, env } = frame.job.assignment;
  const { state } = frame;
  Object.assign(state.env, resolveTexts("env", workflow.env, scopeOf(frame)), env);
  Object.assign(state.env, resolveTexts("env", definition.env, scopeOf(frame)));
  state.writtenEnv = { ...state.env };
  const defaults = { ...workflow.defaults?.run, ...definition.defaults?.run };
  frame.defaults = resolveTexts("defaults.run", defaults, scopeOf(frame));
}

/** Gives the frame its `env` and defaults, and then its job with an open machine, whose services are ready. */
async function prepareMachine(frame: Frame, hooks: Hooks, log: StepLog): Promise<void> {
  const { job, state } = frame;
  const { contexts } = job.assignment;
  await Bun.write(eventPath(foldersOnDisk(job.folders)), JSON.stringify(contexts.github.event, null, 2));
  installHelpers(job);
  await seedHome(job);
  await runPreBootstrap(frame, hooks, log);
  evaluateSettings(frame);

  const wanted = readContainers(job, scopeOf(frame));
  frame.job = await openMachine(job, wanted, log);
  const { machine, containers } = frame.job;
  if (machine instanceof Container) state.context.container = { id: machine.id, network: containers?.network ?? "" };
  await installGhLauncher(frame.job);
  await startServices(frame, wanted.services, wanted.container !== undefined, log);
}

/** It runs on the runner's own machine, before the workflow has had a say in anything. */
async function runPreBootstrap(frame: Frame, hooks: Hooks, log: StepLog): Promise<void> {
  if (!hooks.has("pre-bootstrap")) return;
  const { settings } = frame.job;
  const folders = foldersOnDisk(frame.job.folders);
  const machine = new Host(folders, { ...settings, share_home: true });
  const onHost = { ...frame, job: { ...frame.job, folders, machine } };
  await hooks.run(onHost, "pre-bootstrap", log).finally(() => machine.close());
}

async function afterCheckout(frame: Frame, hooks: Hooks, log: StepLog): Promise<void> {
  hooks.addRepository(frame.job, log);
  await hooks.run(frame, "post-checkout", log);
  await provideToolchain(frame, log);
}

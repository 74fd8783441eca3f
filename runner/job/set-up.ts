import { resolve, resolveTexts } from "../../src/workflow/expressions/template.ts";
import { flattenSteps } from "../../src/workflow/schema/steps.ts";
import { checkOutImplicitly, isCheckoutAction } from "../checkout/action.ts";
import { type Frame, scopeOf } from "../steps/frame.ts";
import { prepareSteps, type StepNode } from "../steps/nodes.ts";
import { installHelpers } from "./helpers.ts";
import { eventPath, type Job } from "./job.ts";
import type { StepLog } from "./step-log.ts";

/** Makes everything ready for the first step, and returns the steps with their remote actions fetched. */
export async function setUpJob(job: Job, frame: Frame, log: StepLog): Promise<StepNode[]> {
  const { workflow, job: definition, contexts } = job.assignment;
  log.write(`Runner ${job.settings.name}, on ${process.platform} ${process.arch}, with no isolation`);
  await Bun.write(eventPath(job), JSON.stringify(contexts.github.event, null, 2));

  installHelpers(job);

  Object.assign(job.env, resolveTexts("env", workflow.env, scopeOf(frame)), job.assignment.env);
  Object.assign(job.env, resolveTexts("env", definition.env, scopeOf(frame)));
  frame.defaults = resolveTexts(
    "defaults.run",
    { ...workflow.defaults?.run, ...definition.defaults?.run },
    scopeOf(frame),
  );
  refuseContainers(job, frame);

  const work = flattenSteps(definition.steps).filter((step) => "run" in step || "uses" in step);
  const nodes = await prepareSteps(job, work, { chain: [] }, log);
  const checksOutItself = work.some((step) => "uses" in step && isCheckoutAction(step.uses));
  if (!checksOutItself) await checkOutImplicitly(job, log);
  return nodes;
}

/** Running such a job on the host instead would test something other than what the file asks for. */
function refuseContainers({ assignment: { job } }: Job, frame: Frame): void {
  const resolved = (template: typeof job.container) => resolve(template, scopeOf(frame));
  const hasImage = (value: unknown): boolean => Boolean(typeof value === "string" ? value : Object(value).image);
  if (hasImage(resolved(job.container))) throw new Error('This runner cannot run a job in a "container".');
  if (Object.values(resolve(job.services, scopeOf(frame)) ?? {}).some(hasImage)) {
    throw new Error('This runner cannot start "services".');
  }
}

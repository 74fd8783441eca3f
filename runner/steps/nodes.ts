import { firstLine } from "../../src/common/words.ts";
import { parseActionReference } from "../../src/workflow/references.ts";
import type { Step, WorkStep } from "../../src/workflow/schema/steps.ts";
import { type LoadedAction, loadAction, type Provenance } from "../actions/load.ts";
import { requireRunnable } from "../containers/policy.ts";
import type { Job } from "../job/job.ts";
import type { StepLog } from "../job/step-log.ts";
import type { Stage, StepNode } from "./running-step.ts";

/** Fetches every remote action now, nested ones too, so that a missing one fails the job before any step has run. */
export async function prepareSteps(job: Job, steps: Step[], provenance: Provenance, log: StepLog): Promise<StepNode[]> {
  const nodes: StepNode[] = [];
  const labels = new Map<string, number>();
  for (const step of steps) {
    if (!("run" in step || "uses" in step) || (step.background && provenance.chain.length > 0)) {
      throw new Error("A composite action cannot have parallel or background steps.");
    }
    const inner = { steps: {}, started: new Set<StepNode>() };
    const node: StepNode = {
      step,
      label: step.id ?? makeLabel(step, labels),
      provenance,
      children: [],
      state: {},
      inner,
    };
    if ("uses" in step && parseActionReference(step.uses)?.kind !== "workspace") {
      await attachAction(job, node, step.uses, log);
    }
    nodes.push(node);
  }
  return nodes;
}

export async function attachAction(
  job: Job,
  node: StepNode,
  uses: string,
  log: StepLog,
  load = loadAction,
): Promise<LoadedAction> {
  const action = await load(job, uses, node.provenance, log);
  const { runs } = action.definition;
  if (runs.using === "composite") node.children = await prepareSteps(job, runs.steps, action.provenance, log);
  if (runs.using === "docker") requireRunnable(job, uses, runs);
  node.action = action;
  return action;
}

function makeLabel(step: WorkStep, taken: Map<string, number>): string {
  const reference = "uses" in step ? parseActionReference(step.uses) : undefined;
  let label = reference ? "__self" : "__run";
  if (reference?.kind === "remote") label = `__${reference.owner}_${reference.name}`;
  const uses = (taken.get(label) ?? 0) + 1;
  taken.set(label, uses);
  return uses > 1 ? `${label}_${uses}` : label;
}

export function hasStage(node: StepNode, stage: "pre" | "post"): boolean {
  const runs = node.action?.definition.runs;
  if (runs?.using === "docker") return Boolean(runs[`${stage}-entrypoint`]);
  if (runs?.using !== "composite") return Boolean(runs?.[stage]);
  return (stage === "pre" ? node.children : [...node.inner.started]).some((child) => hasStage(child, stage));
}

export function conditionOf({ step, action }: StepNode, stage: Stage): string | undefined {
  const runs = action?.definition.runs;
  if (stage === "main") return step.if;
  return runs && runs.using !== "composite" ? runs[`${stage}-if`] : "always()";
}

/** The step's name before its expressions are filled in. */
export function titleOf({ step }: StepNode, stage: Stage): string {
  const title = step.name || `Run ${"uses" in step ? step.uses : firstLine(step.run)}`;
  return { pre: `Pre ${title}`, main: title, post: `Post ${title}` }[stage];
}

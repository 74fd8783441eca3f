// Turns one job of the file into the jobs that it stands for, each with its name and its plan.
import type { Scope } from "../../workflow/expressions/evaluate.ts";
import { ExpressionError, hasExpression } from "../../workflow/expressions/syntax.ts";
import {
  expectMapping,
  resolve,
  resolveBoolean,
  resolveNumber,
  resolveText,
} from "../../workflow/expressions/template.ts";
import { contains, expandMatrix, hasValues, type Leg, MOST_LEGS } from "../../workflow/matrix.ts";
import type { Job, Plan } from "../records/jobs.ts";
import { planCall } from "./calls.ts";
import { jobScope } from "./contexts.ts";
import { planControl } from "./control.ts";
import type { Graph } from "./graph.ts";
import { resolveGroup } from "./groups.ts";
import { fullName, plainName } from "./names.ts";
import { skipReason } from "./skips.ts";
import { planSteps, whyNoMachine } from "./steps.ts";
import type { PlannedLeg } from "./transitions.ts";

export function planLegs(graph: Graph, job: Job): PlannedLeg[] {
  const definition = graph.definition(job);
  const scope = jobScope(graph, job);
  const strategy = expectMapping("strategy", resolve(definition.strategy, scope));
  const hasMatrix = strategy.matrix !== undefined;
  const combinations = hasMatrix
    ? selected(graph, expandMatrix(expectMapping("matrix", strategy.matrix)))
    : [undefined];
  const count = definition.reviewos?.parallelism;
  const copies = count ? Array.from({ length: count }, (_, index) => ({ index, count })) : [undefined];

  const legs = combinations.length * copies.length;
  if (legs > MOST_LEGS) {
    throw new ExpressionError(`The matrix and its copies make ${legs} jobs, and the limit is ${MOST_LEGS}.`);
  }
  // The shards of a suite pass and fail separately.
  const failFast = resolveBoolean("fail-fast", strategy["fail-fast"], scope) ?? (hasMatrix || !count);
  const maxParallel = Math.ceil(resolveNumber("max-parallel", strategy["max-parallel"], scope) || legs);

  return combinations
    .flatMap((combination) => copies.map((copy) => ({ combination, copy })))
    .map(({ combination, copy }, index) => {
      const plan: Plan = { legs, failFast, maxParallel, copy, matrix: combination?.values ?? null, groups: [] };
      return planLeg(graph, job, plan, combination?.label, jobScope(graph, job, index, plan));
    });
}

function selected({ facts }: Graph, legs: Leg[]): Leg[] {
  const wanted = facts.input.selection?.matrix ?? {};
  const chosen = legs.filter((leg) => hasValues(leg, wanted));
  if (chosen.length > 0) return chosen;
  const asked = Object.entries(wanted)
    .map((pair) => pair.join("="))
    .join(", ");
  throw new ExpressionError(`No leg has ${asked}. The legs are ${legs.map(({ label }) => `(${label})`).join(", ")}.`);
}

function planLeg(graph: Graph, job: Job, base: Plan, label: string | undefined, scope: Scope): PlannedLeg {
  const definition = graph.definition(job);
  const { adjustments = [], "soft-fail": ownSoftFail } = definition.reviewos ?? {};
  const adjustment = adjustments.findLast((entry) => contains(base.matrix, entry.with));
  const softFail = adjustment?.["soft-fail"] ?? ownSoftFail;
  const named = (own: string): string => {
    return fullName(graph.callOf(job), base.copy ? `${own} (${base.copy.index + 1}/${base.copy.count})` : own);
  };

  const fixedName = plainName(job.key, definition);
  let name = named(label ? `${fixedName} (${label})` : fixedName);
  try {
    const computedName = hasExpression(definition.name) && resolveText(definition.name, scope).trim();
    if (computedName) name = named(computedName);
    const tolerance = Array.isArray(softFail) ? { softFailStatuses: softFail } : { isTolerated: softFail };
    const common: Plan = { ...base, ...tolerance, groups: resolveGroup(definition.concurrency, scope) };
    const plan = planKind(graph, job, common, scope);
    const excuse = adjustment?.skip ? skipReason(adjustment.skip) : whyNoMachine(graph, plan);
    return { name, plan, ending: excuse ? { state: "skipped", reason: excuse } : undefined };
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    return { name, plan: base, ending: { state: "failed", reason: error.message } };
  }
}

function planKind(graph: Graph, job: Job, plan: Plan, scope: Scope): Plan {
  const definition = graph.definition(job);
  if ("uses" in definition) return planCall(graph, job, definition, plan, scope);
  if ("steps" in definition) return planSteps(graph, job, definition, plan, scope);
  return { ...plan, ...planControl(definition.reviewos ?? {}, scope) };
}

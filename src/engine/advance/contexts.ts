// What a job's expressions can read on the server.
import type { JsonObject } from "../../common/json.ts";
import { GITHUB_RESULTS } from "../../protocol/states.ts";
import { evaluateCondition, type Scope } from "../../workflow/expressions/evaluate.ts";
import type { Job, Plan } from "../records/jobs.ts";
import type { Facts } from "./facts.ts";
import { combinedOutcome, type Graph } from "./graph.ts";

export function runScope(facts: Pick<Facts, "github" | "vars" | "input">, inputs = facts.input.inputs): Scope {
  const { github, vars, input } = facts;
  return { contexts: { github, reviewos: { ...github, changed: input.changed }, vars, inputs } };
}

/** `leg` and `plan` stand in for the job's own while its matrix is being expanded. */
export function jobScope(graph: Graph, job: Job, leg: number = job.leg, plan: Plan | null = job.plan): Scope {
  const { contexts } = runScope(graph.facts, graph.callOf(job)?.plan?.call?.inputs);
  const strategy = plan && {
    "fail-fast": plan.failFast,
    "job-index": leg,
    "job-total": plan.legs,
    "max-parallel": plan.maxParallel,
  };
  const needs = resultsOf(graph, job.caller, graph.definition(job).needs);
  return { contexts: { ...contexts, needs, strategy, matrix: plan?.matrix ?? null } };
}

/** The shape of the `needs` and `jobs` contexts. Where legs set the same output, the last to finish wins. */
export function resultsOf(graph: Graph, caller: string, keys: string[]): JsonObject {
  const entries = keys.map((key) => {
    const legs = graph.jobs.legs(caller, key).toSorted((a, b) => (a.finishedAt ?? 0) - (b.finishedAt ?? 0));
    const outputs = Object.fromEntries(legs.flatMap((leg) => Object.entries(leg.outputs ?? {})));
    return [key, { result: GITHUB_RESULTS[combinedOutcome(legs)], outputs }];
  });
  return Object.fromEntries(entries);
}

/** Whether the job's `if` holds now. Throws an ExpressionError if it cannot be evaluated. */
export function conditionHolds(graph: Graph, job: Job): boolean {
  const { blocker, hasFailure } = graph.upstream(job);
  const cancelled = graph.cancellation(job) !== undefined;
  const status = {
    success: (!blocker || graph.absorbsFailure(job)) && !cancelled,
    failure: hasFailure && !cancelled,
    cancelled,
  };
  return evaluateCondition(graph.definition(job).if, { ...jobScope(graph, job), status });
}

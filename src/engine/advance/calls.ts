// Reusable workflows. A call is a job that runs nothing itself, and ends when the called workflow's jobs have.
import { findKey, type JsonObject, mapValues } from "../../common/json.ts";
import { quote, suggest } from "../../common/words.ts";
import { isFinished } from "../../protocol/states.ts";
import type { Scope } from "../../workflow/expressions/evaluate.ts";
import { ExpressionError } from "../../workflow/expressions/syntax.ts";
import { expectMapping, resolve, resolveText } from "../../workflow/expressions/template.ts";
import { checkInputs } from "../../workflow/inputs.ts";
import type { CallJob } from "../../workflow/schema/jobs.ts";
import type { CallInterface } from "../../workflow/schema/triggers.ts";
import { type Job, type Plan, pathOf } from "../records/jobs.ts";
import { resultsOf, runScope } from "./contexts.ts";
import { combinedOutcome, type Graph } from "./graph.ts";
import { resolveGroup } from "./groups.ts";
import { move, type Transition } from "./transitions.ts";

const DEEPEST_NESTING = 10;

export function planCall(graph: Graph, job: Job, definition: CallJob, plan: Plan, scope: Scope): Plan {
  const source = graph.facts.input.sources[job.source]?.calls[definition.uses];
  if (typeof source !== "number") throw new ExpressionError(source ?? `${definition.uses} was not found.`);
  checkNesting(graph, job, source);

  const called = graph.workflow(source);
  if (!called.on.call) throw new ExpressionError(`${definition.uses} cannot be called: it lacks "on: workflow_call".`);

  const declared = mapValues(called.on.call.inputs, (input) => {
    const fallback = resolve(input.default, runScope(graph.facts));
    return { ...input, default: typeof fallback === "object" ? undefined : fallback };
  });
  const given: JsonObject = mapValues(expectMapping("with", resolve(definition.with, scope)), (value) => value ?? "");
  const { values: inputs, faults } = checkInputs(declared, given);
  faults.push(...secretFaults(called.on.call, definition));
  if (faults.length > 0) throw new ExpressionError(`${definition.uses} cannot be called. ${faults.join(" ")}`);

  const groups = [...plan.groups, ...resolveGroup(called.concurrency, runScope(graph.facts, inputs))];
  return { ...plan, groups, call: { source, inputs } };
}

function checkNesting(graph: Graph, job: Job, source: number): void {
  const chain = [source];
  for (let link: Job | undefined = job; link; link = graph.callOf(link)) chain.unshift(link.source);
  const paths = chain.map((index) => graph.facts.input.sources[index]?.path).join(" → ");
  if (new Set(chain).size < chain.length) throw new ExpressionError(`These workflows call each other: ${paths}`);
  if (chain.length > DEEPEST_NESTING) {
    throw new ExpressionError(`Workflows nest deeper than the limit of ${DEEPEST_NESTING}: ${paths}`);
  }
}

function secretFaults({ secrets: declared }: CallInterface, { secrets: passed = {} }: CallJob): string[] {
  if (passed === "inherit") return [];
  const missing = Object.keys(declared).filter((name) => declared[name]?.required && !findKey(passed, name));
  const unknown = Object.keys(passed).filter((name) => !findKey(declared, name));
  return [
    ...missing.map((name) => `The secret ${quote(name)} is required.`),
    ...unknown.map((name) => `The workflow has no secret ${quote(name)}. ${suggest(name, Object.keys(declared))}`),
  ];
}

/** A re-run brings back a call's jobs with it, and the call may then end without ever starting. */
export function cancelJobsOfEndedCalls(graph: Graph): Transition[] {
  if (!graph.jobs.calls().some(({ state }) => isFinished(state))) return [];
  return graph.jobs.inState("blocked").flatMap((job) => {
    const call = graph.callOf(job);
    return call && isFinished(call.state) ? [move(job, "cancelled", call.reason)] : [];
  });
}

export function closeCalls(graph: Graph): Transition[] {
  return graph.jobs.calls().flatMap((job) => {
    const call = job.plan?.call;
    const members = graph.jobs.members(pathOf(job));
    if (!call || (job.state !== "running" && job.state !== "cancelling")) return [];
    if (!members.every(({ state }) => isFinished(state))) return [];
    if (job.state === "cancelling") return [move(job, "cancelled", job.reason)];

    const called = graph.workflow(call.source);
    const jobs = resultsOf(graph, pathOf(job), Object.keys(called.jobs));
    const scope = { contexts: { ...runScope(graph.facts, call.inputs).contexts, jobs } };
    try {
      const outputs = mapValues(called.on.call?.outputs ?? {}, ({ value }) => resolveText(value, scope));
      const nonEmpty = Object.fromEntries(Object.entries(outputs).filter(([, value]) => value !== ""));
      return [move(job, combinedOutcome(members), null, { outputs: nonEmpty })];
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      return [move(job, "failed", `An output of the called workflow is broken. ${error.message}`)];
    }
  });
}

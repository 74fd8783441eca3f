// Decides what becomes of a job once its needs have finished: whether it runs, as how many jobs, and with what.
import { isObject, type Json } from "../../common/json.ts";
import { allOf, quote } from "../../common/words.ts";
import type { Demand } from "../../fleet/matching.ts";
import type { Scope } from "../../workflow/expressions/evaluate.ts";
import { ExpressionError, hasExpression } from "../../workflow/expressions/syntax.ts";
import {
  expectMapping,
  resolve,
  resolveBoolean,
  resolveNumber,
  resolveText,
} from "../../workflow/expressions/template.ts";
import { toText } from "../../workflow/expressions/values.ts";
import { expandMatrix } from "../../workflow/matrix.ts";
import { matcher } from "../../workflow/patterns.ts";
import type { StepsJob } from "../../workflow/schema/jobs.ts";
import type { Job, Plan } from "../jobs.ts";
import { planCall } from "./calls.ts";
import { conditionHolds, jobScope } from "./contexts.ts";
import { fullName } from "./create.ts";
import type { Graph } from "./graph.ts";
import { resolveGroup } from "./groups.ts";
import { hold, move, type PlannedLeg, type Transition } from "./transitions.ts";

const DEFAULT_TIMEOUT_MINUTES = 360;
const DEFAULT_CANCEL_TIMEOUT_MINUTES = 5;
const MOST_JOBS_IN_A_RUN = 5000;

export function planJobs(graph: Graph): Transition[] {
  let room = MOST_JOBS_IN_A_RUN - graph.facts.jobs.length;
  return graph.facts.jobs.flatMap((job) => {
    if (job.state !== "blocked" || job.plan) return [];
    const unfinished = graph.unfinishedNeeds(job);
    if (unfinished.length > 0) return hold(job, `Waiting for ${allOf(unfinished)}.`);
    try {
      if (!conditionHolds(graph, job)) return [passOver(graph, job)];
      const legs = expand(graph, job);
      room -= legs.length - 1;
      if (room < 0) return [move(job, "failed", `The run would have more than ${MOST_JOBS_IN_A_RUN} jobs, the limit.`)];
      return [{ type: "plan", job, legs }];
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      return [move(job, "failed", error.message)];
    }
  });
}

function passOver(graph: Graph, job: Job): Transition {
  const cancellation = graph.cancellation(job);
  if (cancellation) return move(job, "cancelled", cancellation);
  const { blocker } = graph.upstream(job);
  const condition = graph.definition(job).if?.trim();
  const cause =
    blocker && `${quote(blocker.key)} ${blocker.outcome === "failed" ? "failed" : `was ${blocker.outcome}`}.`;
  const reasons = [cause && `Its dependency ${cause}`, condition && `Its condition is not met: ${condition}`];
  return move(job, "skipped", reasons.filter(Boolean).join(" "));
}

function expand(graph: Graph, job: Job): PlannedLeg[] {
  const definition = graph.definition(job);
  const scope = jobScope(graph, job);
  const strategy = expectMapping("strategy", resolve(definition.strategy, scope));
  const legs = strategy.matrix === undefined ? [undefined] : expandMatrix(expectMapping("matrix", strategy.matrix));
  const common = {
    legs: legs.length,
    failFast: resolveBoolean("fail-fast", strategy["fail-fast"], scope) ?? true,
    maxParallel: Math.ceil(resolveNumber("max-parallel", strategy["max-parallel"], scope) || legs.length),
  };

  return legs.map((leg, index) => {
    const plan: Plan = { ...common, matrix: leg?.values ?? null, groups: [] };
    const legScope = jobScope(graph, job, index, plan);
    const fixedName = hasExpression(definition.name) ? job.key : definition.name || job.key;
    let name = fullName(graph.callOf(job), leg?.label ? `${fixedName} (${leg.label})` : fixedName);
    try {
      const computedName = hasExpression(definition.name) && resolveText(definition.name, legScope).trim();
      if (computedName) name = fullName(graph.callOf(job), computedName);
      plan.groups.push(...resolveGroup(definition.concurrency, legScope));
      if ("uses" in definition) return { name, plan: planCall(graph, job, definition, plan, legScope) };
      return planSteps(graph, definition, { name, plan }, legScope);
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      return { name, plan, ending: { state: "failed", reason: error.message } };
    }
  });
}

function planSteps(graph: Graph, definition: StepsJob, leg: PlannedLeg, scope: Scope): PlannedLeg {
  const { run, settings } = graph.facts;
  const minutes = (key: "timeout-minutes" | "cancel-timeout-minutes"): number | undefined => {
    return resolveNumber(key, definition[key], scope);
  };
  const demand: Demand = {
    repositoryId: run.repositoryId,
    ...readRunsOn(resolve(definition["runs-on"], scope)),
    needsIsolation: run.isTrusted ? undefined : true,
  };
  const plan: Plan = {
    ...leg.plan,
    isTolerated: resolveBoolean("continue-on-error", definition["continue-on-error"], scope),
    steps: {
      demand,
      timeoutMinutes: minutes("timeout-minutes") || DEFAULT_TIMEOUT_MINUTES,
      cancelTimeoutMinutes: minutes("cancel-timeout-minutes") || DEFAULT_CANCEL_TIMEOUT_MINUTES,
    },
  };

  const skipped = demand.labels.find(matcher(settings.skipped_labels.map((pattern) => pattern.toLowerCase())));
  if (skipped === undefined) return { ...leg, plan };
  const reason = `This repository's settings skip jobs that run on ${quote(skipped)}.`;
  return { ...leg, plan, ending: { state: "skipped", reason } };
}

function readRunsOn(runsOn: Json): Pick<Demand, "labels" | "pool"> {
  // The schema reads a lone value as a list of one, and that value may have evaluated to the mapping form.
  const [first] = [runsOn].flat();
  const { group, labels } = isObject(first) ? first : { group: undefined, labels: runsOn };
  const names = [labels ?? []].flat().map((label) => toText(label).trim().toLowerCase());
  const pool = toText(group).toLowerCase() || undefined;
  if (!pool && !names.some(Boolean)) throw new ExpressionError("runs-on is empty once its expressions are filled in.");
  return { labels: [...new Set(names.filter(Boolean))].sort(), pool };
}

// The plan of a job that goes to a runner.

import { isObject, type Json } from "../../common/json.ts";
import { quote } from "../../common/words.ts";
import type { Demand } from "../../fleet/matching.ts";
import { ABILITIES } from "../../protocol/abilities.ts";
import type { Scope } from "../../workflow/expressions/evaluate.ts";
import { ExpressionError } from "../../workflow/expressions/syntax.ts";
import {
  resolve,
  resolveBoolean,
  resolveNumber,
  resolveText,
  resolveTexts,
} from "../../workflow/expressions/template.ts";
import { imageOf, serviceOf } from "../../workflow/images.ts";
import { matcher } from "../../workflow/patterns.ts";
import { readRunsOn } from "../../workflow/runs-on.ts";
import type { StepsJob } from "../../workflow/schema/jobs.ts";
import { flattenSteps } from "../../workflow/schema/steps.ts";
import type { Job, Plan, StepsPlan } from "../records/jobs.ts";
import { isTried } from "../records/tried.ts";
import type { Graph } from "./graph.ts";
import { resolveLock } from "./locks.ts";
import { planReuse } from "./reuse.ts";

const DEFAULT_TIMEOUT_MINUTES = 360;
const DEFAULT_CANCEL_TIMEOUT_MINUTES = 5;

export function planSteps(graph: Graph, job: Job, definition: StepsJob, plan: Plan, scope: Scope): Plan {
  const { run, input } = graph.facts;
  const { agents, priority = 0, retry } = definition.reviewos ?? {};
  const upload = graph.upload(job);
  const { labels, pool } = readRunsOn(resolve(definition["runs-on"], scope));
  if (!pool && labels.length === 0) throw new ExpressionError("runs-on is empty once its expressions are filled in.");
  if (upload && pool && pool !== upload.pool) {
    throw new ExpressionError(`An uploaded job stays in its uploader's pool, so it cannot ask for ${quote(pool)}.`);
  }
  const reuse = planReuse(graph, job, definition);
  const abilities = [...(isTried(run) ? [ABILITIES.tries] : []), ...(reuse?.paths ? [ABILITIES.narrowing] : [])];
  const demand: Demand = {
    repositoryId: run.repositoryId,
    labels,
    pool: upload?.pool ?? pool,
    tags: agents && resolveTexts("agents", agents, scope),
    needsIsolation: run.isTrusted ? undefined : true,
    isAdministrators: input.isAdministrators,
    abilities: abilities.length > 0 ? abilities : undefined,
    ...containerDemand(definition, scope),
  };

  const minutes = (key: "timeout-minutes" | "cancel-timeout-minutes"): number | undefined => {
    return resolveNumber(key, definition[key], scope);
  };
  return {
    ...plan,
    isTolerated: resolveBoolean("continue-on-error", definition["continue-on-error"], scope) || plan.isTolerated,
    steps: {
      demand,
      timeoutMinutes: minutes("timeout-minutes") || DEFAULT_TIMEOUT_MINUTES,
      cancelTimeoutMinutes: minutes("cancel-timeout-minutes") || DEFAULT_CANCEL_TIMEOUT_MINUTES,
      priority: upload?.priority ?? priority,
      retry,
      reuse,
      lock: resolveLock(definition.reviewos, scope),
      environment: planEnvironment(definition, scope),
    },
  };
}

function containerDemand(
  { container, services, steps }: StepsJob,
  scope: Scope,
): Pick<Demand, "needsEngine" | "wishes"> {
  // Only the image, because the other keys may read contexts that the runner alone has.
  const image = (written: Json | undefined): string =>
    imageOf(resolve(isObject(written) ? written.image : written, scope));
  const images = isObject(services)
    ? Object.values(services).map(image)
    : Object.values(resolve(services, scope) ?? {}).map(imageOf);
  const names = [...new Set(images.filter(Boolean).map(serviceOf))].sort();
  const hasContainerSteps = flattenSteps(steps).some((step) => "uses" in step && step.uses.startsWith("docker://"));
  return {
    needsEngine: image(container) ? true : undefined,
    wishes: names.length > 0 || hasContainerSteps ? { services: names, hasContainerSteps } : undefined,
  };
}

function planEnvironment({ environment }: StepsJob, scope: Scope): StepsPlan["environment"] {
  const name = resolveText(environment?.name, scope).trim();
  if (!name) return undefined;
  return { name, isDeployment: resolveBoolean("deployment", environment?.deployment, scope) ?? true };
}

export function whyNoMachine({ facts }: Graph, { steps }: Plan): string | undefined {
  const patterns = facts.settings.skipped_labels.map((pattern) => pattern.toLowerCase());
  const label = steps?.demand.labels.find(matcher(patterns));
  return label && `Jobs that run on ${quote(label)} are skipped here, by the repository's settings.`;
}

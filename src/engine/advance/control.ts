// Jobs that never reach a machine: barriers, gates, waits and triggers.
import { type JsonObject, mapValues } from "../../common/json.ts";
import { duration, isoTime } from "../../common/time.ts";
import { quote } from "../../common/words.ts";
import type { Scope } from "../../workflow/expressions/evaluate.ts";
import { expectMapping, resolve, resolveText, resolveTexts } from "../../workflow/expressions/template.ts";
import { toText } from "../../workflow/expressions/values.ts";
import type { Await, Extensions, TriggerDefinition } from "../../workflow/schema/extensions.ts";
import type { Job, Plan, TriggerPlan } from "../records/jobs.ts";
import type { Graph } from "./graph.ts";
import { move, type Transition } from "./transitions.ts";

export function planControl({ block, await: wait, trigger }: Extensions, scope: Scope): Partial<Plan> {
  return {
    block: block && { ...block, prompt: resolveText(block.prompt, scope) },
    await: wait && { ...wait, event: wait.event && resolveText(wait.event, scope) },
    trigger: trigger && planTrigger(trigger, scope),
  };
}

function planTrigger(trigger: TriggerDefinition, scope: Scope): TriggerPlan {
  const optional = (key: "repository" | "ref" | "commit"): string | undefined =>
    resolveText(trigger[key], scope) || undefined;
  return {
    workflow: resolveText(trigger.workflow, scope),
    repository: optional("repository"),
    ref: optional("ref"),
    commit: optional("commit"),
    inputs: expectMapping("inputs", resolve(trigger.inputs, scope)),
    env: resolveTexts("env", trigger.env, scope),
    metadata: resolveTexts("metadata", trigger.metadata, scope),
    awaits: trigger.await ?? false,
  };
}

export function startControl(job: Job, now: number): Transition {
  const { block, await: wait } = job.plan ?? {};
  if (block) return move(job, "paused", block.prompt);
  if (!wait) return move(job, job.kind === "wait" ? "succeeded" : "running");

  const length = wait.duration ?? wait.timeout;
  const deadline = wait.until ?? (length === undefined ? null : now + length);
  const what = [
    wait.event !== undefined && `for the event ${quote(wait.event)}`,
    deadline !== null && `until ${isoTime(deadline)}`,
  ];
  return move(job, "paused", `Waiting ${what.filter(Boolean).join(", ")}.`, { deadline });
}

/** A wait whose time is up. */
export function endWait(job: Job, { event, timeout = 0, "on-timeout": onTimeout }: Await): Transition {
  if (event === undefined) return move(job, "succeeded");
  const reason = `The event ${quote(event)} did not come within ${duration(timeout)}.`;
  return move(job, onTimeout === "continue" ? "succeeded" : "failed", reason);
}

export function advanceControls(graph: Graph): Transition[] {
  // With no runner to acknowledge it, a trigger that is asked to stop has stopped.
  const stopped = graph.jobs.inState("cancelling").filter(({ kind }) => kind === "trigger");
  if (stopped.length > 0) return stopped.map((job) => move(job, "cancelled", job.reason));

  // An event releases every job that is waiting for it at the time, and is then used up.
  for (const { id, name, payload, sender } of graph.facts.events) {
    const waiting = graph.jobs.inState("paused").filter(({ plan }) => plan?.await?.event === name);
    const reason = `${sender} sent the event ${quote(name)}.`;
    const released = waiting.map((job) => move(job, "succeeded", reason, { outputs: asOutputs(payload) }));
    if (released.length > 0) return [{ type: "take event", id }, ...released];
  }
  return [];
}

/** Outputs are text, so a list or a mapping becomes JSON. */
export function asOutputs(values: JsonObject): Record<string, string> {
  return mapValues(values, (value) =>
    typeof value === "object" && value !== null ? JSON.stringify(value) : toText(value),
  );
}

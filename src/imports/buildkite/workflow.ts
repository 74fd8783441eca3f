// Writes translated steps as a workflow.
import { stringify } from "yaml";
import type { JsonObject } from "../../common/json.ts";
import { impliedNeeds } from "../../workflow/barriers.ts";
import type { Draft } from "./draft.ts";
import { ancestorsOf, findNeeds, maySkip, type Node } from "./graph.ts";
import { asTemplate, expressionFor } from "./variables.ts";

type Needs = Map<Node, Node[]>;

const HELD = "Its Buildkite condition has not been translated.";

export function writeWorkflow(name: string, pipeline: Draft, nodes: Node[]): string {
  const needs = findNeeds(nodes);
  const isBarrierExact = barriersAddNothing(needs);
  const jobs = Object.fromEntries([...needs.keys()].map((node) => [node.id, writeJob(node, needs, isBarrierExact)]));
  const read = [...pipeline.shared.variablesRead].map((variable) => {
    return [variable, asTemplate([{ expression: expressionFor(variable) ?? "" }])];
  });
  const env = unlessEmpty({ ...Object.fromEntries(read), ...pipeline.env });
  // With both events a pull request's branch is built twice, so the second is there only where it is asked about.
  const readsPulls = JSON.stringify([env, jobs]).includes("github.event.pull_request.");
  const on = ["push", ...(readsPulls ? ["pull_request"] : []), "workflow_dispatch"];
  return stringify({ name, on, env, jobs }, { aliasDuplicateObjects: false, lineWidth: 0 });
}

/** Our barrier needs every job above it, and holds those below that have no needs. Buildkite's does not always. */
function barriersAddNothing(needs: Needs): boolean {
  const outlines = [...needs].map(([{ id, draft }, own]) => {
    return [id, { needs: own, reviewos: { wait: draft.kind === "wait" || undefined } }];
  });
  const implied = impliedNeeds(Object.fromEntries(outlines));
  return [...needs.keys()].every((node) => {
    const ancestors = ancestorsOf(node, needs).map(({ id }) => id);
    return implied.get(node.id)?.every((id) => ancestors.includes(id)) ?? true;
  });
}

function writeJob(node: Node, needs: Needs, isBarrierExact: boolean): JsonObject {
  const { kind, job, env, extensions, isHeld } = node.draft;
  const own = needs.get(node)?.map(({ id }) => id) ?? [];
  const head = { name: job.name, needs: own.length > 0 ? own : undefined, if: conditionOf(node, needs) };
  const reviewos = { ...extensions, ...(isHeld ? { skip: HELD } : {}) };

  if (kind === "wait") {
    return { ...head, reviewos: { ...(isBarrierExact ? { wait: true } : { await: "0s" }), ...reviewos } };
  }
  if (kind === "trigger") return { ...head, ...job, reviewos };
  if (kind !== "command") {
    const block = { prompt: job.name ?? "Continue?", ...(extensions.block as JsonObject | undefined) };
    return { ...head, reviewos: { ...reviewos, block } };
  }
  const machine = { ...job, "runs-on": job["runs-on"] ?? "self-hosted" };
  return { ...head, ...machine, env: unlessEmpty(env), reviewos: unlessEmpty(reviewos), steps: [stepOf(node.draft)] };
}

/**
 * Buildkite counts a skipped dependency as passed. Here a skip reaches every job after it, unless `if` says otherwise.
 */
function despiteSkips(node: Node, needs: Needs): string[] {
  if (node.draft.extensions["allow-dependency-failure"] || !ancestorsOf(node, needs).some(maySkip)) return [];
  const own = needs.get(node) ?? [];
  const ran = own.some(maySkip)
    ? own.filter((need) => !maySkip(need)).map(({ id }) => `needs.${id}.result == 'success'`)
    : ["!contains(needs.*.result, 'skipped')"];
  return ["!failure()", "!cancelled()", "!contains(needs.*.result, 'cancelled')", ...ran];
}

function conditionOf(node: Node, needs: Needs): string | undefined {
  const guard = despiteSkips(node, needs);
  const { conditions } = node.draft;
  const isAlone = guard.length + conditions.length === 1;
  const all = [...guard, ...conditions.map((condition) => (isAlone ? condition : `(${condition})`))];
  return all.length > 0 ? `\${{ ${all.join(" && ")} }}` : undefined;
}

/** A job whose work was all done by plugins must not pass by doing nothing. */
function stepOf({ commands, plugins }: Draft): JsonObject {
  if (commands.some(Boolean)) return { run: commands.join("\n") };
  const missing = plugins.length > 0 ? `the work of ${plugins.join(", ")}` : "a command";
  return { env: { MISSING: asTemplate([missing]) }, run: 'echo "::error::Replace this step with $MISSING."\nexit 1' };
}

function unlessEmpty(values: JsonObject): JsonObject | undefined {
  return Object.values(values).some((value) => value !== undefined) ? values : undefined;
}

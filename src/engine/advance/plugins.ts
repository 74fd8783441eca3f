import type { PluginInUse } from "../../actions/plugins/read.ts";
import { Refusal, refuse } from "../../common/refusal.ts";
import { fillParameters } from "../../workflow/plugins.ts";
import type { Job } from "../records/jobs.ts";
import type { Graph } from "./graph.ts";

/** The plugins that the job itself names, as they were when the run began. */
export function pluginsOf(graph: Graph, job: Job): PluginInUse[] {
  const resolved = graph.facts.input.sources[job.source]?.plugins;
  return (graph.definition(job).reviewos?.plugins ?? []).map(({ reference, parameters }) => {
    const plugin = resolved?.[reference] ?? `The plugin ${reference} could not be read.`;
    if (typeof plugin === "string") refuse("invalid", plugin);
    return { reference, plugin, parameters: fillParameters(reference, plugin.manifest.parameters, parameters) };
  });
}

/** Asked before the job's needs have finished, so that a typo shows at once. */
export function whyPluginsFail(graph: Graph, job: Job): string | undefined {
  try {
    pluginsOf(graph, job);
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

import { kindOf } from "../../workflow/schema/extensions.ts";
import { type Job, pathOf } from "../records/jobs.ts";
import type { Graph } from "./graph.ts";
import { fullName, plainName } from "./names.ts";
import type { Transition } from "./transitions.ts";

/** Gives a row to every job that has none: at the start of a run, of a call, and of a re-run. */
export function createMissingJobs(graph: Graph): Transition[] {
  const openCalls = graph.jobs.calls().filter(({ state }) => state === "running");
  return [undefined, ...openCalls].flatMap((call) => {
    return sourcesOf(graph, call).flatMap((source) => createFrom(graph, source, call));
  });
}

/** The workflow of a call, or without one of the run, and then whatever its jobs have uploaded. */
function sourcesOf({ facts }: Graph, call: Job | undefined): number[] {
  const caller = call ? pathOf(call) : "";
  const uploaded = facts.input.sources.flatMap(({ upload }, index) => {
    return upload?.by.caller === caller && !upload.isWithdrawn ? [index] : [];
  });
  return [call?.plan?.call?.source ?? 0, ...uploaded];
}

function createFrom(graph: Graph, source: number, call: Job | undefined): Transition[] {
  const caller = call ? pathOf(call) : "";
  const selected = source === 0 ? graph.facts.input.selection?.jobs : undefined;
  return Object.entries(graph.workflow(source).jobs)
    .filter(([key]) => graph.jobs.legs(caller, key).length === 0 && (selected?.includes(key) ?? true))
    .map(([key, definition]) => {
      const name = fullName(call, plainName(key, definition));
      return { type: "create", job: { caller, key, source, name, kind: kindOf(definition) } };
    });
}

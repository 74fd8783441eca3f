import { hasExpression } from "../../workflow/expressions/syntax.ts";
import { kindOf } from "../../workflow/schema/extensions.ts";
import { type Job, pathOf } from "../jobs.ts";
import type { Graph } from "./graph.ts";
import type { Transition } from "./transitions.ts";

const LONGEST_NAME = 255;

/** Gives a row to every job that has none: at the start of a run, of a call, and of a re-run. */
export function createMissingJobs(graph: Graph): Transition[] {
  const openCalls = graph.jobs.calls().filter(({ state }) => state === "running");
  return [undefined, ...openCalls].flatMap((call) => {
    const caller = call ? pathOf(call) : "";
    const { sources, selection } = graph.facts.input;
    const uploaded = sources.flatMap(({ upload }, index) =>
      upload?.by.caller === caller && !upload.isWithdrawn ? [index] : [],
    );
    return [call?.plan?.call?.source ?? 0, ...uploaded].flatMap((source) =>
      Object.entries(graph.workflow(source).jobs)
        .filter(
          ([key]) =>
            graph.jobs.legs(caller, key).length === 0 && (source > 0 || (selection?.jobs?.includes(key) ?? true)),
        )
        .map(([key, definition]): Transition => {
          const name = fullName(call, hasExpression(definition.name) ? key : definition.name || key);
          return { type: "create", job: { caller, key, source, name, kind: kindOf(definition) } };
        }),
    );
  });
}

/** GitHub's name for a job: `build`, or `release / build` inside a call. */
export function fullName(call: Job | undefined, name: string): string {
  const own = name
    .trim()
    .replace(/\s*\n\s*/g, " ")
    .slice(0, LONGEST_NAME);
  return call ? `${call.name} / ${own}` : own;
}

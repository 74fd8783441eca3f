import { allOf, oneOf, quote } from "../common/words.ts";
import { EffortError, withinEffortLimit } from "./effort.ts";
import { matcher } from "./patterns.ts";
import { EVENTS } from "./schema/events.ts";
import type { Filters } from "./schema/triggers.ts";

/** What an event's filters are tested against. */
export type EventFacts = {
  name: string;
  /** The activity type, such as "opened". */
  type?: string;
  /** The pushed branch, or the branch that a pull request targets. */
  branch?: string;
  tag?: string;
  /** The files that changed. Absent when that is not known, and path filters then let the event through. */
  changed?: string[];
  /** For `workflow_run`, the name of the workflow that ran. */
  workflow?: string;
};

export type TurnedAway = { filter: "types" | "workflows" | "branches" | "tags" | "paths" | "limit"; reason: string };

/** The filter that keeps this event from starting a run, if there is one. */
export function turnedAway(written: Filters, event: EventFacts): TurnedAway | undefined {
  const filters = effectiveFilters(written, event.name);
  try {
    return withinEffortLimit(() => {
      return byType(filters, event) ?? byWorkflow(filters, event) ?? byRef(filters, event) ?? byPaths(filters, event);
    });
  } catch (error) {
    if (!(error instanceof EffortError)) throw error;
    return { filter: "limit", reason: error.message };
  }
}

/** Drops the filters that are empty or that the event does not have, both of which GitHub ignores. */
function effectiveFilters(written: Filters, eventName: string): Filters {
  const known = ["types", ...(EVENTS[eventName]?.filters ?? [])];
  return Object.fromEntries(Object.entries(written).filter(([key, list]) => known.includes(key) && list?.length));
}

function byType(filters: Filters, { name, type }: EventFacts): TurnedAway | undefined {
  const types = filters.types ?? EVENTS[name]?.defaultTypes;
  if (!type || !types || types.includes(type)) return undefined;
  return { filter: "types", reason: `The activity type was ${quote(type)}, and the workflow takes ${oneOf(types)}.` };
}

function byWorkflow({ workflows = [] }: Filters, { workflow }: EventFacts): TurnedAway | undefined {
  if (workflow === undefined || workflows.includes(workflow) || matchesWorkflow(workflows, workflow)) return undefined;
  return { filter: "workflows", reason: `${quote(workflow)} is not listed under "workflows".` };
}

function matchesWorkflow(patterns: string[], name: string): boolean {
  const wildcards = patterns.filter((pattern) => /^[^[]*\*[^[]*$/.test(pattern));
  return matcher(wildcards)(name);
}

function byRef(filters: Filters, { branch, tag }: EventFacts): TurnedAway | undefined {
  const name = tag ?? branch;
  if (name === undefined) return undefined;
  const [filter, other] = tag === undefined ? (["branches", "tags"] as const) : (["tags", "branches"] as const);
  const subject = `${tag === undefined ? "Branch" : "Tag"} ${quote(name)}`;
  const only = filters[filter];
  const ignored = filters[`${filter}-ignore`];

  if (only && !matcher(only)(name)) return { filter, reason: `${subject} does not match ${filter}: ${allOf(only)}.` };
  if (ignored && matcher(ignored)(name)) {
    return { filter, reason: `${subject} matches ${filter}-ignore: ${allOf(ignored)}.` };
  }
  if (!only && !ignored && (filters[other] || filters[`${other}-ignore`])) {
    return { filter, reason: `${subject} starts nothing, because the workflow filters on ${other} only.` };
  }
  return undefined;
}

function byPaths({ paths, "paths-ignore": ignored }: Filters, { changed, tag }: EventFacts): TurnedAway | undefined {
  if (!changed || tag !== undefined) return undefined;
  if (paths && !changed.some(matcher(paths))) {
    return { filter: "paths", reason: `No changed file matches paths: ${allOf(paths)}.` };
  }
  if (ignored && changed.every(matcher(ignored))) {
    return { filter: "paths", reason: `Every changed file matches paths-ignore: ${allOf(ignored)}.` };
  }
  return undefined;
}

const SKIP_MARKER = /\[(?:skip ci|ci skip|no ci|skip actions|actions skip)\]|^skip-checks: ?true\s*$/im;

/** The marker by which a commit message asks for no runs, if it has one. */
export function skipMarker(message: string): string | undefined {
  return SKIP_MARKER.exec(message)?.[0].trim();
}

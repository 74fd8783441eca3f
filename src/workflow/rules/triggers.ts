import { isObject, type Json, type JsonObject } from "../../common/json.ts";
import { quote, suggest } from "../../common/words.ts";
import type { Fault } from "../problem.ts";
import { EVENTS } from "../schema/events.ts";

function eventsOf(root: Json): [name: string, filters: JsonObject][] {
  const on = isObject(root) && isObject(root.on) ? root.on : {};
  return Object.entries(on).flatMap(([name, filters]) => (isObject(filters) ? [[name, filters]] : []));
}

/** Filters that contradict each other, which GitHub refuses too. */
export function* checkTriggers(root: Json): Generator<Fault> {
  for (const [event, filters] of eventsOf(root)) {
    for (const key of ["branches", "tags", "paths"]) {
      if (!filters[key] || !filters[`${key}-ignore`]) continue;
      const message = `${quote(event)} has both ${quote(key)} and ${quote(`${key}-ignore`)}`;
      const fix = `Keep ${quote(key)}, and list what to leave out there with a leading "!".`;
      yield { rule: "filters", path: ["on", event, `${key}-ignore`], atKey: true, message, fix };
    }
  }
}

/** What GitHub accepts under `on` and then ignores. Such files are in real use, so these are only warnings. */
export function* warnAboutTriggers(root: Json): Generator<Fault> {
  for (const [event, filters] of eventsOf(root)) {
    const { types, filters: keys = [] } = EVENTS[event] ?? {};
    const known = types ? ["types", ...keys] : keys;
    for (const key of Object.keys(filters).filter((candidate) => !known.includes(candidate))) {
      const message = `${quote(event)} has no ${quote(key)}, so it is ignored`;
      yield { rule: "ignored-filter", path: ["on", event, key], atKey: true, message, fix: suggest(key, known) };
    }
    for (const type of [filters.types ?? []].flat().map(String)) {
      if (!types || types.includes(type)) continue;
      const message = `${quote(event)} never has the activity type ${quote(type)}`;
      yield { rule: "unknown-type", path: ["on", event, "types"], message, fix: suggest(type, types) };
    }
  }
}

import { isObject, type Json } from "../common/json.ts";
import { toText } from "./expressions/values.ts";

export type RunsOn = { labels: string[]; pool?: string };

/** What a `runs-on` asks for, once its expressions are filled in. That may be nothing. */
export function readRunsOn(runsOn: Json): RunsOn {
  // The schema reads a lone value as a list of one, and that value may have evaluated to the mapping form.
  const [first] = [runsOn].flat();
  const { group, labels } = isObject(first) ? first : { group: undefined, labels: runsOn };
  const names = [labels ?? []].flat().map((label) => toText(label).trim().toLowerCase());
  const distinct = new Set(names.filter(Boolean));
  return { labels: [...distinct].sort(), pool: toText(group).toLowerCase() || undefined };
}

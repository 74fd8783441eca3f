// A resource's id is the attributes that it is known by, in one of the forms that it declares.
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { Resource, Values } from "./resource.ts";

const PLACEHOLDER = /\{(\w+)\}/g;

export function idOf({ ids }: Resource, values: Values): string {
  const isComplete = (form: string): boolean =>
    [...form.matchAll(PLACEHOLDER)].every(([, name = ""]) => values[name] != null);
  return ids.find(isComplete)?.replace(PLACEHOLDER, (_, name) => String(values[name])) ?? "";
}

export function parseId({ ids, attributes }: Resource, id: string): Values {
  for (const form of ids) {
    const parts = new RegExp(`^${form.replace(PLACEHOLDER, "(?<$1>.+?)")}$`, "s").exec(id)?.groups;
    if (!parts) continue;
    const typed = Object.entries(parts).map(([name, text]) => [
      name,
      attributes[name]?.type === "number" ? Number(text) : text,
    ]);
    return Object.fromEntries(typed);
  }
  return refuse("invalid", `${quote(id)} is not an id of this resource. Write it as ${describeIds(ids).join(" or ")}.`);
}

export function describeIds(ids: string[]): string[] {
  return ids.map((form) => form.replace(PLACEHOLDER, (_, name) => name.toUpperCase()));
}

// What a plugin's reference can point at, and whether its parameters are right.
import { isObject, type Json } from "../common/json.ts";
import { refuse } from "../common/refusal.ts";
import { oneOf, quote, suggest } from "../common/words.ts";
import { toText } from "./expressions/values.ts";

export type PluginReference =
  | { kind: "built-in"; name: string }
  /** In the repository and commit of the workflow file. */
  | { kind: "vendored"; path: string }
  /** Without a ref, at its default branch. */
  | { kind: "repository"; owner: string; name: string; ref?: string };

type Declared = {
  type: "string" | "number" | "boolean" | "list" | "secret";
  required: boolean;
  default?: Json;
  enum?: string[];
};

export function parsePluginReference(text: string): PluginReference | undefined {
  if (text.split(/[/#]/).includes("..")) return undefined;
  if (/^[a-z][a-z-]*$/.test(text)) return { kind: "built-in", name: text };
  if (/^\.(\/[\w.-]+)+\/?$/.test(text)) return { kind: "vendored", path: text.slice(2).replace(/\/$/, "") };
  const [, owner, name, ref] = /^(\w[\w.-]*)\/([\w.-]+)(?:#(\w[\w./+-]*))?$/.exec(text) ?? [];
  return owner && name ? { kind: "repository", owner, name, ref } : undefined;
}

export function whyNotValue({ type, enum: choices }: Declared, value: Json): string | undefined {
  const items = type === "list" ? [value].flat() : [value];
  if (items.some((item) => isObject(item) || Array.isArray(item))) {
    return `must be ${type === "list" ? "a list of values" : "one value"}`;
  }
  if (type === "number" && typeof value !== "number") return "must be a number";
  if (type === "boolean" && typeof value !== "boolean") return "must be true or false";
  if (type === "secret" && !/^[a-z_]\w*$/i.test(toText(value))) return "must be the name of a secret";
  return choices && items.some((item) => !choices.includes(toText(item))) ? `must be ${oneOf(choices)}` : undefined;
}

/** Every declared parameter as text, with a list's items on lines of their own. Refuses with all that is wrong. */
export function fillParameters(
  reference: string,
  declared: Record<string, Declared>,
  given: Record<string, Json>,
): Record<string, string> {
  const names = Object.keys(declared);
  const unknown = Object.keys(given).filter((name) => !names.includes(name));
  const faults = unknown.map((name) => `It has no parameter ${quote(name)}. ${suggest(name, names)}`);
  const filled = Object.entries(declared).map(([name, parameter]) => {
    const value = (Object.hasOwn(given, name) ? given[name] : null) ?? parameter.default ?? null;
    const fault = value === null ? parameter.required && "is required" : whyNotValue(parameter, value);
    if (fault) faults.push(`Its parameter ${quote(name)} ${fault}.`);
    return [name, [value].flat().map(toText).join("\n")];
  });
  if (faults.length > 0) refuse("invalid", `The plugin ${reference} is not set up correctly. ${faults.join(" ")}`);
  return Object.fromEntries(filled);
}

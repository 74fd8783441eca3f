import { findKey, type Json, type JsonObject, lookUp, mapValues } from "../common/json.ts";
import { refuse } from "../common/refusal.ts";
import { oneOf, quote, suggest } from "../common/words.ts";
import { toText } from "./expressions/values.ts";
import type { InputDeclaration } from "./schema/triggers.ts";

export type CheckedInputs = { values: JsonObject; faults: string[] };

const EMPTY_VALUES: Record<string, Json> = { boolean: false, number: 0 };

/**
 * Types the inputs of a dispatch or a call and fills in their defaults. Every fault is reported, not just the first.
 */
export function checkInputs(declared: Record<string, InputDeclaration>, given: JsonObject): CheckedInputs {
  const names = Object.keys(declared);
  const faults = Object.keys(given)
    .filter((name) => findKey(declared, name) === undefined)
    .map((name) => `There is no input ${quote(name)}. ${suggest(name, names)}`);

  const values = mapValues(declared, (declaration, name) => {
    const value = lookUp(given, name) ?? declaration.default ?? undefined;
    if (value === undefined && declaration.required) faults.push(`The input ${quote(name)} is required.`);
    if (value === undefined) return EMPTY_VALUES[declaration.type] ?? "";
    const typed = toType(value, declaration);
    if (typed === undefined) {
      faults.push(`The input ${quote(name)} must be ${expected(declaration)}, not ${quote(toText(value))}.`);
    }
    return typed;
  });
  return { values, faults };
}

/**
 * For what a person or a program has sent, which stays as it was typed: an emptied input is empty and not its default,
 * and a number that would be written differently, such as 1.10, stays text.
 */
export function requireInputs(declared: Record<string, InputDeclaration>, given: JsonObject): JsonObject {
  // A box cannot be emptied, so a blank one counts as left out.
  const isEmptied = (name: string): boolean => lookUp(given, name) === "" && declared[name]?.type !== "boolean";
  const filled = Object.entries(given).filter(([name, value]) => value !== "" || findKey(declared, name) === undefined);
  const withoutDefaults = mapValues(declared, (each, name) =>
    isEmptied(name) ? { ...each, default: undefined } : each,
  );
  const { values, faults } = checkInputs(withoutDefaults, Object.fromEntries(filled));
  if (faults.length > 0) refuse("invalid", faults.join(" "));
  return mapValues(values, (value, name) => {
    const typed = lookUp(given, name);
    return typeof value === "number" && typeof typed === "string" && typed !== toText(value) ? typed : value;
  });
}

function toType(value: Json, { type, options = [] }: InputDeclaration): Json | undefined {
  if (typeof value === "object") return undefined;
  const text = toText(value);
  if (type === "boolean") return /^(true|false|)$/i.test(text) ? text.toLowerCase() === "true" : undefined;
  if (type === "number") return Number.isFinite(Number(text)) ? Number(text) : undefined;
  return type !== "choice" || options.includes(text) ? text : undefined;
}

function expected({ type, options = [] }: InputDeclaration): string {
  if (type === "boolean") return "true or false";
  if (type === "choice") return oneOf(options);
  return type === "number" ? "a number" : "text";
}

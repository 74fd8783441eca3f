import { isObject, type Json, type JsonObject, mapValues } from "../../common/json.ts";
import { quote } from "../../common/words.ts";
import { Budget } from "./budget.ts";
import { evaluate, type Scope } from "./evaluate.ts";
import { ExpressionError, hasExpression, splitTemplate } from "./syntax.ts";
import { toText } from "./values.ts";

/** The key under which a mapping takes in the members of another. */
export const INSERT_KEY = /^\$\{\{\s*insert\s*\}\}$/;

/** Fills in every `${{ }}` in a value. A string that is one expression keeps that expression's type. */
export function resolve(template: Json | undefined, scope: Scope, budget: Budget = new Budget()): Json {
  if (hasExpression(template)) return resolveString(template, scope, budget);
  if (Array.isArray(template)) {
    // An item that evaluates to a list is spliced in, as on GitHub.
    return template.flatMap((item) => {
      const value = resolve(item, scope, budget);
      return hasExpression(item) && Array.isArray(value) ? value : [value];
    });
  }
  if (!isObject(template)) return template ?? null;
  const entries = Object.entries(template).flatMap(([key, member]): [string, Json | undefined][] => {
    const value = resolve(member, scope, budget);
    if (INSERT_KEY.test(key)) return Object.entries(expectMapping("insert", value));
    return [[toText(resolve(key, scope, budget)), value]];
  });
  return Object.fromEntries(entries);
}

function resolveString(template: string, scope: Scope, budget: Budget): Json {
  const values = splitTemplate(template).map((part) => {
    return "text" in part ? part.text : evaluate(part.expression, scope, budget);
  });
  try {
    for (const value of values) budget.spendOn(values.length === 1 ? value : toText(value));
  } catch (error) {
    throw new ExpressionError(`Could not fill in \`${template.slice(0, 200)}\`: ${(error as Error).message}`);
  }
  return values.length === 1 ? (values[0] ?? null) : values.map(toText).join("");
}

export function resolveText(template: Json | undefined, scope: Scope): string {
  return toText(resolve(template, scope));
}

/** A mapping of strings, such as `env` or `with`. `key` names it in errors. */
export function resolveTexts(key: string, template: Json | undefined, scope: Scope): Record<string, string> {
  return mapValues(expectMapping(key, resolve(template, scope)), (value, name) => {
    if (typeof value !== "object" || value === null) return toText(value);
    throw new ExpressionError(`${key}.${name} must be text, but it is a list or mapping. Wrap it in toJSON().`);
  });
}

/** Undefined when the key is absent or its expression is empty. */
export function resolveBoolean(key: string, template: Json | undefined, scope: Scope): boolean | undefined {
  const value = resolve(template, scope);
  if (value === null || value === "") return undefined;
  if (toText(value) === "true" || toText(value) === "false") return toText(value) === "true";
  throw new ExpressionError(`${key} must be true or false, but it is ${quote(toText(value))}.`);
}

/** Undefined when the key is absent or its expression is empty. */
export function resolveNumber(key: string, template: Json | undefined, scope: Scope): number | undefined {
  const value = resolve(template, scope);
  if (value === null || value === "") return undefined;
  const number = Number(toText(value));
  if (Number.isFinite(number) && number >= 0) return number;
  throw new ExpressionError(`${key} must be a number, zero or more, but it is ${quote(toText(value))}.`);
}

export function expectMapping(key: string, value: Json | undefined): JsonObject {
  if (isObject(value)) return value;
  if (value === null || value === undefined || value === "") return {};
  throw new ExpressionError(
    `${key} must be a mapping, but it is ${quote(toText(value))}. Did you leave out fromJSON()?`,
  );
}

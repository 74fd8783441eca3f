import { data, wellKnownFunctions } from "@actions/expressions";
import type { Json } from "../../common/json.ts";
import { messageOf } from "../../common/refusal.ts";
import type { Budget } from "./budget.ts";
import { fromData, toData } from "./values.ts";

type Value = data.ExpressionData;
type Implementation = (budget: Budget, first: Value, ...rest: Value[]) => Value;

/** The library's functions that can grow a value, each paying for its result before building it. */
export const BOUNDED_FUNCTIONS: Record<string, Implementation> = {
  format(budget, pattern, ...values) {
    const text = pattern.coerceString();
    budget.spend(text.length);
    for (const [, index] of text.matchAll(/\{(\d+)/g)) budget.spend(values[Number(index)]?.coerceString().length ?? 0);
    return callLibrary("format", pattern, ...values);
  },

  join(budget, list, ...separator) {
    const separatorLength = separator[0]?.coerceString().length ?? 1;
    const items = list instanceof data.Array ? list.values() : [];
    for (const item of items) budget.spend(item.coerceString().length + separatorLength);
    return callLibrary("join", list, ...separator);
  },

  tojson(budget, value) {
    const json = fromData(value);
    budget.spendOn(json);
    return toData(JSON.stringify(json, null, 2));
  },

  fromjson(budget, value) {
    const json = parseJson(value.coerceString());
    budget.spendOn(json);
    return toData(json);
  },
};

function callLibrary(name: "format" | "join", ...values: Value[]): Value {
  return wellKnownFunctions[name]?.call(...values) ?? new data.Null();
}

function parseJson(text: string): Json {
  if (text.trim() === "") throw new Error("fromJSON was given empty input");
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`fromJSON was given text that is not JSON (${messageOf(error)})`);
  }
}

import { findKey, isObject, type Json, type JsonObject, lookUp } from "../common/json.ts";
import { count, quote } from "../common/words.ts";
import { spendEffort } from "./effort.ts";
import { ExpressionError } from "./expressions/syntax.ts";
import { toText } from "./expressions/values.ts";

export const MOST_LEGS = 256;
// Exclusions can bring a large product under the ceiling, but the product has to be walked to find that out.
const LARGEST_PRODUCT = 65_536;
const MOST_COMPARISONS = 2_000_000;
const MOST_VALUES = 1_000_000;
const EFFORT_OF_A_VALUE = 20;
const EFFORT_OF_A_COPY = 4;

export type Leg = {
  values: JsonObject;
  /** What GitHub puts in brackets after the job's name. */
  label: string;
};

class MatrixError extends ExpressionError {}

/** The combinations of a matrix whose expressions are already filled in, with the last axis varying fastest. */
export function expandMatrix(matrix: JsonObject): Leg[] {
  const { include, exclude, ...axes } = matrix;
  const additions = readEntries("include", include);
  const exclusions = readEntries("exclude", exclude);
  const stray = exclusions.flatMap(Object.keys).find((key) => findKey(axes, key) === undefined);
  if (stray) throw new MatrixError(`The matrix excludes by ${quote(stray)}, which is not one of its keys.`);

  const combinations = product(axes);
  if (combinations.length * (exclusions.length + additions.length) > MOST_COMPARISONS) {
    throw tooMany(combinations.length);
  }
  const kept = combinations.filter((values) => {
    return !exclusions.some((entry) => Object.keys(entry).length > 0 && contains(values, entry));
  });
  if (kept.length > MOST_LEGS) throw tooMany(kept.length);
  const originals = kept.map((values) => ({ values: paidFor(values), label: labelOf(values) }));

  const added: Leg[] = [];
  for (const entry of additions) {
    const members = Object.entries(entry);
    const onAxes = Object.fromEntries(members.filter(([key]) => findKey(axes, key) !== undefined));
    const extras = Object.fromEntries(members.filter(([key]) => findKey(axes, key) === undefined));
    const agreeing = originals.filter((leg) => contains(leg.values, onAxes));
    for (const leg of agreeing) leg.values = { ...leg.values, ...paidFor(extras) };
    if (agreeing.length === 0) added.push({ values: entry, label: labelOf(entry) });
  }

  const legs = [...originals, ...added];
  if (legs.length > MOST_LEGS) throw tooMany(legs.length);
  if (legs.length === 0) throw new MatrixError("The matrix has no combinations. Guard the job with an if.");
  return legs;
}

/** For choosing legs by hand. A name that the leg does not have rules nothing out. */
export function hasValues({ values }: Leg, wanted: Record<string, string>): boolean {
  return Object.entries(wanted).every(([name, text]) => {
    const key = findKey(values, name);
    return key === undefined || toText(values[key]) === text;
  });
}

/** Each job keeps its own copy of its values. */
function paidFor(values: JsonObject): JsonObject {
  spendEffort(JSON.stringify(values).length * EFFORT_OF_A_COPY);
  return values;
}

function tooMany(legs: number): MatrixError {
  return new MatrixError(
    `The matrix makes ${count(legs, "job")}, and the limit is ${MOST_LEGS}. Split it into several.`,
  );
}

function readEntries(key: string, entries: Json | undefined): JsonObject[] {
  if (entries === undefined || entries === null || entries === "") return [];
  if (Array.isArray(entries) && entries.every(isObject)) return entries;
  throw new MatrixError(`The matrix's ${quote(key)} must be a list of mappings.`);
}

function product(axes: JsonObject): JsonObject[] {
  const lists = Object.entries(axes).map(([key, values]) => {
    if (!Array.isArray(values)) {
      throw new MatrixError(`The matrix's ${quote(key)} must be a list. Is fromJSON() missing?`);
    }
    if (values.length === 0) {
      throw new MatrixError(`The matrix's ${quote(key)} has no values. Guard the job with an if.`);
    }
    return { key, values };
  });
  if (lists.length === 0) return [];
  const size = lists.reduce((total, { values }) => total * values.length, 1);
  if (size > LARGEST_PRODUCT || (size > MOST_LEGS && size * lists.length > MOST_VALUES)) throw tooMany(size);
  spendEffort(size * lists.length * EFFORT_OF_A_VALUE);

  return Array.from({ length: size }, (_, index) => {
    let period = size;
    const chosen = lists.map(({ key, values }) => {
      period /= values.length;
      return [key, values[Math.floor(index / period) % values.length]];
    });
    return Object.fromEntries(chosen);
  });
}

/** Whether `value` has everything in `part`. Scalars compare as they do in expressions. */
export function contains(value: Json | undefined, part: Json | undefined): boolean {
  spendEffort(typeof part === "string" ? part.length : 1);
  if (Array.isArray(part)) return Array.isArray(value) && part.every((item, index) => contains(value[index], item));
  if (isObject(part)) {
    return isObject(value) && Object.entries(part).every(([key, member]) => contains(lookUp(value, key), member));
  }
  if (typeof value === "object" && value !== null) return false;
  if (typeof value === "string" && typeof part === "string") {
    return value.length === part.length && value.toLowerCase() === part.toLowerCase();
  }
  return Number(value ?? 0) === Number(part ?? 0);
}

function labelOf(values: Json | undefined): string {
  if (typeof values !== "object" || values === null) return toText(values);
  return Object.values(values).map(labelOf).filter(Boolean).join(", ");
}

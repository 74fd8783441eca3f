import * as v from "valibot";
import { Refusal } from "./refusal.ts";

const MOST_VALUES_EXPLAINED = 1000;

/** Parses input from outside. The refusal names each bad field, and never repeats a value: it may be a secret. */
export function validate<Schema extends v.GenericSchema>(schema: Schema, input: unknown): v.InferOutput<Schema> {
  const first = v.safeParse(schema, input, { message: describe, abortEarly: true });
  if (first.success) return first.output;
  // Finding every fault of a large input would take far more memory than the input does.
  const isSmall = Iterator.from(valuesIn(input)).drop(MOST_VALUES_EXPLAINED).next().done;
  const { issues = first.issues } = isSmall ? v.safeParse(schema, input, { message: describe }) : first;
  const faults = issues
    .slice(0, 10)
    .map((issue) => ({ field: v.getDotPath(issue) ?? "input", problem: issue.message }));
  throw new Refusal("invalid", faults.map(({ field, problem }) => `${field}: ${problem}`).join("; "), faults);
}

function* valuesIn(input: unknown): Generator<unknown> {
  yield input;
  if (typeof input === "object") for (const member of Object.values(input ?? {})) yield* valuesIn(member);
}

export function describe(issue: v.BaseIssue<unknown>): string {
  if (issue.type === "strict_object" && issue.expected === "never") return "is not a key that belongs here";
  if (issue.input === undefined) return "is required";
  if (issue.type === "min_length") return `length must be ${issue.expected}`;
  if (issue.type === "max_length" || issue.type === "max_bytes") {
    return `is too long (the limit is ${issue.requirement})`;
  }
  if (issue.type === "non_empty") return "must not be empty";
  return `must be ${issue.expected ?? `a valid ${issue.type.replaceAll("_", " ")}`}`;
}

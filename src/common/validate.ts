import * as v from "valibot";
import { refuse } from "./refusal.ts";

/** Parses input from outside. The refusal names each bad field, and never repeats a value: it may be a secret. */
export function validate<Schema extends v.GenericSchema>(schema: Schema, input: unknown): v.InferOutput<Schema> {
  const result = v.safeParse(schema, input, { message: describe });
  if (result.success) return result.output;
  const complaints = result.issues.slice(0, 10).map((issue) => `${v.getDotPath(issue) ?? "input"}: ${issue.message}`);
  return refuse("invalid", complaints.join("; "));
}

function describe(issue: v.BaseIssue<unknown>): string {
  if (issue.type === "strict_object" && issue.expected === "never") return "is not a key that belongs here";
  if (issue.input === undefined) return "is required";
  if (issue.type === "min_length") return `length must be ${issue.expected}`;
  if (issue.type === "max_length" || issue.type === "max_bytes")
    return `is too long (the limit is ${issue.requirement})`;
  if (issue.type === "non_empty") return "must not be empty";
  return `must be ${issue.expected ?? `a valid ${issue.type.replaceAll("_", " ")}`}`;
}

import { hasExpression } from "../../workflow/expressions/syntax.ts";
import type { JobDefinition } from "../../workflow/schema/jobs.ts";
import type { Job } from "../records/jobs.ts";

const LONGEST_NAME = 255;

/** What a job is called while no expression in its name can be evaluated. */
export function plainName(key: string, { name }: JobDefinition): string {
  return name && !hasExpression(name) ? name : key;
}

/** GitHub's name for a job: `build`, or `release / build` inside a call. */
export function fullName(call: Job | undefined, name: string): string {
  const onOneLine = name.trim().replace(/\s*\n\s*/g, " ");
  const own = onOneLine.slice(0, LONGEST_NAME);
  return call ? `${call.name} / ${own}` : own;
}

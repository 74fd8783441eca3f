// What every report is read into. It is also the documented JSON format.
import * as v from "valibot";
import type { FailureStatus } from "./dialects.ts";

export const RESULTS = ["passed", "failed", "skipped"] as const;
export type Result = (typeof RESULTS)[number];

export const FORMATS = ["junit", "json"] as const;
export type Format = (typeof FORMATS)[number];

/** The name under which a failure of a whole suite is recorded. */
export const OUTSIDE_ANY_TEST = "(outside any test)";
export const LONGEST_NAME = 1000;
export const LONGEST_MESSAGE = 2000;
export const LONGEST_STACK = 8000;
export const LONGEST_MILLISECONDS = 1e9;

const Tag = v.pipe(v.string(), v.maxLength(200));
export const Tags = v.pipe(v.record(Tag, Tag), v.maxEntries(20));
export type Tags = v.InferOutput<typeof Tags>;

export const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

export const TestCase = v.object({
  name: v.pipe(v.string(), v.nonEmpty()),
  scope: v.optional(v.string(), ""),
  // These two tell apart the tests that have one scope and name.
  group: v.optional(v.string()),
  defined_in: v.optional(v.pipe(v.string(), v.maxLength(LONGEST_NAME))),
  result: v.picklist(RESULTS),
  duration_ms: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(LONGEST_MILLISECONDS)), 0),
  retries: v.optional(Count, 0),
  file: v.optional(v.pipe(v.string(), v.maxLength(LONGEST_NAME))),
  line: v.optional(Count),
  message: v.optional(v.string()),
  stack: v.optional(v.string()),
  tags: v.optional(Tags),
});
export type TestCase = v.InferOutput<typeof TestCase>;

/** What a report says besides its cases. `unlisted` are failures that it counts and has no case for. */
export type Ending = { isCut: boolean; unlisted: number; failureStatuses: FailureStatus[] };

/** Yields the cases a few at a time. */
export type Reading = AsyncGenerator<TestCase[], Ending>;

/** Hides a job's secrets. */
export type Mask = (text: string) => string;

/** The same text for the same tags, in whatever order they were given. No tags is no text. */
export function packTags(tags: Tags = {}, mask: Mask = String): string {
  const entries = Object.entries(tags).sort(([a], [b]) => (a < b ? -1 : 1));
  return entries.length > 0 ? JSON.stringify(Object.fromEntries(entries.map((pair) => pair.map(mask)))) : "";
}

export function unpackTags(...packed: string[]): Tags {
  return Object.assign({}, ...packed.map((text) => JSON.parse(text || "{}")));
}

/** Long names often differ only at the end, so what is cut off leaves its hash. */
export function shortenName(name: string): string {
  if (name.length <= LONGEST_NAME) return name.toWellFormed();
  return `${name.slice(0, LONGEST_NAME - 20).toWellFormed()}… ${Bun.hash(name).toString(36)}`;
}

import * as v from "valibot";

/** An optional text of a known shape. A refusal shows the example. */
export function shaped(pattern: RegExp, example: string): v.GenericSchema<string | undefined> {
  return v.optional(v.pipe(v.string(), v.regex(pattern, `must be like ${example}`)));
}

// A field that a route does not know is ignored, so that one program can talk to several releases. But a secret whose
// `environment` was misspelt would then go to the whole repository, so what is plainly a slip is refused.
import { distance } from "fastest-levenshtein";
import type * as v from "valibot";
import { isObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";

const MOST_FIELDS_COMPARED = 100;
const LETTERS_FOR_EACH_SLIP = 5;

type Parts = { options?: v.GenericSchema[]; entries?: v.ObjectEntries };

/** Of an object, or of all the objects in a union or an intersection. */
export function fieldsOf(schema: v.GenericSchema): string[] {
  const { options = [], entries = {} } = schema as Parts;
  return [...Object.keys(entries), ...options.flatMap(fieldsOf)];
}

export function refuseMisspellings(fields: string[], input: unknown): void {
  const given = isObject(input) ? Object.keys(input).slice(0, MOST_FIELDS_COMPARED) : [];
  for (const unknown of given.filter((name) => !fields.includes(name))) {
    const meant = fields.find((field) => !given.includes(field) && isSlipFor(field, unknown));
    if (meant) refuse("invalid", `${unknown}: is not a field here. Did you mean ${quote(meant)}?`);
  }
}

function isSlipFor(field: string, name: string): boolean {
  const mostSlips = Math.floor(field.length / LETTERS_FOR_EACH_SLIP);
  return name.length <= field.length + mostSlips && distance(field, name.toLowerCase()) <= mostSlips;
}

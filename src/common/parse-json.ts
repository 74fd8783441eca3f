import { refuse } from "./refusal.ts";
import { count } from "./words.ts";

const MOST_VALUES = 1_000_000;

/** For JSON from outside. `what` begins a sentence, as "The report" does. */
export function parseJson(text: string, what: string, mostValues: number = MOST_VALUES): unknown {
  if (text.length > mostValues && countValues(text) > mostValues) {
    refuse("too_large", `${what} is over the limit of ${count(mostValues, "JSON value")}.`);
  }
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which may hold a secret.
    return refuse("invalid", `${what} is not valid JSON.`);
  }
}

/** Three bytes of text can become a hundred of memory, so this is asked before parsing. */
function countValues(text: string): number {
  let values = 0;
  let isInString = false;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === "\\") index++;
    else if (character === '"') isInString = !isInString;
    else if (!isInString && (character === "," || character === "[" || character === "{")) values++;
  }
  return values;
}

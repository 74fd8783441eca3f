// Schemas for values that arrive typed in JSON and TOML, and as text in queries, forms and variables.
import * as v from "valibot";

const Digits = v.pipe(v.string(), v.regex(/^-?\d+(\.\d+)?$/), v.transform(Number));

export const Numeric = v.union([v.number(), Digits], "must be a number");

export const Whole = v.pipe(Numeric, v.safeInteger("must be a whole number"), v.minValue(0));

export const Positive = v.pipe(Whole, v.minValue(1));

const YES = ["true", "on", "1"];
const Word = v.pipe(
  v.picklist([...YES, "false", "off", "0"]),
  v.transform((word) => YES.includes(word)),
);

export const YesOrNo = v.union([v.boolean(), Word], "must be true or false");

const Separated = v.pipe(
  v.string(),
  v.transform((text) => text.split(/[,\n]/).map((item) => item.trim())),
  v.filterItems(Boolean),
);

/** A list, or text with commas or line breaks between the items. */
export const Words = v.union([v.array(v.string()), Separated], "must be a list");

/** A table, or `key=value` words. */
export const Pairs = v.union(
  [
    v.pipe(
      Words,
      v.everyItem((pair) => /^[^=]+=/.test(pair), "must be written as key=value"),
      v.transform((pairs): Record<string, string> => {
        return Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s).slice(0, 2)));
      }),
    ),
    v.pipe(
      v.unknown(),
      v.check((value) => !Array.isArray(value)),
      v.record(v.string(), v.string()),
    ),
  ],
  "must be written as key=value",
);

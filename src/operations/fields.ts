// Schemas that many operations share.

import * as v from "valibot";
import { Positive } from "../common/fields.ts";
import { isObject, type JsonObject } from "../common/json.ts";
import { isSha } from "../git/refs.ts";

export const Nothing = v.object({});

export const Time = v.pipe(v.string(), v.isoTimestamp());

/** An id in an address. One that is not a number finds nothing, which is a 404 and not a mistake in a field. */
export const PathId = v.pipe(v.optional(v.union([v.string(), v.number()]), ""), v.transform(Number));

/** `Date.parse` alone would take 31 February for a day in March. */
function isMoment(text: string): boolean {
  const [day] = /^\d{4}-\d\d-\d\d/.exec(text) ?? [];
  return /\d{4}/.test(text) && !Number.isNaN(Date.parse(text)) && (!day || new Date(day).toJSON()?.startsWith(day));
}

/** A time that a caller gives, as milliseconds. */
export const Moment = v.pipe(
  v.string(),
  v.check(isMoment, "must be a time, like 2030-01-31T12:00:00Z"),
  v.transform(Date.parse),
);

export const NO_NUL = v.check((text: string) => !text.includes("\0"), "must not hold a NUL character");

export const Name = v.pipe(v.string(), v.trim(), v.nonEmpty(), v.maxLength(255), NO_NUL);

export const Sha = v.pipe(v.string(), v.check(isSha, "must be a commit's full id"));

export const FileName = v.pipe(
  Name,
  v.regex(/^(?!\.+$)[^\p{Cc}\p{Cs}/\\]+$/u, "must be a file's name, with no folder"),
);

export const Email = v.pipe(Name, v.rfcEmail("must be a mail address"));

/** `v.object` takes a list too, which would pass for one whose fields were all left out. */
export function objectOnly<Entries extends v.ObjectEntries>(
  entries: Entries,
): v.GenericSchema<
  v.InferInput<v.ObjectSchema<Entries, undefined>>,
  v.InferOutput<v.ObjectSchema<Entries, undefined>>
> {
  const schema = v.object(entries, "must be an object");
  const run: (typeof schema)["~run"] = (dataset, config) => {
    return schema["~run"](Array.isArray(dataset.value) ? { value: "a list" } : dataset, config);
  };
  return { ...schema, "~run": run };
}

export const AnyObject = v.custom<JsonObject>(isObject, "must be an object");

/** A form sends a field that was left blank as empty text. That counts as leaving it out. */
export function omittable<Schema extends v.GenericSchema>(
  schema: Schema,
): v.OptionalSchema<v.GenericSchema<v.InferInput<Schema> | "", v.InferOutput<Schema> | undefined>, undefined> {
  const blank = v.pipe(
    v.literal(""),
    v.transform(() => undefined),
  );
  // The wrapped schema keeps its own shape, which is what the API's description is made from.
  const run: Schema["~run"] = (dataset, config) => (dataset.value === "" ? blank : schema)["~run"](dataset, config);
  return v.optional({ ...schema, "~run": run });
}

/** The input of a list: see `PageRequest`. */
export const PAGE_FIELDS = {
  cursor: omittable(Positive),
  page: omittable(v.pipe(Positive, v.description("A page's number, in place of a cursor. The answer has a total."))),
  limit: v.optional(v.pipe(Positive, v.maxValue(100)), 30),
};

export const Direction = omittable(v.picklist(["asc", "desc"]));

export const Next = v.nullable(v.string());

/** The output of a list, beside its items: see `PageInfo`. */
export const PAGE_INFO = { next: Next, total: v.optional(v.number()) };

export const BYTES = "application/octet-stream";

export const MediaType = v.pipe(Name, v.regex(/^[\w.+-]+\/[ -~]+$/, "must be like application/zip"));

export const Base64 = v.pipe(
  v.string(),
  v.transform((text) => text.replace(/\s/g, "")),
  v.regex(/^[A-Za-z\d+/]*={0,2}$/, "must be base64"),
);

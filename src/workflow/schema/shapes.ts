// The pieces that the schemas are made of. They wrap valibot so that every complaint comes with a fix.
import * as v from "valibot";
import { isObject, type Json } from "../../common/json.ts";
import { quote, suggest } from "../../common/words.ts";
import { hasExpression } from "../expressions/syntax.ts";
import { toText } from "../expressions/values.ts";
import { type Fault, MOST_PROBLEMS } from "../problem.ts";

export type Shape<Output> = v.GenericSchema<unknown, Output>;
export type Read<Schema extends v.GenericSchema> = v.InferOutput<Schema>;
export type Scalar = string | number | boolean | null;

const MAPPING = ["object", "null"];

type Complaint = { rule: string; message: string; fix: string; key?: string };

/** How a shape is written in a file, as JSON Schema. It travels with the shape through `where` and `convert`. */
export type WrittenForm = Record<string, unknown>;

function writtenAs<Output>(form: WrittenForm, shape: Shape<Output>): Shape<Output> {
  return Object.assign(shape, { form });
}

/** Gives the shape a title in the JSON Schema, and so a type of that name in src/sdk/index.d.ts. */
export function named<Output>(title: string, shape: Shape<Output>, description?: string): Shape<Output> {
  const form = { title, ...(description && { description }), ...writtenFormOf(shape) };
  return writtenAs(form, { ...shape });
}

export function writtenFormOf(schema: object): WrittenForm {
  const { form = {}, type, wrapped } = schema as { form?: WrittenForm; type?: string; wrapped?: object };
  if (!wrapped) return form;
  return type === "nullable" ? { anyOf: [writtenFormOf(wrapped), { type: "null" }] } : writtenFormOf(wrapped);
}

/** One of several shapes. `choose` picks it from the input, so that a complaint is about the one that was meant. */
export function either<Output>(shapes: object[], choose: (input: unknown) => Shape<Output>): Shape<Output> {
  return writtenAs({ anyOf: shapes.map(writtenFormOf) }, v.lazy(choose));
}

/** valibot carries one string per issue, so a complaint travels as JSON. `$key` stands for the key it is about. */
function encode(complaint: Complaint): string {
  return JSON.stringify(complaint);
}

export function toFault(issue: v.BaseIssue<unknown>): Fault {
  const path = (issue.path ?? []).map((item) => item.key as string | number);
  const name = quote(path.findLast((part) => typeof part === "string") ?? "the file");
  if (!issue.message.startsWith("{")) {
    return { rule: "missing-key", path, message: `${name} is missing`, fix: `Add ${name} here.` };
  }
  const { rule, message, fix, key }: Complaint = JSON.parse(issue.message);
  const place = key === undefined ? { path } : { path: [...path, key], atKey: true };
  return { rule, message: message.replace("$key", () => name), fix, ...place };
}

export function refused(rule: string, message: string, fix: string): Shape<never> {
  return v.never(encode({ rule, message, fix }));
}

/** Adds a condition to a shape. `complain` returns the message and the fix, or nothing if the value is good. */
export function where<Output>(
  shape: Shape<Output>,
  complain: (value: Output) => [message: string, fix: string] | undefined,
): Shape<Output> {
  const check = v.rawCheck<Output>(({ dataset, addIssue }) => {
    const complaint = dataset.typed && !dataset.issues ? complain(dataset.value) : undefined;
    if (complaint) addIssue({ message: encode({ rule: "bad-value", message: complaint[0], fix: complaint[1] }) });
  });
  return v.pipe(shape, check);
}

export function convert<From, To>(shape: Shape<From>, change: (value: From) => To): Shape<To> {
  return v.pipe(shape, v.transform(change));
}

function expecting<Output>(what: string, fits: (input: unknown) => boolean, shape: Shape<Output>): Shape<Output> {
  return v.lazy((input) => {
    if (fits(input)) return shape;
    return refused("wrong-type", `$key must be ${what}, not ${describe(input)}`, `Write ${what} here.`);
  });
}

function describe(input: unknown): string {
  if (input === null || input === undefined) return "empty";
  if (typeof input !== "object") return quote(String(input).slice(0, 60));
  return Array.isArray(input) ? "a list" : "a mapping";
}

function primitive<Output>(what: string, type: string | string[], fits: (input: unknown) => boolean): Shape<Output> {
  return writtenAs({ type }, expecting<Output>(what, fits, v.any()));
}

export const Anything: Shape<Json> = v.any();
export const AnyScalar: Shape<Scalar> = primitive(
  "text",
  ["string", "number", "boolean", "null"],
  (input) => input === null || typeof input !== "object",
);
export const Flag: Shape<boolean> = primitive("true or false", "boolean", (input) => typeof input === "boolean");
export const Amount: Shape<number> = primitive("a number", "number", (input) => Number.isFinite(input));

/** As on GitHub, any scalar will do for text: `3.10` reads as "3.1", and nothing at all as "". */
export const Text: Shape<string> = convert(AnyScalar, toText);
export const Name: Shape<string> = where(Text, (text) => {
  return text.trim() === "" ? ["$key is empty", "Give it a value, or remove it."] : undefined;
});

export function choice<const Choice extends string>(choices: readonly Choice[]): Shape<Choice> {
  const chosen = where(Text, (text) => {
    if (choices.includes(text as Choice)) return undefined;
    return [`${quote(text)} is not a value that $key takes`, suggest(text, choices)];
  });
  return writtenAs({ enum: choices }, chosen as Shape<Choice>);
}

export function list<Item>(item: Shape<Item>): Shape<Item[]> {
  return writtenAs({ type: "array", items: writtenFormOf(item) }, expecting("a list", Array.isArray, v.array(item)));
}

/** A list, or its only item written without the brackets. */
export function oneOrMore<Item>(item: Shape<Item>): Shape<Item[]> {
  const many = list(item);
  const one = convert(item, (only) => [only]);
  return either([one, many], (input) => {
    if (input === null) return convert(v.null(), () => []) as Shape<Item[]>;
    return Array.isArray(input) ? many : one;
  });
}

/** A mapping whose keys the author chooses. It goes through a Map because valibot's record drops "constructor". */
export function dictionary<Value>(value: Shape<Value>): Shape<Record<string, Value>> {
  const entries = v.pipe(
    v.any(),
    v.transform((input) => new Map<unknown, unknown>(Object.entries(input ?? {}))),
    v.map(v.unknown(), value),
    v.transform((map): Record<string, Value> => Object.fromEntries(map)),
  );
  const form = { type: MAPPING, additionalProperties: writtenFormOf(value) };
  return writtenAs(form, expecting("a mapping", isMappingOrEmpty, entries));
}

type Mapping<Entries extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Entries, undefined>>;

/** A mapping with fixed keys. Every other key is reported, with the one that was probably meant. */
export function mapping<Entries extends v.ObjectEntries>(entries: Entries): Shape<Mapping<Entries>> {
  const known = Object.keys(entries);
  const object = v.object(entries);
  const checked = v.lazy((input) => {
    const unknownKeys = Object.keys(input ?? {}).filter((key) => !known.includes(key));
    if (unknownKeys.length === 0) return object;
    const reportUnknown = v.rawCheck<Mapping<Entries>>(({ addIssue }) => {
      for (const key of unknownKeys.slice(0, MOST_PROBLEMS)) {
        const fix =
          key === "<<" ? "Merge keys are not supported: use an alias for a whole value." : suggest(key, known);
        addIssue({ message: encode({ rule: "unknown-key", message: `unknown key ${quote(key)}`, fix, key }) });
      }
    });
    return v.pipe(object, reportUnknown);
  });
  const filled = convert(v.any(), (input) => input ?? {});
  const shape = expecting("a mapping", isMappingOrEmpty, v.pipe(filled, checked) as Shape<Mapping<Entries>>);
  return writtenAs({ ...formWith(entries), additionalProperties: false }, shape);
}

/** A mapping in which GitHub ignores the keys it does not know. */
export function openMapping<Entries extends v.ObjectEntries>(entries: Entries): Shape<Mapping<Entries>> {
  const anyMapping: Shape<unknown> = dictionary(v.any());
  return writtenAs(formWith(entries), v.pipe(anyMapping, v.object(entries) as Shape<Mapping<Entries>>));
}

function formWith(entries: v.ObjectEntries): WrittenForm {
  const required = Object.keys(entries).filter((key) => entries[key]?.type !== "optional");
  const properties = Object.fromEntries(Object.entries(entries).map(([key, shape]) => [key, writtenFormOf(shape)]));
  return required.length > 0 ? { type: "object", properties, required } : { type: MAPPING, properties };
}

function isMappingOrEmpty(input: unknown): boolean {
  return input === null || isObject(input);
}

/** For keys that have a short form and a long one. */
export function mappingOr<Long, Short>(long: Shape<Long>, short: Shape<Short>): Shape<Long | Short> {
  return either<Long | Short>([long, short], (input) => (isObject(input) ? long : short));
}

/** The shape, or an expression whose result is checked when it is known. */
export function orExpression<Output>(shape: Shape<Output>): Shape<Output | string> {
  const expression = { form: { type: "string", pattern: "\\$\\{\\{" } };
  return either<Output | string>([shape, expression], (input) => (hasExpression(input) ? Text : shape));
}

export const Texts: Shape<Record<string, string> | string> = orExpression(dictionary(Text));

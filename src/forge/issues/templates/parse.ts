// Reads one template, form or config.yml. A file that is wrong gives its problems, each with a line and a fix. No I/O.
import * as v from "valibot";
import { KIB } from "../../../common/sizes.ts";
import { describe } from "../../../common/validate.ts";
import { quote, suggest } from "../../../common/words.ts";
import { YamlDocument } from "../../../workflow/document.ts";
import type { Fault, Problem } from "../../../workflow/problem.ts";
import { Config, type Element, Form, FrontMatter, KEYS } from "./schema.ts";

const MOST_PROBLEMS = 10;
const LARGEST_EXPANDED = 256 * KIB;

export const FIELD_TYPES = ["markdown", "input", "textarea", "dropdown", "checkboxes"] as const;

/** For `markdown`, `value` is the text to show. For a dropdown it is the option to start with. */
export type FormField = {
  type: (typeof FIELD_TYPES)[number];
  id: string;
  label: string;
  description: string;
  placeholder: string;
  value: string;
  /** The language of the code block that the answer is put in. */
  render: string | null;
  multiple: boolean;
  required: boolean;
  options: { label: string; required: boolean }[];
};

/** A Markdown template has a `body`, and a form has `fields`. */
export type Template = {
  file: string;
  name: string;
  about: string;
  title: string;
  labels: string[];
  assignees: string[];
  body: string;
  fields: FormField[] | null;
};

/** With a value, the problems are only warnings. */
export type Parsed<Value> = { value?: Value; problems: Problem[] };

const FRONT_MATTER = /^(---[ \t]*\n(?:.*?\n)??)---[ \t]*(?:\n|$)/s;

export function parseMarkdownTemplate(file: string, saved: string): Parsed<Template> {
  const text = saved.replace(/\r\n?/g, "\n");
  // With its opening line, so that a problem's line is that of the file.
  const [whole = "", head = ""] = FRONT_MATTER.exec(text) ?? [];
  const { value, problems } = check(new YamlDocument(head), FrontMatter);
  if (!value) return { problems };
  const body = text.slice(whole.length).replace(/^\n+/, "");
  return { value: { ...value, file, name: value.name || file.replace(/\.md$/i, ""), body, fields: null }, problems };
}

export function parseForm(file: string, text: string): Parsed<Template> {
  const document = new YamlDocument(text);
  const { value, problems } = check(document, Form);
  if (!value) return { problems };
  const { name, description: about, title, labels, assignees, body } = value;
  const fields = body.map(fieldOf);
  const faults = faultsOf(body, fields);
  if (faults.length > 0) return { problems: faults.slice(0, MOST_PROBLEMS).map((fault) => document.locate(fault)) };
  const warnings = ["projects", "type"]
    .filter((key) => key in value)
    .map((key) => {
      const message = `${quote(key)} does nothing here`;
      return document.locate({ rule: "ignored", path: [key], atKey: true, message, fix: "Use a label in its place." });
    });
  return { value: { file, name, about, title, labels, assignees, body: "", fields }, problems: warnings };
}

export function parseConfig(text: string): Parsed<Config> {
  return check(new YamlDocument(text), Config);
}

function check<Schema extends v.GenericSchema>(document: YamlDocument, schema: Schema): Parsed<v.InferOutput<Schema>> {
  if (document.problems.length > 0) return { problems: document.problems.slice(0, MOST_PROBLEMS) };
  if (JSON.stringify(document.value).length > LARGEST_EXPANDED) {
    const message = `the file expands to over ${LARGEST_EXPANDED / KIB} KiB`;
    return { problems: [document.locate({ rule: "limit", path: [], message, fix: "Use fewer aliases." })] };
  }
  const { success, output, issues } = v.safeParse(schema, document.value ?? {}, { message: describe });
  if (success) return { value: output, problems: [] };
  return { problems: issues.slice(0, MOST_PROBLEMS).map((issue) => document.locate(faultOf(issue))) };
}

function faultOf(issue: v.BaseIssue<unknown>): Fault {
  const path = issue.path?.map(({ key }) => key as string | number) ?? [];
  const key = path.findLast((part) => typeof part === "string");
  const subject = key === undefined ? "the file" : quote(key);
  const atKey = issue.type === "strict_object" && issue.expected === "never";
  const isMapping = issue.expected === "Object";
  const message = `${subject} ${isMapping ? "must hold keys and their values" : issue.message}`;
  return { rule: "issue-template", path, atKey, message, fix: fixFor(issue, String(key), atKey) };
}

function fixFor({ type, input, expected }: v.BaseIssue<unknown>, key: string, isUnknownKey: boolean): string {
  if (isUnknownKey && KEYS.includes(key))
    return "It belongs at another level, or to another type. Check its indentation.";
  if (isUnknownKey) {
    const advice = suggest(key, KEYS);
    return advice.startsWith("Did you mean") ? advice : "Remove it.";
  }
  if (input === undefined) return `Add ${quote(`${key}:`)} here.`;
  if (type === "variant" && expected !== "Object") return suggest(String(input), FIELD_TYPES);
  if (type === "union") return 'Put quotes around text that starts with "[" or "{", or has ": " in it.';
  return "Change the value, or check its indentation.";
}

function fieldOf(element: Element, place: number): FormField {
  const { type, id = `field-${place + 1}`, validations } = element;
  const blank = { label: "", description: "", placeholder: "", value: "", render: null, multiple: false, options: [] };
  const field = { ...blank, type, id, required: validations.required };
  if (element.type === "dropdown") {
    const { default: chosen, options, ...attributes } = element.attributes;
    const choices = options.map((label) => ({ label, required: false }));
    return { ...field, ...attributes, options: choices, value: options[chosen ?? -1] ?? "" };
  }
  if (element.type === "checkboxes") return { ...field, ...element.attributes, multiple: true };
  if (element.type === "textarea")
    return { ...field, ...element.attributes, render: element.attributes.render ?? null };
  return { ...field, ...element.attributes };
}

/** What is wrong between values that are each well formed. */
function faultsOf(elements: Element[], fields: FormField[]): Fault[] {
  const faults: Fault[] = [];
  const add = (path: (string | number)[], message: string, fix: string): void => {
    faults.push({ rule: "issue-template", path: ["body", ...path], message, fix });
  };
  if (fields.every(({ type }) => type === "markdown"))
    add([], "the form asks for nothing", "Add a field that is not markdown.");
  for (const place of repeatedIn(fields.map(({ id }) => id))) {
    add([place, "id"], `two fields have the id ${quote(fields[place]?.id ?? "")}`, "Give each its own.");
  }
  for (const [place, { options, value }] of fields.entries()) {
    for (const option of repeatedIn(options.map(({ label }) => label))) {
      add([place, "attributes", "options", option], "this option is there twice", "Remove one of the two.");
    }
    const element = elements[place];
    if (element?.type === "dropdown" && typeof element.attributes.default === "number" && !value) {
      add([place, "attributes", "default"], '"default" is past the last option', `Use 0 to ${options.length - 1}.`);
    }
  }
  return faults;
}

function repeatedIn(texts: string[]): number[] {
  return [...texts.keys()].filter((place) => texts.indexOf(texts[place] ?? "") < place);
}

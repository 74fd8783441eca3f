// The files of .github/ISSUE_TEMPLATE, as GitHub documents them.
import * as v from "valibot";
import { Words } from "../../../common/fields.ts";

const MOST_FIELDS = 100;
const MOST_OPTIONS = 300;

/** YAML reads `1.2` and `true` as something else, where their writer meant text. */
const Text = v.pipe(v.union([v.string(), v.number(), v.boolean()], "must be text"), v.transform(String));
const Note = v.nullish(Text, "");
const Line = v.pipe(
  Text,
  v.transform((text) => text.replace(/\s+/g, " ").trim()),
  v.nonEmpty(),
);
const Flag = v.nullish(v.boolean("must be true or false"), false);

function names(most: number, longest: number): v.GenericSchema<unknown, string[]> {
  const Name = v.pipe(v.string(), v.trim(), v.maxLength(longest));
  return v.pipe(v.nullish(Words, []), v.array(Name), v.filterItems(Boolean), v.maxLength(most));
}

const PRESETS = { title: Note, labels: names(100, 50), assignees: names(10, 100) };

export const FrontMatter = v.object({ name: Note, about: Note, ...PRESETS });

const Id = v.optional(v.pipe(Text, v.regex(/^[\w-]+$/, 'may have only letters, digits, "-" and "_"')));
const Validations = v.nullish(v.strictObject({ required: Flag }), {});
const LABELLED = { label: Line, description: Note };
const TYPED = { ...LABELLED, placeholder: Note, value: Note };

const Element = v.variant("type", [
  v.strictObject({
    type: v.literal("markdown"),
    id: Id,
    attributes: v.strictObject({ value: Text }),
    validations: Validations,
  }),
  v.strictObject({ type: v.literal("input"), id: Id, attributes: v.strictObject(TYPED), validations: Validations }),
  v.strictObject({
    type: v.literal("textarea"),
    id: Id,
    attributes: v.strictObject({ ...TYPED, render: v.nullish(Line) }),
    validations: Validations,
  }),
  v.strictObject({
    type: v.literal("dropdown"),
    id: Id,
    attributes: v.strictObject({
      ...LABELLED,
      multiple: Flag,
      options: v.pipe(v.array(Line), v.nonEmpty(), v.maxLength(MOST_OPTIONS)),
      default: v.nullish(
        v.pipe(v.number("must be the place of an option, counted from 0"), v.integer(), v.minValue(0)),
      ),
    }),
    validations: Validations,
  }),
  v.strictObject({
    type: v.literal("checkboxes"),
    id: Id,
    attributes: v.strictObject({
      ...LABELLED,
      options: v.pipe(
        v.array(v.strictObject({ label: Line, required: Flag })),
        v.nonEmpty(),
        v.maxLength(MOST_OPTIONS),
      ),
    }),
    validations: Validations,
  }),
]);
export type Element = v.InferOutput<typeof Element>;

export const Form = v.strictObject({
  name: Line,
  description: Line,
  ...PRESETS,
  projects: v.optional(v.unknown()),
  type: v.optional(v.unknown()),
  body: v.pipe(v.array(Element), v.maxLength(MOST_FIELDS)),
});

const Address = v.pipe(v.string(), v.regex(/^(https?:\/\/|mailto:)/i, "must start with https://, http:// or mailto:"));

export const Config = v.strictObject({
  blank_issues_enabled: v.nullish(v.boolean("must be true or false"), true),
  contact_links: v.nullish(v.array(v.strictObject({ name: Line, url: Address, about: Note })), []),
});
export type Config = v.InferOutput<typeof Config>;

/** Every key that the files have at any level, for saying which one a misspelling meant. */
export const KEYS: string[] = [
  ...[Form, Config, ...Element.options].flatMap(({ entries }) => Object.keys(entries)),
  ...Element.options.flatMap(({ entries }) => Object.keys(entries.attributes.entries)),
  ...["required", "url", "about"],
];

// Turns the answers to a form into a description, laid out as GitHub does, since workflows parse it. No I/O.
import { type FieldFault, Refusal } from "../../../common/refusal.ts";
import { quote, suggest } from "../../../common/words.ts";
import type { FormField } from "./parse.ts";

/** By the field's id. A list holds the options that are chosen. */
export type Answers = Record<string, string | string[]>;

export function bodyFromAnswers(all: FormField[], answers: Answers): string {
  const fields = all.filter(({ type }) => type !== "markdown");
  const ids = fields.map(({ id }) => id);
  const answerTo = ({ id, value }: FormField): string[] => {
    return [Object.hasOwn(answers, id) ? (answers[id] ?? []) : value].flat().filter((text) => text.trim());
  };
  const unknown = Object.keys(answers).filter((id) => !ids.includes(id));
  const faults: FieldFault[] = [
    ...unknown
      .slice(0, 10)
      .map((id) => ({ field: `answers.${id}`, problem: `is not in the form. ${suggest(id, ids)}` })),
    ...fields.flatMap((field) => {
      const problem = problemWith(field, answerTo(field));
      return problem ? [{ field: `answers.${field.id}`, problem }] : [];
    }),
  ];
  if (faults.length > 0) {
    throw new Refusal("invalid", faults.map(({ field, problem }) => `${field}: ${problem}`).join("; "), faults);
  }
  return fields.map((field) => `### ${field.label}\n\n${written(field, answerTo(field))}`).join("\n\n");
}

function problemWith({ options, required, multiple }: FormField, given: string[]): string | undefined {
  if (required && given.length === 0) return "is required";
  if (!multiple && given.length > 1) return "takes one answer";
  const labels = options.map(({ label }) => label);
  const stray = labels.length > 0 ? given.find((text) => !labels.includes(text)) : undefined;
  if (stray) return `has no option ${quote(stray)}. ${suggest(stray, labels)}`;
  const unticked = options.find((option) => option.required && !given.includes(option.label));
  return unticked && `needs a tick beside ${quote(unticked.label)}`;
}

function written({ type, options, render }: FormField, given: string[]): string {
  if (type === "checkboxes")
    return options.map(({ label }) => `- [${given.includes(label) ? "x" : " "}] ${label}`).join("\n");
  if (given.length === 0) return "_No response_";
  const text = [...new Set(given)].join(", ").trimEnd();
  if (!render) return text.trimStart();
  // Longer than any in the answer, which could otherwise end the block.
  const fence = (text.match(/`{3,}/g) ?? []).reduce(
    (longest, run) => (run.length < longest.length ? longest : `${run}\``),
    "```",
  );
  return `${fence}${render}\n${text}\n${fence}`;
}

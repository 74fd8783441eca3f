// What a file's expressions say about secrets, and about the repository's name.
import type { Json } from "../../../common/json.ts";
import { ExpressionError, hasExpression, splitTemplate } from "../../../workflow/expressions/syntax.ts";
import type { Path } from "../../../workflow/problem.ts";

export function* expressionsIn(value: Json | undefined, path: Path = []): Generator<{ source: string; path: Path }> {
  if (hasExpression(value)) for (const source of sourcesOf(value)) yield { source, path };
  else if (typeof value === "string" && path.at(-1) === "if") yield { source: value, path };
  if (typeof value !== "object" || value === null) return;
  for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    yield* expressionsIn(member, [...path, key]);
  }
}

/** None for a template that is malformed, which the parser reports. */
function sourcesOf(template: string): string[] {
  try {
    return splitTemplate(template).flatMap((segment) => ("expression" in segment ? segment.expression : []));
  } catch (error) {
    if (error instanceof ExpressionError) return [];
    throw error;
  }
}

const LITERAL = "'(?:[^']|'')*'";

// A literal is matched too, so that what is inside one is passed over.
const SECRET = new RegExp(String.raw`(?<![\w.-])secrets(?:\.([\w-]+)|\[\s*'([\w-]+)'\s*\])|${LITERAL}`, "gi");

export function secretsRead(source: string): { name: string; text: string }[] {
  return [...source.matchAll(SECRET)].flatMap(([text, dotted, indexed]) => {
    const name = (dotted ?? indexed)?.toUpperCase();
    return name && !["GITHUB_TOKEN", "REVIEWOS_TOKEN"].includes(name) ? { name, text } : [];
  });
}

const IN_EVENT = String.raw`event\.(?:repository|pull_request\.(?:head|base)\.repo|workflow_run\.(?:head_)?repository)`;
const SUBJECT = String.raw`github\.(?:repository(?:_owner)?(?:_id)?|${IN_EVENT}\.(?:full_name|owner\.login|name))(?![\w.])`;

const COMPARISONS = [
  String.raw`(?<subject>${SUBJECT})\s*[=!]=\s*(?<literal>${LITERAL}|\d+)`,
  String.raw`(?<literal>${LITERAL})\s*[=!]=\s*(?<subject>${SUBJECT})`,
  String.raw`(?<test>startsWith|endsWith|contains)\(\s*(?<subject>${SUBJECT})\s*,\s*(?<literal>${LITERAL})`,
  String.raw`(?<test>contains)\(\s*(?<list>fromJSON\(\s*)?(?<whole>${LITERAL})\s*\)?\s*,\s*(?<subject>${SUBJECT})`,
].map((pattern) => new RegExp(pattern, "gi"));

export type Comparison = { text: string; message: string; fix: string };

/** The places where the repository's name, owner or id is compared with a value that it will not have here. */
export function nameComparisons(source: string, newName: string | undefined): Comparison[] {
  return COMPARISONS.flatMap((pattern) => [...source.matchAll(pattern)]).flatMap(({ groups = {} }) => {
    const { subject = "", whole, literal = whole ?? "" } = groups;
    const value = valueHere(subject, newName);
    if (value && agrees(value.toLowerCase(), literal.replace(/^'|'$/g, "").toLowerCase(), groups)) return [];
    const message = `${subject} is compared with ${literal}${value ? `, and is '${value}' here` : ""}.`;
    const fix = value
      ? `Write '${value}', or remove the test.`
      : "Unless it has that value here too, change or remove the test.";
    return { text: subject, message, fix };
  });
}

function valueHere(subject: string, newName: string | undefined): string | undefined {
  const [owner, name] = newName?.split("/") ?? [];
  if (/_id$/i.test(subject)) return undefined;
  if (/(owner|login)$/i.test(subject)) return owner;
  return /\.name$/i.test(subject) ? name : newName;
}

function agrees(value: string, written: string, { test, list, whole }: Record<string, string | undefined>): boolean {
  if (whole) return written.includes(list ? `"${value}"` : value);
  if (!test) return value === written;
  if (/^starts/i.test(test)) return value.startsWith(written);
  return /^ends/i.test(test) ? value.endsWith(written) : value.includes(written);
}

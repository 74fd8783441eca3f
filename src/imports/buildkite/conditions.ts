// Buildkite's `if` language, into our expressions. The two agree on operators and on their precedence.
import type { Draft } from "./draft.ts";
import { asExpression, FACTS, interpolate, literal, operand, substitute } from "./variables.ts";

export class Untranslatable extends Error {}

const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/.source;
const VALUE = String.raw`build\.env\(\s*(?:${STRING})\s*\)|${STRING}|[\w.]+`;
const PATTERN = /\/(?<pattern>(?:[^/\\\n]|\\.)+)\/[a-z]*/.source;

/** A comment, a test that becomes a function call, an operator, a value, or a character that has no place. */
const TOKEN = new RegExp(
  [
    "(?<comment>//.*)",
    String.raw`(?<subject>${VALUE})\s*(?:(?<match>[=!])~\s*${PATTERN}|includes\s+(?<member>${VALUE}))`,
    String.raw`(?<operator>&&|\|\||[=!]=|[!()])`,
    `(?<value>${VALUE})`,
    String.raw`\S`,
  ].join("|"),
  "g",
);

export function translateCondition(source: string, draft: Draft): string {
  const terms = [...source.matchAll(TOKEN)].map(({ 0: text, groups = {} }) => {
    const { comment, subject, match, pattern = "", member, operator, value } = groups;
    if (comment) return "";
    if (operator) return operator.length === 2 ? ` ${operator} ` : operator;
    if (value) return translateValue(value, draft);
    if (!subject) throw new Untranslatable(`it has a stray ${text}`);
    if (member) return `contains(${translateValue(subject, draft)}, ${translateValue(member, draft)})`;
    return (match === "!" ? "!" : "") + translateMatch(translateValue(subject, draft), pattern);
  });
  return terms.join("");
}

function translateValue(text: string, draft: Draft): string {
  if (/^(true|false|null|\d+)$/.test(text)) return text;
  if (/^["']/.test(text)) return asExpression(interpolate(text.slice(1, -1).replace(/\\([^$])/g, "$1"), draft));
  const variable = /^build\.env\(\s*.(\w+).\s*\)$/.exec(text)?.[1];
  if (variable) return asExpression(substitute(variable, "", draft));
  const fact = FACTS.find(({ name }) => name === text);
  if (!fact) throw new Untranslatable(`nothing here stands for ${text}`);
  return operand(fact.expression);
}

/** Expressions have no regular expressions, but most that people write are a choice among fixed texts. */
function translateMatch(subject: string, pattern: string): string {
  const tests = alternativesOf(pattern.replace(/[$\\]\$/g, "$")).map((alternative) => {
    if (/^\^?\.\+\$?$/.test(alternative)) return `(${subject} != '')`;
    const bare = alternative.replace(/^\^?\.\*|\.\*\$?$/g, "");
    const [, start, fixed, end] = /^(\^?)((?:[^\\^$.*+?()[\]{}|]|\\\W)*)(\$?)$/.exec(bare) ?? [];
    if (fixed === undefined) throw new Untranslatable(`/${pattern}/ is more than a choice among fixed texts`);
    const text = literal(fixed.replace(/\\(.)/g, "$1"));
    if (start && end) return `(${subject} == ${text})`;
    if (start) return `startsWith(${subject}, ${text})`;
    return `${end ? "endsWith" : "contains"}(${subject}, ${text})`;
  });
  return tests.length > 1 ? `(${tests.join(" || ")})` : tests.join("");
}

/** `^(a|b)/` is `^a/` or `^b/`. One group is opened out, and a second is left for the caller to refuse. */
function alternativesOf(pattern: string): string[] {
  const [, before = "", choices = pattern, after = ""] =
    /^([^(|]*)(?<!\\)\((?:\?:)?([^()]*)\)(?![*+?{])([^|]*)$/.exec(pattern) ?? [];
  return choices.split(/(?<!\\)\|/).map((choice) => before + choice + after);
}

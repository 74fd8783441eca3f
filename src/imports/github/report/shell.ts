// Splits a shell script into its simple commands, well enough to see which programs it runs and with what words.

import { VARIES } from "./needs.ts";

/** `variables` are those in force for the command. `text` is the line on which it begins. */
export type Command = { words: string[]; variables: Record<string, string>; text: string };

const DEEPEST_NESTING = 30;
const LONGEST_TEXT = 300;
const LONGEST_WORD = 20_000;

const ASSIGNMENT = /^([A-Za-z_]\w*)\+?=(.*)$/s;
const DECLARING = ["export", "local", "declare", "readonly"];
/** What may stand before the program's name. */
const LEADING = new Set("! { if then elif else while until do time exec sudo env nohup xargs timeout".split(" "));

const EXPRESSION = /\$\{\{.*?\}\}/sy;
const VARIABLE = /\$(?:env:)?(\w+)|\$\{(\w+)\}|\$\{[^}]*\}/y;
const HEREDOC = /<<-?\s*["'\\]?(\w+)["']?/y;
const REDIRECTION = /\d?(?:<<<|>>|[<>])(?!\()(?:&[\d-])?/y;

/** `fill` gives the value of a `${{ }}`. */
export function commandsIn(
  script: string,
  env: Record<string, string>,
  fill: (expression: string) => string,
): Command[] {
  const commands: Command[] = [];
  const variables = { ...env };
  const heredocs: string[] = [];
  let lastHeredoc = "";
  let position = 0;

  function take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = position;
    const found = pattern.exec(script);
    if (found) position = pattern.lastIndex;
    return found;
  }

  /** One character, or one substitution. */
  function readPart(depth: number, quote?: string): string {
    const expression = take(EXPRESSION);
    if (expression) return fill(expression[0]);
    if (quote === "'") return script[position++] ?? "";
    if (take(/\\\r?\n/y)) return "";
    const escaped = take(/\\(.)/y);
    if (escaped) return escaped[1] ?? "";
    if (depth < DEEPEST_NESTING && take(/[$<>]\(/y)) {
      const isText = /^\s*cat\s*<</.test(script.slice(position, position + 20));
      readList(depth + 1);
      return isText ? lastHeredoc : VARIES;
    }
    const variable = take(VARIABLE);
    if (!variable) return script[position++] ?? "";
    const name = variable[1] ?? variable[2] ?? "";
    return Object.hasOwn(variables, name) ? (variables[name] ?? "") : VARIES;
  }

  function readWord(depth: number): string {
    let word = "";
    let quote: string | undefined;
    while (position < script.length) {
      const character = script[position] ?? "";
      if (!quote && /[\s;|&()`<>]/.test(character) && !/^[<>]\(/.test(script.slice(position, position + 2))) break;
      if (character === quote || (!quote && /["']/.test(character))) {
        quote = quote ? undefined : character;
        position++;
      } else word = (word + readPart(depth, quote)).slice(0, LONGEST_WORD);
    }
    return word;
  }

  function skipHeredocs(): void {
    for (const mark of heredocs.splice(0)) {
      const found = take(new RegExp(String.raw`([^]*?)^[ \t]*${mark}\b`, "my"));
      lastHeredoc = found?.[1]?.replace(/\\\$/g, "$") ?? "";
      if (!found) position = script.length;
    }
  }

  function finish(words: string[], start: number): void {
    const own: Record<string, string> = {};
    const first = words.findIndex((word, index) => {
      const [, name, value = ""] = ASSIGNMENT.exec(word) ?? [];
      if (name) own[name] = value;
      const isOption = index > 0 && /^(-|\{\}$|\d)/.test(word);
      return !name && !isOption && !LEADING.has(word) && !DECLARING.includes(word);
    });
    const line = script.lastIndexOf("\n", start) + 1;
    const [text = ""] = script
      .slice(line, line + LONGEST_TEXT)
      .trim()
      .split("\n", 1);
    if (first >= 0) commands.push({ words: words.slice(first), variables: { ...variables, ...own }, text });
    else Object.assign(variables, own);
  }

  /** Up to the bracket that closes a substitution, or the end. */
  function readList(depth: number): void {
    let words: string[] = [];
    let start = position;
    let brackets = 0;
    while (position < script.length && brackets >= 0) {
      if (take(/(?:[^\S\n]|\\\r?\n)+|#.*/y)) continue;
      const heredoc = take(HEREDOC);
      const redirection = !heredoc && take(REDIRECTION);
      const separator = !heredoc && !redirection && take(/[\n;|&()`]/y)?.[0];
      if (heredoc) heredocs.push(heredoc[1] ?? "");
      else if (redirection) {
        if (!redirection[0].includes("&") && take(/[ \t]*/y)) readWord(depth);
      } else if (separator) {
        // A word before a bracket that was never opened is a pattern of a `case`.
        if (separator !== ")" || depth > 0 || brackets > 0) finish(words, start);
        words = [];
        if (separator === "\n") skipHeredocs();
        if (separator === "(") brackets++;
        if (separator === ")" && (depth > 0 || brackets > 0)) brackets--;
      } else {
        if (words.length === 0) start = position;
        words.push(readWord(depth));
      }
    }
    finish(words, start);
  }

  readList(0);
  return commands;
}

/** The values of an option, however it is written: `-X POST`, `-XPOST` or `--request=POST`. */
export function optionValues(words: string[], ...names: string[]): string[] {
  return words.flatMap((word, index) => {
    if (names.includes(word)) return words[index + 1] ?? [];
    const prefix = names.map((name) => (name.length > 2 ? `${name}=` : name)).find((each) => word.startsWith(each));
    return prefix ? word.slice(prefix.length) : [];
  });
}

/** The words that are neither options nor the values of those named. */
export function operands(words: string[], withValues: string[]): string[] {
  return words.filter((word, index) => !word.startsWith("-") && !withValues.includes(words[index - 1] ?? ""));
}

import { type Expr, Lexer, Parser, wellKnownFunctions } from "@actions/expressions";
import { type Token, TokenType } from "@actions/expressions/lexer";
import { quote, suggest } from "../../common/words.ts";

export const STATUS_FUNCTIONS = ["always", "success", "failure", "cancelled"];
const PLAIN_FUNCTIONS = Object.values(wellKnownFunctions).map(({ name }) => name);
const LOCAL_FUNCTIONS = [
  ...STATUS_FUNCTIONS.map((name) => ({ name, minArgs: 0, maxArgs: 0 })),
  { name: "hashFiles", minArgs: 1, maxArgs: 255 },
];

export class ExpressionError extends Error {
  constructor(
    message: string,
    readonly fix = "Correct the expression.",
    /** The part of the expression at fault. */
    readonly text?: string,
  ) {
    super(message);
  }
}

/** The contexts and the functions beyond the plain ones that exist at one place in a workflow. */
export type Vocabulary = { contexts: readonly string[]; functions: readonly string[] };

export type ParsedExpression = { tree: Expr | undefined; usesStatus: boolean };

export function parseExpression(source: string, vocabulary: Vocabulary): ParsedExpression {
  try {
    const tokens = new Lexer(source).lex().tokens.map(unescaped);
    const names = tokens.flatMap((token, index) => {
      if (token.type !== TokenType.IDENTIFIER || tokens[index - 1]?.type === TokenType.DOT) return [];
      return [{ name: token.lexeme, isCall: tokens[index + 1]?.type === TokenType.LEFT_PAREN }];
    });
    for (const { name, isCall } of names) checkName(name, isCall, vocabulary);
    const tree = new Parser(tokens, [...vocabulary.contexts], LOCAL_FUNCTIONS).parse();
    const usesStatus = names.some(({ name, isCall }) => isCall && STATUS_FUNCTIONS.includes(name.toLowerCase()));
    return { tree, usesStatus };
  } catch (error) {
    if (error instanceof ExpressionError || !(error instanceof Error)) throw error;
    const fix = source.includes('"') ? "Text in an expression takes single quotes." : undefined;
    throw new ExpressionError(error.message, fix);
  }
}

/** The library's lexer unescapes only the first doubled quote of a string. */
function unescaped(token: Token): Token {
  if (token.type !== TokenType.STRING) return token;
  return { ...token, value: token.lexeme.slice(1, -1).replaceAll("''", "'") };
}

function checkName(name: string, isCall: boolean, { contexts, functions }: Vocabulary): void {
  const known = isCall ? [...PLAIN_FUNCTIONS, ...functions] : contexts;
  if (known.some((candidate) => candidate.toLowerCase() === name.toLowerCase())) return;
  const message = `no ${isCall ? "function" : "context"} named ${quote(name)} is available here`;
  throw new ExpressionError(message, suggest(name, known), name);
}

export type Segment = { text: string } | { expression: string };

export function hasExpression(value: unknown): value is string {
  return typeof value === "string" && value.includes("${{");
}

/** Splits text at its `${{ }}` markers. A `}}` inside a quoted string does not close one. */
export function splitTemplate(template: string): Segment[] {
  const segments: Segment[] = [];
  let position = 0;
  for (let open = template.indexOf("${{"); open >= 0; open = template.indexOf("${{", position)) {
    if (open > position) segments.push({ text: template.slice(position, open) });
    const close = findClose(template, open + 3);
    const expression = template.slice(open + 3, close).trim();
    if (!expression) {
      throw new ExpressionError("the expression is empty", "Fill it in or remove it.", template.slice(open, close + 2));
    }
    segments.push({ expression });
    position = close + 2;
  }
  if (position < template.length) segments.push({ text: template.slice(position) });
  return segments;
}

function findClose(template: string, start: number): number {
  let inString = false;
  for (let index = start; index < template.length; index++) {
    if (template[index] === "'") inString = !inString;
    else if (!inString && template.startsWith("}}", index)) return index;
  }
  const opening = template.slice(start - 3).split("\n", 1)[0];
  throw new ExpressionError("the expression is not closed", "End it with }}, and check its quotes.", opening);
}

/** An `if` as one expression. As on GitHub, text around `${{ }}` makes the whole a string, which is always true. */
export function conditionSource(condition: string): string {
  if (!hasExpression(condition)) return condition;
  const segments = splitTemplate(condition);
  const expressions = segments.flatMap((segment) => ("expression" in segment ? [segment.expression] : []));
  if (segments.length === 1) return expressions.join("");
  let placeholder = 0;
  const pattern = segments.map((part) => ("text" in part ? part.text.replace(/['{}]/g, "$&$&") : `{${placeholder++}}`));
  return `format('${pattern.join("")}', ${expressions.join(", ")})`;
}

// What expressions read, found without evaluating them.
import { Lexer } from "@actions/expressions";
import { type Token, TokenType } from "@actions/expressions/lexer";
import { isObject, type Json, lookUp } from "../../common/json.ts";
import { conditionSource, hasExpression, splitTemplate } from "./syntax.ts";

/** Such as `["github", "event", "number"]`. It ends where a name is computed, and so stands for all that could be meant. */
export type ContextPath = string[];

const CONDITION_KEYS = ["if", "pre-if", "post-if"];

/** Of every expression in the value, its keys included. Throws if one is malformed. */
export function pathsReadIn(value: Json | undefined, key = ""): ContextPath[] {
  if (Array.isArray(value)) return value.flatMap((item) => pathsReadIn(item));
  if (isObject(value)) {
    return Object.entries(value).flatMap(([name, member]) => [...pathsReadIn(name), ...pathsReadIn(member, name)]);
  }
  if (hasExpression(value)) {
    return splitTemplate(value).flatMap((part) => ("expression" in part ? pathsOf(part.expression) : []));
  }
  return typeof value === "string" && CONDITION_KEYS.includes(key) ? pathsOf(conditionSource(value)) : [];
}

function pathsOf(source: string): ContextPath[] {
  const { tokens } = new Lexer(source).lex();
  return tokens.flatMap((token, index) => {
    const isContext = token.type === TokenType.IDENTIFIER && tokens[index - 1]?.type !== TokenType.DOT;
    if (!isContext || tokens[index + 1]?.type === TokenType.LEFT_PAREN) return [];
    return [[token.lexeme.toLowerCase(), ...namesFrom(tokens, index + 1)]];
  });
}

function namesFrom(tokens: Token[], index: number): string[] {
  const [first, second, third] = tokens.slice(index, index + 3);
  if (first?.type === TokenType.DOT && second?.type === TokenType.IDENTIFIER) {
    return [second.lexeme, ...namesFrom(tokens, index + 2)];
  }
  const isIndexed = first?.type === TokenType.LEFT_BRACKET && third?.type === TokenType.RIGHT_BRACKET;
  if (!isIndexed || second?.type !== TokenType.STRING) return [];
  return [second.lexeme.slice(1, -1).replaceAll("''", "'"), ...namesFrom(tokens, index + 3)];
}

/** A path that goes on into a list or a text gives the whole of that. */
export function valueAt(value: Json | undefined, [name, ...rest]: ContextPath): Json {
  return name !== undefined && isObject(value) ? valueAt(lookUp(value, name), rest) : (value ?? null);
}

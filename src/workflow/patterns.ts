// GitHub's filter patterns. They are not shell globs: `?` and `+` repeat the character before them.
// Matching tracks a set of positions instead of backtracking, so no pattern can make it slow.

import { spendEffort } from "./effort.ts";

const LONGEST_PATTERN = 1024;
const EFFORT_OF_A_PASS = 12;

type Token = { accepts: (character: string) => boolean; optional: boolean; repeats: boolean } | "folders";

const PIECE = /\*\*\/|\*+|\\.|\[[^\]]*\]|./gs;

class PatternError extends Error {}

function tokenize(pattern: string): Token[] {
  if (pattern.length > LONGEST_PATTERN) throw new PatternError(`it is longer than ${LONGEST_PATTERN} characters`);
  const tokens: Token[] = [];
  for (const [piece] of pattern.matchAll(PIECE)) {
    const previous = tokens.at(-1);
    if (piece === "**/") tokens.push("folders");
    else if (piece.startsWith("*")) {
      tokens.push({ accepts: (character) => piece !== "*" || character !== "/", optional: true, repeats: true });
    } else if ((piece === "?" || piece === "+") && typeof previous === "object") {
      previous[piece === "?" ? "optional" : "repeats"] = true;
    } else tokens.push({ accepts: characterTest(piece), optional: false, repeats: false });
  }
  return tokens;
}

function characterTest(piece: string): (character: string) => boolean {
  if (piece === "[") throw new PatternError("a [ is never closed");
  if (!piece.startsWith("[")) return (character) => character === piece.at(-1);
  const ranges = [...piece.slice(1, -1).matchAll(/(.)(?:-(.))?/gs)];
  if (ranges.length === 0) throw new PatternError("[] is empty");
  return (character) => ranges.some(([, from = "", to = from]) => character >= from && character <= to);
}

function matchesTokens(tokens: Token[], text: string): boolean {
  let reached = new Uint8Array(text.length + 1);
  reached[0] = 1;
  for (const token of tokens) {
    spendEffort(EFFORT_OF_A_PASS + text.length);
    const next = token === "folders" || token.optional ? reached.slice() : new Uint8Array(text.length + 1);
    for (let index = reached.indexOf(1); index < text.length; index++) {
      const character = text.charAt(index);
      const continues = token !== "folders" && (reached[index] || (token.repeats && next[index]));
      if (token === "folders" ? character === "/" : continues && token.accepts(character)) next[index + 1] = 1;
    }
    if (!next.includes(1)) return false;
    reached = next;
  }
  return reached[text.length] === 1;
}

export function whyNotPattern(pattern: string): string | undefined {
  try {
    tokenize(pattern);
    return undefined;
  } catch (error) {
    if (error instanceof PatternError) return error.message;
    throw error;
  }
}

/** A test for a list of patterns, in which the last one that matches decides and a leading `!` excludes. */
export function matcher(patterns: readonly string[]): (text: string) => boolean {
  const rules = patterns.map((pattern) => {
    const excludes = pattern.startsWith("!");
    const body = excludes ? pattern.slice(1) : pattern;
    return { excludes, tokens: tokenize(body), start: plainStart(body), end: plainEnd(body) };
  });
  return (text) => {
    spendEffort(rules.length);
    const deciding = rules.findLast(({ tokens, start, end }) => {
      return text.startsWith(start) && text.endsWith(end) && matchesTokens(tokens, text);
    });
    return deciding?.excludes === false;
  };
}

// Most patterns begin or end with plain text, which rules out most names at almost no cost.
function plainStart(pattern: string): string {
  return /^[^*?+[\\]*(?![?+])/.exec(pattern)?.[0] ?? "";
}

function plainEnd(pattern: string): string {
  // The slash of a `**/` may match nothing.
  return (pattern.split(/[*?+\]\\]/).at(-1) ?? "").replace(/^\//, "");
}

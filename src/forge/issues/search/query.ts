// Reads a search as GitHub writes it: words, "phrases" and name:value, any of which a "-" or NOT turns round. No I/O.
import { refuse } from "../../../common/refusal.ts";
import { count, quote } from "../../../common/words.ts";
import { wordsOf } from "./words.ts";

const LONGEST_QUERY = 1000;
const MOST_WORDS = 20;
const MOST_VALUES = 20;

/** One of the phrases has to be there. A phrase is words that follow each other, and is often only one. */
export type Term = { phrases: string[][]; isNegated: boolean };

/** One of the values has to hold. `text` is the qualifier as it was typed. */
export type Qualifier = { name: string; values: string[]; isNegated: boolean; text: string };

export type Query = { terms: Term[]; qualifiers: Qualifier[] };

// A quote that is never closed runs to the end.
const PIECE = /(?:"[^"]*"?|[^\s"])+/g;
// "Error:", "https://host" and "std::vector" are words.
const QUALIFIER = /^([a-z][a-z-]*):(?![:/])(.+)$/is;
const VALUE = /(?:"[^"]*"?|[^,"])+/g;

export function parseQuery(text: string): Query {
  if (text.length > LONGEST_QUERY) refuse("invalid", `A search can have up to ${count(LONGEST_QUERY, "character")}.`);
  const query: Query = { terms: [], qualifiers: [] };
  let previous: Term | Qualifier | undefined;
  let operators: string[] = [];
  const pieces = piecesOf(text);
  for (const [place, piece] of pieces.entries()) {
    if (["AND", "OR", "NOT"].includes(piece) && place < pieces.length - 1) {
      operators.push(piece);
      continue;
    }
    const part = partOf(piece, operators.includes("NOT"));
    if (!part) continue;
    if (previous && operators.includes("OR")) addAlternative(previous, part);
    else {
      if ("name" in part) query.qualifiers.push(part);
      else query.terms.push(part);
      previous = part;
    }
    operators = [];
  }
  if (pieces.length > 0 && !previous) refuse("invalid", "Only letters, digits and emoji can be searched for.");
  requireWithinLimits(query);
  return query;
}

/** The search without these qualifiers, and otherwise as it was typed. */
export function withoutQualifiers(text: string, unwanted: Qualifier[]): string {
  const isWanted = (piece: string): boolean => !unwanted.some((qualifier) => qualifier.text === piece);
  return piecesOf(text).filter(isWanted).join(" ");
}

function piecesOf(text: string): string[] {
  // Phones type curly quotes.
  return text.replace(/[“”„]/g, '"').match(PIECE) ?? [];
}

/** Undefined for punctuation. */
function partOf(piece: string, followsNot: boolean): Term | Qualifier | undefined {
  // "--force" is a flag that somebody is looking for.
  const hasMinus = /^-[^-]/.test(piece);
  const isNegated = hasMinus !== followsNot;
  const bare = hasMinus ? piece.slice(1) : piece;
  if (/^\(+-?[a-z-]+:[^:/]/i.test(bare)) {
    refuse("invalid", "Qualifiers cannot be put in brackets. For either of two values, write label:bug,docs.");
  }
  const [, name, list = ""] = QUALIFIER.exec(bare) ?? [];
  if (name) {
    const values = (list.match(VALUE) ?? []).map((value) => value.replaceAll('"', "")).filter(Boolean);
    if (values.length === 0) refuse("invalid", `${quote(`${name}:`)} needs a value.`);
    return { name: name.toLowerCase(), values, isNegated, text: piece };
  }
  const words = wordsOf(bare);
  return words.length > 0 ? { phrases: [words], isNegated } : undefined;
}

function addAlternative(left: Term | Qualifier, right: Term | Qualifier): void {
  if (!left.isNegated && !right.isNegated) {
    if ("phrases" in left && "phrases" in right) return void left.phrases.push(...right.phrases);
    if ("name" in left && "name" in right && left.name === right.name) return void left.values.push(...right.values);
  }
  refuse("invalid", "OR goes between two words or phrases, or two qualifiers of one name, and neither can be negated.");
}

function requireWithinLimits({ terms, qualifiers }: Query): void {
  if (terms.flatMap(({ phrases }) => phrases.flat()).length > MOST_WORDS) {
    refuse(
      "invalid",
      `A search can have up to ${MOST_WORDS} words. In a script without spaces, each character is one.`,
    );
  }
  if (qualifiers.flatMap(({ values }) => values).length > MOST_VALUES) {
    refuse("invalid", `The qualifiers of a search can have up to ${MOST_VALUES} values together.`);
  }
}

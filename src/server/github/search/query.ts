// What the searches for repositories, users, labels, commits and code have in common. Issues have a fuller grammar.
import type { JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { allOf, count, quote } from "../../../common/words.ts";
import type { PageInfo } from "../../../store/query.ts";
import type { HttpContext } from "../../http/context.ts";
import { linkHeader } from "../pagination.ts";

// GitHub's limit.
const LONGEST_QUERY = 256;
const MOST_PIECES = 20;

const PIECE = /(?:"[^"]*"?|[^\s"])+/g;
const QUALIFIER = /^([a-z][a-z-]*):(?![:/])(.+)$/is;

export type Search<Name extends string> = { words: string[]; qualifiers: Record<Name, string[]> };

/** Its words, phrases and qualifiers, each as it was typed. */
export function piecesOf({ query: { q = "" } }: Pick<HttpContext, "query">): string[] {
  const pieces = q.match(PIECE) ?? [];
  if (pieces.length === 0) refuse("invalid", "q: is required");
  if (q.length > LONGEST_QUERY || pieces.length > MOST_PIECES) {
    refuse(
      "invalid",
      `q: can have up to ${count(LONGEST_QUERY, "character")}, and ${MOST_PIECES} words and qualifiers.`,
    );
  }
  return pieces;
}

/** What cannot be answered is refused: to pass over it would be to find too much. */
export function readSearch<const Name extends string>(pieces: string[], known: Name[]): Search<Name> {
  const qualifiers = Object.fromEntries(known.map((name) => [name, [] as string[]])) as Record<Name, string[]>;
  const words: string[] = [];
  for (const piece of pieces) {
    if (piece === "AND") continue;
    if (/^(OR$|NOT$|-[^-])/.test(piece))
      refuse("invalid", `q: ${quote(piece)} is not supported here. To find it, put it in quotes.`);
    const [, written, value = piece] = QUALIFIER.exec(piece) ?? [];
    const name = known.find((each) => each === written?.toLowerCase());
    if (written && !name) {
      const choices = known.length > 0 ? `It has ${allOf(known)}.` : "It takes only words.";
      refuse("invalid", `q: this search has no qualifier ${quote(written)}. ${choices}`);
    }
    (name ? qualifiers[name] : words).push(value.replaceAll('"', ""));
  }
  return { words: words.filter(Boolean), qualifiers };
}

export function onlyValue(name: string, values: string[]): string | undefined {
  return values.length > 1 ? refuse("invalid", `q: ${name}: can be given only once here.`) : values[0];
}

/** Nothing is ranked, so every score is 1. */
export function searchResponse(
  context: HttpContext,
  found: Partial<PageInfo>,
  items: JsonObject[],
  isIncomplete = false,
): Response {
  const body = {
    total_count: found.total ?? items.length,
    incomplete_results: isIncomplete || found.total === undefined,
    items: items.map((item) => ({ ...item, score: 1 })),
  };
  return Response.json(body, { headers: linkHeader(context, found) });
}

// What is typed into code search: words, "phrases", /regular expressions/ and path: filters.
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { SearchTerm } from "../../git/grep.ts";

export type CodeQuery = { terms: SearchTerm[]; includesPath: (path: string) => boolean };
type PathFilter = { isExcluded: boolean; matches: (lowerCasePath: string) => boolean };

export const LONGEST_CODE_QUERY = 256;
const MOST_PARTS = 10;

// Each form has to end at a space, so that /usr/bin and "a":1 are plain words.
const PART =
  /(?<qualifier>(?:-|NOT +)?path:|content:)?(?:"(?<phrase>(?:\\.|[^"\\])*)"|\/(?<regex>(?:\\.|[^/\\])+)\/|(?<word>\S+))(?!\S)/g;

// GitHub gives these a meaning, so searching for them as text would mislead.
const UNSUPPORTED = /^(?:(?:OR|NOT)$|-?(?:language|repo|org|user|symbol|is):\w)/;

export function parseCodeQuery(text: string): CodeQuery {
  const parts = [...text.matchAll(PART)];
  if (parts.length > MOST_PARTS)
    refuse("invalid", `A search may have up to ${MOST_PARTS} words and filters. Put a phrase in quotes.`);

  const terms: SearchTerm[] = [];
  const filters: PathFilter[] = [];
  for (const { groups: { qualifier = "", phrase, regex, word } = {}, 0: whole } of parts) {
    const literal = phrase?.replace(/\\(["\\])/g, "$1") ?? word ?? `/${regex}/`;
    if (qualifier.endsWith("path:"))
      filters.push({ isExcluded: qualifier !== "path:", matches: pathMatcher(literal, regex) });
    else if (UNSUPPORTED.test(whole)) refuseUnsupported(whole);
    else if (regex) terms.push(regexTerm(regex));
    else if (literal && whole !== "AND") terms.push({ text: literal, isRegex: false });
  }
  if (terms.length === 0)
    refuse("invalid", "Give a word to search for. To look for a file by its name, use the file finder.");
  return { terms, includesPath: (path) => passes(filters, path.toLowerCase()) };
}

function refuseUnsupported(word: string): never {
  const instead = "Use /one|other/ for either of two words, and path:*.go for a kind of file.";
  return refuse("invalid", `Code search has no ${quote(word)}. ${instead} To find it as text, put it in quotes.`);
}

function regexTerm(text: string): SearchTerm {
  // Such a start sets the engine's options, and one of them lifts its bound on memory.
  if (text.startsWith("(*")) refuse("invalid", "A regular expression may not start with (*. Leave that option out.");
  return { text, isRegex: true };
}

/** A path passes with any one of the filters that include, and none of those that exclude. */
function passes(filters: PathFilter[], path: string): boolean {
  if (filters.some(({ isExcluded, matches }) => isExcluded && matches(path))) return false;
  const including = filters.filter(({ isExcluded }) => !isExcluded);
  return including.length === 0 || including.some(({ matches }) => matches(path));
}

function pathMatcher(typed: string, betweenSlashes = ""): PathFilter["matches"] {
  if (/[\\^$|]/.test(betweenSlashes))
    refuse("invalid", "path: takes no regular expression. Use part of a path, or a glob such as src/**/*.ts.");
  const isAnchored = typed.startsWith("/");
  const pattern = typed.toLowerCase().slice(isAnchored ? 1 : 0);
  if (!/[*?]/.test(pattern)) return (path) => (isAnchored ? path.startsWith(pattern) : path.includes(pattern));
  // Brackets are common in paths, and braces can make a match take very long.
  const glob = new Bun.Glob((isAnchored ? "" : "**/") + pattern.replace(/[\\[\]{}!]/g, "\\$&"));
  return (path) => glob.match(path);
}

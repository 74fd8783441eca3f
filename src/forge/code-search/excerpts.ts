// The lines that a search shows of each file, and which parts of them to mark.
import type { ListedFile } from "../../git/file-list.ts";
import { type Grep, type GrepLine, linesMatching, textsMatched } from "../../git/grep.ts";

/** From `start` up to `end`, in UTF-16 code units. */
export type Mark = { start: number; end: number };
export type LineMatch = { number: number; text: string; marks: Mark[] };
export type FileMatch = { path: string; lines: LineMatch[]; more: boolean };

const MOST_LINES = 10;
const LONGEST_EXCERPT = 400;
const BEFORE_MATCH = 80;

export async function excerptsOf(grep: Grep, files: ListedFile[]): Promise<FileMatch[]> {
  if (files.length === 0) return [];
  const blobs = files.map(({ sha }) => sha);
  const literals = grep.terms.filter(({ isRegex }) => !isRegex).map(({ text }) => text);
  const matched = literals.length < grep.terms.length ? await textsMatched(grep, blobs, MOST_LINES) : undefined;

  const byBlob = new Map(blobs.map((sha): [string, LineMatch[]] => [sha, []]));
  for await (const line of linesMatching(grep, blobs, MOST_LINES + 1)) {
    const { sha, number } = line;
    const text = excerptOf(line);
    const marks = marksOf(text, literals, matched?.get(`${sha}:${number}`) ?? []);
    byBlob.get(sha)?.push({ number, text, marks });
  }
  return files.map(({ path, sha }) => {
    const lines = byBlob.get(sha) ?? [];
    return { path, lines: lines.slice(0, MOST_LINES), more: lines.length > MOST_LINES };
  });
}

function excerptOf({ bytes, offset }: GrepLine): string {
  if (bytes.length <= LONGEST_EXCERPT) return bytes.toString().replace(/\r$/, "");
  const start = Math.max(offset - BEFORE_MATCH, 0);
  const end = start + LONGEST_EXCERPT;
  // A cut can fall inside a character.
  const text = bytes.toString("utf8", start, end).replace(/^\uFFFD+|[\uFFFD\r]+$/g, "");
  return `${start > 0 ? "…" : ""}${text}${end < bytes.length ? "…" : ""}`;
}

function marksOf(text: string, inAnyCase: string[], exact: Iterable<string>): Mark[] {
  // "İ" grows in lower case, which would move every mark after it.
  const lowered = (each: string): string => each.replaceAll("İ", "i").toLowerCase();
  const places = [
    ...inAnyCase.flatMap((word) => placesOf(lowered(word), lowered(text))),
    ...[...exact].flatMap((word) => placesOf(word, text)),
  ];
  const marks: Mark[] = [];
  for (const place of places.sort((one, other) => one.start - other.start)) {
    const last = marks.at(-1);
    if (last && place.start <= last.end) last.end = Math.max(last.end, place.end);
    else marks.push(place);
  }
  return marks;
}

function placesOf(word: string, text: string): Mark[] {
  const places: Mark[] = [];
  for (let start = text.indexOf(word); start >= 0; start = text.indexOf(word, start + word.length)) {
    places.push({ start, end: start + word.length });
  }
  return places;
}

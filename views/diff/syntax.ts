// Syntax colours, as classes that the stylesheet knows.
import { LruCache } from "../../src/common/lru-cache.ts";

type Highlighter = {
  getLanguage: (name: string) => object | undefined;
  highlight: (code: string, options: { language: string; ignoreIllegals: boolean }) => { value: string };
};

// Grammars are regular expressions that run on the server's one thread, so long lines and large texts stay plain.
const LONGEST_LINE = 1000;
const MOST_CHARACTERS = 200_000;
const MOST_MILLISECONDS = 1000;
const PIECE_CHARACTERS = 4000;

const LANGUAGE_ALIASES: Record<string, string> = { dockerfile: "bash", gemfile: "ruby", vue: "xml", svelte: "xml" };

/** Loaded when the first page needs it, which keeps its grammars out of the server's start-up. */
function highlighter(): Highlighter {
  return require("highlight.js/lib/common");
}

export type Painter = (path: string, lines: string[]) => string[];

/** A `Painter` that yields after each piece of its work. */
export type SteppedPainter = (path: string, lines: string[]) => Generator<void, string[]>;

/** Returns a function from lines of a file to their HTML. One painter serves one page, whose work it bounds. */
export function createPainter(): Painter {
  const paint = createSteppedPainter();
  return (path, lines) => {
    const steps = paint(path, lines);
    for (;;) {
      const { done, value } = steps.next();
      if (done) return value;
    }
  };
}

export function createSteppedPainter(): SteppedPainter {
  let allowance = MOST_CHARACTERS;
  let milliseconds = MOST_MILLISECONDS;
  return function* (path, lines) {
    const language = languageOf(path);
    yield;
    const size = lines.reduce((sum, line) => sum + line.length + 1, 0);
    if (!language || size > allowance || lines.some((line) => line.length > LONGEST_LINE)) return plain(lines);
    allowance -= size;

    // Some grammars take time by the square of their input, so they are given it in pieces.
    const painted: string[] = [];
    for (let end = 0; end < lines.length && milliseconds > 0; ) {
      const startedAt = performance.now();
      end = endOfPiece(lines, end);
      const code = `${lines.slice(painted.length, end).join("\n")}\n`;
      const piece = paintPiece(language, code);
      // An empty line of HTML is outside any comment or string. What follows the last one is done again with more.
      painted.push(...piece.slice(0, end === lines.length ? -1 : Math.max(piece.lastIndexOf(""), 0)));
      milliseconds -= performance.now() - startedAt;
      yield;
    }
    return [...painted, ...plain(lines.slice(painted.length))];
  };
}

/** A review draws the same lines again after each comment, and for each reviewer. They are weighed in characters. */
const pieces = new LruCache<string, string[]>(4_000_000, (lines) =>
  lines.reduce((sum, line) => sum + line.length, 100),
);

function paintPiece(language: string, code: string): string[] {
  return pieces.get(`${language} ${code}`, () => {
    return splitLines(highlighter().highlight(code, { language, ignoreIllegals: true }).value);
  });
}

function plain(lines: string[]): string[] {
  return lines.map((line) => Bun.escapeHTML(line));
}

function endOfPiece(lines: string[], start: number): number {
  let end = start;
  let size = 0;
  while (end < lines.length && size < PIECE_CHARACTERS) size += (lines[end++]?.length ?? 0) + 1;
  return end;
}

function languageOf(path: string): string | undefined {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const language = Object.hasOwn(LANGUAGE_ALIASES, ending) ? LANGUAGE_ALIASES[ending] : ending;
  return language && highlighter().getLanguage(language) ? language : undefined;
}

/** A comment or a string can span lines, so each line closes the spans that are open and the next reopens them. */
function splitLines(html: string): string[] {
  const open: string[] = [];
  return html.split("\n").map((line) => {
    const reopened = open.join("");
    for (const [tag] of line.matchAll(/<[^>]+>/g)) {
      if (tag === "</span>") open.pop();
      else open.push(tag);
    }
    return reopened + line + "</span>".repeat(open.length);
  });
}

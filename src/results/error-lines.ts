// Chooses the lines of a failed step that are worth reading first, by what errors look like. No I/O.
import type { LogKind } from "../protocol/messages.ts";

type Line = { line: number; kind: LogKind; text: string };

/** What an error looks like, and how many lines on each side may belong to it: with `isIndented`, only indented ones follow. */
type Sign = { pattern: RegExp; before: number; after: number; isIndented?: true };

export const MOST_EXCERPT_LINES = 30;
const LAST_LINES = { alone: 10, afterAnError: 3 };
const MOST_FRAMES = 2;
const MOST_ANNOTATIONS = 5;
// Only the start of a line is matched, which bounds the time that any pattern can take.
const MATCHED_CHARACTERS = 240;

/** A test runner's or a compiler's own report. The first of these tends to be the cause of the others. */
const REPORTS: Sign[] = [
  // file.c:2:10: error, file.ts(3,14): error, File.java:[3,9], and rustc's error[E0308]
  {
    pattern: /[:(]\d{1,7}([:,]\d{1,5})?\)?(:| -) (fatal )?error\b|^\[ERROR\] \S+:\[\d+,\d+\]|^error\[\w+\]/,
    before: 0,
    after: 8,
  },
  { pattern: /^\s+\d+:\d+\s+error\s|^\S+\.go:\d+:\d+: |undefined reference to /, before: 1, after: 0 },
  { pattern: /^\s*not ok \d+(?!.*# (TODO|SKIP))/i, before: 0, after: 14 },
  { pattern: /^\s*([✖●] (?!Console$|failing tests:)|FAIL .* > )/, before: 0, after: 12 },
  { pattern: /^\s*--- FAIL: /, before: 4, after: 4 },
  { pattern: /^E {3}/, before: 2, after: 8 },
  { pattern: /^thread '.*panicked at |^panic: |<<< (FAILURE|ERROR)!|^\s*Failure\/Error: /, before: 0, after: 6 },
  { pattern: /^\s*(AssertionError\b|error: expect\()/, before: 2, after: 8 },
  { pattern: /^_{3,} \S.* _{3,}$|^\(fail\) |^test \S+ \.\.\. FAILED|^(FAILED|ERROR) \S+::/, before: 0, after: 0 },
];

/** Programs print these and carry on, so the last of them is the likeliest to have ended the step. */
const MESSAGES: Sign[] = [
  {
    pattern: /^\s*(Uncaught |Caused by: |Exception in thread .* )?[\w.$]*(Error|Exception)( \[\w+\])?(: |$)/,
    before: 4,
    after: 5,
    isIndented: true,
  },
  {
    pattern: /^([\w./-]+: )?(fatal error|error|fatal|ERROR|FATAL|E)(: | TS\d+)|^\[(ERROR|FATAL)\] \S/,
    before: 1,
    after: 6,
  },
  { pattern: /^npm (ERR!|error) \S|^g?make(\[\d+\])?: \*\*\* /, before: 2, after: 0 },
  {
    pattern: /: (command not found|No such file or directory|Permission denied)$|Segmentation fault/,
    before: 1,
    after: 1,
  },
];

/** For output in which nothing better is found. */
const HINTS: Sign[] = [{ pattern: /\b(ERROR|FATAL|FAIL|FAILED|FAILURE)\b|^\s*[✗✘×✕❌] /u, before: 1, after: 2 }];

/** Where an error's lines end: at a test that passed, a warning, a heading or the next piece of work. */
const SOMETHING_ELSE =
  /^\s*([✔✓▶ℹ]|ok \d|# Subtest|\.\.\.$|\(pass\)|--- PASS|=== |(-{4,}|={4,}) |stack backtrace:|\[INFO\])|\bwarning(\[\w+\])?: |\bPASSED\b|\.\.\. ok$/;
const FRAME = /^\s+at \S/;
/** Lines inside a report that tell a reader nothing. */
const FILLER = /^\s*(---|\||duration_ms: .*|failureType: .*|type: '\w+')$|\bnode:(internal|async_hooks)\b/;

/** At most `MOST_EXCERPT_LINES` of the lines, in order. With no sign of an error among them, the last few. */
export function chooseErrorLines<Given extends Line>(lines: Given[]): Given[] {
  if (lines.length <= LAST_LINES.alone) return lines;
  const texts = lines.map(({ text }) => visibleStart(text));
  const reports = findSigns(texts, REPORTS);
  const firstReport = reports[0]?.index ?? 0;
  // What was printed before the first failure did not stop anything.
  const messages = findSigns(texts, MESSAGES).filter(({ index }) => index >= firstReport);
  const errors = [...reports, ...messages.reverse()];

  const indexes = [...lines.keys()];
  const annotations = indexes.filter((index) => lines[index]?.kind === "error").slice(0, MOST_ANNOTATIONS);
  const ending = indexes.slice(errors.length > 0 ? -LAST_LINES.afterAnError : -LAST_LINES.alone);
  const chosen = new Set([...annotations, ...ending]);
  const seen = new Set<string>();
  for (const found of errors.length > 0 ? errors : findSigns(texts, HINTS).reverse()) {
    // Many tools list their failures again at the end.
    const text = texts[found.index]?.trim() ?? "";
    if (seen.has(text) && !chosen.has(found.index)) continue;
    const added = passageAround(texts, found).filter((index) => !chosen.has(index));
    if (chosen.size + added.length > MOST_EXCERPT_LINES) break;
    for (const index of added) {
      chosen.add(index);
      seen.add(texts[index]?.trim() ?? "");
    }
  }
  return lines.filter((_, index) => chosen.has(index));
}

/** A progress bar redraws its line after a carriage return, and only the last drawing is seen. */
function visibleStart(text: string): string {
  const drawn = text.includes("\r") ? (text.split("\r").findLast(Boolean) ?? "") : text;
  return Bun.stripANSI(drawn).slice(0, MATCHED_CHARACTERS).trimEnd();
}

type Found = { index: number; sign: Sign };

function findSigns(texts: string[], signs: Sign[]): Found[] {
  const found: Found[] = [];
  for (const [index, text] of texts.entries()) {
    const sign = signs.find(({ pattern }) => pattern.test(text));
    if (sign) found.push({ index, sign });
  }
  return found;
}

function passageAround(texts: string[], { index, sign }: Found): number[] {
  const passage = [index];
  for (let at = index - 1; at >= Math.max(index - sign.before, 0); at--) {
    if (SOMETHING_ELSE.test(texts[at] ?? "")) break;
    if (!FILLER.test(texts[at] ?? "")) passage.push(at);
  }
  let frames = 0;
  for (const [offset, text] of texts.slice(index + 1, index + 1 + sign.after).entries()) {
    if (SOMETHING_ELSE.test(text) || (FRAME.test(text) && ++frames > MOST_FRAMES)) break;
    if (sign.isIndented && /^\S/.test(text)) break;
    if (!FILLER.test(text)) passage.push(index + 1 + offset);
  }
  return passage;
}

// What the readers of the formats share.
import { Refusal, refuse } from "../../common/refusal.ts";
import { clipped, count, quote } from "../../common/words.ts";
import { HIGHEST_LINE, MOST_FILES, MOST_LINES, MOST_PARTIAL_LINES } from "../limits.ts";
import { addFile, type FileCoverage, type FileTally, type Totals } from "../lines.ts";

export const COVERAGE_FORMATS = ["lcov", "cobertura", "clover", "jacoco", "go"] as const;
export type CoverageFormat = (typeof COVERAGE_FORMATS)[number];

const LONGEST_ROW = 1024 * 1024;

/** The contents of one report file. */
export class ParsedReport {
  readonly files = new Map<string, FileCoverage>();
  /** The folders that the report says its paths start from. */
  readonly roots: string[] = [];
  /** Go counts these, where the others count lines. */
  statements?: Totals;
  #lines = 0;

  constructor(readonly format: CoverageFormat) {}

  add(tally: FileTally): void {
    this.addFile(tally.finish());
  }

  addFile(file: FileCoverage): void {
    if (file.lines === "") return;
    if (file.branches.split(" ", MOST_PARTIAL_LINES + 1).length > MOST_PARTIAL_LINES) {
      const limit = count(MOST_PARTIAL_LINES, "partly covered line");
      refuse("too_large", `${excerpt(file.path)} is over the limit of ${limit}. Leave it out of the report.`);
    }
    this.#lines += Math.max(0, file.lines.length - (this.files.get(file.path)?.lines.length ?? 0));
    addFile(this.files, file);
    if (this.files.size > MOST_FILES || this.#lines > MOST_LINES) {
      const limits = `${count(MOST_FILES, "file")} or ${count(MOST_LINES, "line")}`;
      refuse("too_large", `The report is over the limit of ${limits}. Leave out generated code and dependencies.`);
    }
  }
}

/** A file that has nothing to read, as against one that is damaged. A search by name comes across such files. */
export class NotCoverage extends Refusal {
  constructor(message: string) {
    super("invalid", message);
  }
}

/** `row` is the report's own line. */
export function refuseRow(row: number, text: string, problem: string): never {
  return refuse("invalid", `Line ${row} of the report, ${excerpt(text)}, ${problem}`);
}

export function excerpt(text: string, longest = 80): string {
  return quote(clipped(text, longest));
}

export function refuseAsCut(evidence: string): never {
  return refuse("invalid", `The report is cut off: ${evidence}. Check that the tool finished writing it.`);
}

/** Tools give 0 for code that has no line, which is passed over. */
export function sourceLine(text: string | undefined, row: number): number {
  if (!text || !/^\d+$/.test(text)) refuseRow(row, text ?? "", "is not a line number.");
  if (Number(text) > HIGHEST_LINE) refuseRow(row, text, `is over the limit of ${count(HIGHEST_LINE, "line")} a file.`);
  return Number(text);
}

export function readCount(text: string, row: number): number {
  return /^\d{1,8}$/.test(text) ? Number(text) : refuseRow(row, text, "is not a count.");
}

/** Counters overflow into negative numbers, and some tools write large ones with an exponent. */
export function isHit(text: string | undefined, row: number): boolean {
  const hits = text ? Number(text) : Number.NaN;
  if (Number.isNaN(hits)) refuseRow(row, text ?? "", "is not a count of hits.");
  return hits !== 0;
}

/** Visits the rows that are not blank, trimmed. `isUnended` is for a last one with no line break after it. */
export async function forEachRow(
  chunks: AsyncIterable<string>,
  visit: (text: string, row: number, isUnended: boolean) => void,
): Promise<void> {
  let rest = "";
  let row = 0;
  for await (const chunk of chunks) {
    // A carriage return at the very end may be half of a line break.
    const texts = (rest + chunk).split(/\r*\n|\r(?=[^\r\n])/);
    rest = texts.pop() as string;
    for (const text of texts) {
      const trimmed = text.trim();
      row++;
      if (trimmed) visit(trimmed, row, false);
    }
    if (rest.length > LONGEST_ROW) refuseRow(row + 1, rest, "is over the limit of a million characters.");
  }
  if (rest.trim()) visit(rest.trim(), row + 1, true);
}

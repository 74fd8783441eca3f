// One file's coverage, in the form in which it is sent, stored and merged.
import { type Branches, formatBranches, mergeBranches, parseBranches } from "./branches.ts";

// These sort in the order in which they override each other.
const NOT_MEASURED = ".";
const MISSED = "0";
const RAN = "1";
/** Every way through the line was taken, which outweighs a shard in which one was not. */
const RAN_WHOLLY = "2";

export const LINE_MARKS = /^[.012]*$/;

export type FileCoverage = {
  path: string;
  /** One of the four marks for each line, from the first. */
  lines: string;
  /** Of the lines that are partly covered. See `formatBranches`. */
  branches: string;
};

/** By path. */
export type CoveredFiles = Map<string, FileCoverage>;

/** A partly covered line ran, so it is among the `covered`, as it is in every tool's own totals. */
export type Totals = { covered: number; total: number };

export type LineState = "covered" | "partial" | "uncovered";

/** Collects the lines of one file, which a report may give in any order and more than once. */
export class FileTally {
  #marks = Buffer.alloc(256, NOT_MEASURED);
  #length = 0;
  readonly #branches = new Map<number, Branches>();

  constructor(readonly path: string) {}

  addLine(line: number, hasRun: boolean): void {
    this.#raise(line, hasRun ? RAN : MISSED);
  }

  addBranches(line: number, branches: Branches): void {
    this.#branches.set(line, mergeBranches(branches, this.#branches.get(line)));
  }

  /** `move` gives each line's new number, or nothing for one that is to be left out. */
  addFile({ lines, branches }: FileCoverage, move: (line: number) => number | undefined = (line) => line): void {
    for (let index = 0; index < lines.length; index++) {
      const line = lines[index] !== NOT_MEASURED && move(index + 1);
      if (line) this.#raise(line, lines.charAt(index));
    }
    for (const [from, each] of parseBranches(branches)) {
      const line = move(from);
      if (line) this.addBranches(line, each);
    }
  }

  finish(): FileCoverage {
    const ofLinesThatRan = [...this.#branches].filter(([line]) => this.#marks[line - 1] === RAN.charCodeAt(0));
    for (const [line, { missed }] of ofLinesThatRan) if (missed === 0) this.#raise(line, RAN_WHOLLY);
    return {
      path: this.path,
      lines: this.#marks.toString("latin1", 0, this.#length),
      branches: formatBranches(ofLinesThatRan.filter(([, { missed }]) => missed > 0)),
    };
  }

  #raise(line: number, mark: string): void {
    if (line > this.#marks.length) {
      const larger = Buffer.alloc(2 * line, NOT_MEASURED);
      this.#marks.copy(larger);
      this.#marks = larger;
    }
    this.#marks[line - 1] = Math.max(this.#marks[line - 1] as number, mark.charCodeAt(0));
    this.#length = Math.max(this.#length, line);
  }
}

/** A line has run if it ran in either. */
export function mergeFiles(file: FileCoverage, other: FileCoverage | undefined): FileCoverage {
  if (!other || (file.lines === other.lines && file.branches === other.branches)) return file;
  const tally = new FileTally(file.path);
  tally.addFile(file);
  tally.addFile(other);
  return tally.finish();
}

export function addFile(files: CoveredFiles, file: FileCoverage): void {
  files.set(file.path, mergeFiles(file, files.get(file.path)));
}

export function totalsOf({ lines }: FileCoverage): Totals {
  const totals = { covered: 0, total: 0 };
  for (let index = 0; index < lines.length; index++) {
    if (lines[index] === NOT_MEASURED) continue;
    totals.total++;
    if (lines[index] !== MISSED) totals.covered++;
  }
  return totals;
}

export function sumTotals(all: Iterable<Totals>): Totals {
  const sum = { covered: 0, total: 0 };
  for (const { covered, total } of all) {
    sum.covered += covered;
    sum.total += total;
  }
  return sum;
}

export type StateOfLine = (line: number) => LineState | undefined;

/** Looks up lines by number. One that was not measured has no state. */
export function statesOf(file: FileCoverage): StateOfLine {
  const branches = parseBranches(file.branches);
  return (line) => {
    const mark = file.lines[line - 1] ?? NOT_MEASURED;
    if (mark === NOT_MEASURED) return undefined;
    if (mark === MISSED) return "uncovered";
    return branches.has(line) ? "partial" : "covered";
  };
}

/** The first and the last of a run of lines. */
export type LineRange = [number, number];

export type LinesByState = Totals & { lines: Record<LineState, LineRange[]> };

/** The measured lines among `ranges`, which are in order. By default, all of the file's. */
export function linesByState(file: FileCoverage, ranges: LineRange[] = [[1, file.lines.length]]): LinesByState {
  const stateOf = statesOf(file);
  const found: LinesByState = { covered: 0, total: 0, lines: { covered: [], partial: [], uncovered: [] } };
  for (const [first, last] of ranges) {
    for (let line = first; line <= Math.min(last, file.lines.length); line++) {
      const state = stateOf(line);
      if (!state) continue;
      extendRanges(found.lines[state], line);
      found.total++;
      if (state !== "uncovered") found.covered++;
    }
  }
  return found;
}

export function extendRanges(ranges: LineRange[], line: number): void {
  const last = ranges.at(-1);
  if (last?.[1] === line - 1) last[1] = line;
  else ranges.push([line, line]);
}

// The profile of `go test -coverprofile`: a row for each block of statements, which may span lines or share one.
import { refuse } from "../../common/refusal.ts";
import { count } from "../../common/words.ts";
import { numberedBranches } from "../branches.ts";
import { FileTally } from "../lines.ts";
import { excerpt, forEachRow, ParsedReport, refuseAsCut, refuseRow, sourceLine } from "./reading.ts";

const BLOCK = /^(.+):(\d+)\.(\d+),(\d+)\.(\d+) (\d+) (\d+)$/;
// Blocks do not overlap, but for a shared first or last line. Without a bound, a short report could take hours.
const MOST_BLOCK_LINES = 20_000_000;

type Block = { first: number; column: number; last: number; statements: number; hasRun: boolean };

export async function readGoProfile(chunks: AsyncIterable<string>): Promise<ParsedReport> {
  // With -coverpkg, each package's tests list every block again, and profiles that were joined repeat the heading.
  const files = new Map<string, Map<string, Block>>();
  let blockLines = 0;
  await forEachRow(chunks, (text, row, isUnended) => {
    if (/^mode: (set|count|atomic)$/.test(text)) return;
    const [, path, first, column, last, lastColumn, statements, hits] = BLOCK.exec(text) ?? [];
    if (!path && isUnended) refuseAsCut(`it ends at ${excerpt(text)}`);
    if (!path) refuseRow(row, text, "is not a block such as pkg/file.go:4.35,5.22 1 1.");
    const block = files
      .getOrInsertComputed(path, () => new Map())
      .getOrInsertComputed(`${first}.${column},${last}.${lastColumn}`, (): Block => {
        const lines = { first: sourceLine(first, row), last: sourceLine(last, row) };
        if (lines.last < lines.first) refuseRow(row, text, "ends before it starts.");
        blockLines += lines.last - lines.first + 1;
        return {
          first: lines.first,
          last: lines.last,
          column: Number(column),
          statements: Number(statements),
          hasRun: false,
        };
      });
    block.hasRun ||= Number(hits) > 0;
    if (blockLines > MOST_BLOCK_LINES) {
      refuse("too_large", `The report's blocks are over the limit of ${count(MOST_BLOCK_LINES, "line")} in all.`);
    }
  });

  const reading = new ParsedReport("go");
  reading.statements = { covered: 0, total: 0 };
  for (const [path, byPosition] of files) {
    const blocks = [...byPosition.values()].filter(({ statements }) => statements > 0);
    for (const { statements, hasRun } of blocks) {
      reading.statements.total += statements;
      if (hasRun) reading.statements.covered += statements;
    }
    reading.add(tallyBlocks(path, blocks));
  }
  return reading;
}

/** The blocks that share a line are its branches: `if err != nil {` is partly covered until the body has run. */
function tallyBlocks(path: string, blocks: Block[]): FileTally {
  const tally = new FileTally(path);
  const atEdges = new Map<number, boolean[]>();
  for (const { first, last, hasRun } of blocks.sort((a, b) => a.first - b.first || a.column - b.column)) {
    for (let line = Math.max(first, 1); line <= last; line++) tally.addLine(line, hasRun);
    for (const edge of new Set([first, last])) atEdges.getOrInsert(edge, []).push(hasRun);
  }
  for (const [line, taken] of atEdges) if (taken.length > 1) tally.addBranches(line, numberedBranches(taken));
  return tally;
}

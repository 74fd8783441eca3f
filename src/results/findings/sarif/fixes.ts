// SARIF's fixes replace ranges of characters. A suggestion replaces whole lines.
import type { Edit } from "../../fixes/edits.ts";
import type { SourceFile } from "../../fixes/source-files.ts";
import type { Region, Replacement } from "./schema.ts";

const BYTE_ORDER_MARK = "\ufeff";
const PAIRED = /[\u{10000}-\u{10ffff}]/u;

/** From 0, and in UTF-16 units. */
type Position = { row: number; column: number };
type Range = { start: Position; end: Position; text: string };

/** Nothing if any part of it is unclear or lies outside the file: half a fix, or a misplaced one, would break the code. */
export function editsFor(
  file: SourceFile,
  replacements: Replacement[],
  columnKind?: string | null,
): Edit[] | undefined {
  const ranges = replacements.map((replacement) => rangeOf(file.lines, replacement, columnKind));
  if (!file.isExact || !ranges.every((range) => range !== undefined)) return undefined;
  ranges.sort((a, b) => compare(a.start, b.start));

  // Ranges that share a line make one edit.
  const groups: Range[][] = [];
  for (const range of ranges) {
    const previous = groups.at(-1)?.at(-1);
    if (previous && compare(previous.end, range.start) > 0) return undefined;
    if (previous && previous.end.row === range.start.row) groups.at(-1)?.push(range);
    else groups.push([range]);
  }
  return groups.map((group) => editOf(file, group)).filter(({ removed, added }) => removed !== added);
}

function compare(a: Position, b: Position): number {
  return a.row - b.row || a.column - b.column;
}

function editOf({ path, lines }: SourceFile, ranges: Range[]): Edit {
  const first = (ranges[0] as Range).start.row;
  const { end } = ranges.at(-1) as Range;
  const offsetOf = ({ row, column }: Position): number => lines.slice(first, row).join("").length + column;
  const removed = lines.slice(first, end.row + 1).join("");
  const added = ranges.reduceRight((text, range) => {
    return text.slice(0, offsetOf(range.start)) + range.text + text.slice(offsetOf(range.end));
  }, removed);
  // A range that ends at the start of a line may leave that line as it was.
  const last = lines[end.row] ?? "";
  const isSpared = end.row > first && end.column === 0 && (added === last || added.endsWith(`\n${last}`));
  const trim = (text: string): string => (isSpared ? text.slice(0, -last.length) : text);
  return { path, line: first + 1, removed: trim(removed), added: trim(added) };
}

function rangeOf(lines: string[], replacement: Replacement, columnKind?: string | null): Range | undefined {
  const { deletedRegion: region, insertedContent: content } = replacement;
  if (content?.binary && typeof content.text !== "string") return undefined;
  const [start, end] = region.startLine ? byColumns(lines, region, columnKind) : byOffsets(lines, region, columnKind);
  return start && end && compare(start, end) <= 0 ? { start, end, text: content?.text ?? "" } : undefined;
}

function byColumns(lines: string[], region: Region, columnKind?: string | null): (Position | undefined)[] {
  const at = (line: number, column: number | null | undefined): Position | undefined => {
    const whole = lines[line - 1];
    // The end of a file that ends in a line break is the start of a line that it does not have.
    if (line === lines.length + 1 && (column ?? 1) === 1) return { row: line - 2, column: lines.at(-1)?.length ?? 0 };
    if (whole === undefined) return undefined;
    if (!column) return { row: line - 1, column: whole.replace(/\r?\n$/, "").length };
    const mark = line === 1 && whole.startsWith(BYTE_ORDER_MARK) ? 1 : 0;
    const units = unitsIn(whole.slice(mark), column - 1, columnKind);
    return units === undefined ? undefined : { row: line - 1, column: mark + units };
  };
  const first = region.startLine ?? 1;
  return [at(first, region.startColumn ?? 1), at(region.endLine ?? first, region.endColumn)];
}

function byOffsets(lines: string[], region: Region, columnKind?: string | null): (Position | undefined)[] {
  const text = lines.join("");
  const { charOffset, charLength, byteOffset, byteLength } = region;
  const mark = text.startsWith(BYTE_ORDER_MARK) ? 1 : 0;
  const ofCharacter = (offset: number): number => mark + (unitsIn(text.slice(mark), offset, columnKind) ?? Infinity);
  const ofByte = (offset: number): number => {
    const bytes = Buffer.from(text);
    return offset >= 0 && offset <= bytes.length ? bytes.toString("utf8", 0, offset).length : Infinity;
  };
  const offsets =
    typeof charOffset === "number" && charOffset >= 0
      ? [charOffset, charOffset + (charLength ?? 0)].map(ofCharacter)
      : [byteOffset ?? -1, (byteOffset ?? -1) + (byteLength ?? 0)].map(ofByte);
  return offsets.map((offset) => {
    let column = offset;
    for (const [row, { length }] of lines.entries()) {
      if (column < length || (column === length && row === lines.length - 1)) return { row, column };
      column -= length;
    }
    return undefined;
  });
}

/** How many UTF-16 units so many characters are. Tools count an emoji as one or as two, and many do not say which. */
function unitsIn(text: string, characters: number, columnKind?: string | null): number | undefined {
  if (characters < 0 || characters > text.length) return undefined;
  if (columnKind === "utf16CodeUnits" || !PAIRED.test(text.slice(0, characters + 1))) return characters;
  return columnKind === "unicodeCodePoints" ? [...text].slice(0, characters).join("").length : undefined;
}

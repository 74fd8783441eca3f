// Replacing lines of a file, and leaving every other byte as it is, whatever its encoding and line endings.

/** `first` and `last` count from 1. `lines` get the file's own line breaks, and a text is taken exactly as it is. */
export type Replacement = { first: number; last: number; lines: string[] | string };

// One character to a byte, so that nothing is lost between text and bytes.
const BYTEWISE = "latin1";
const BYTE_ORDER_MARK = /^(\xEF\xBB\xBF)?/;

/** The ranges must not overlap. */
export function replaceLines(content: Buffer, replacements: Replacement[]): Buffer {
  const text = content.toString(BYTEWISE);
  let [mark = ""] = BYTE_ORDER_MARK.exec(text) ?? [];
  let lines = text.slice(mark.length).split(/(?<=\n)/);
  for (const { first, last, lines: written } of replacements.toSorted((a, b) => b.first - a.first)) {
    if (typeof written === "string") {
      if (first === 1) mark = "";
      lines.splice(first - 1, last - first + 1, Buffer.from(written).toString(BYTEWISE));
      continue;
    }
    const finalBreak = lineBreakOf(lines[last - 1]);
    const lineBreak = finalBreak || lineBreakOf(lines[0]) || "\n";
    const fresh = written.map((line, index) => {
      const bytes = Buffer.from(line).toString(BYTEWISE);
      const ending = index === written.length - 1 ? finalBreak : lineBreak;
      return (first + index === 1 ? bytes.replace(BYTE_ORDER_MARK, "") : bytes) + ending;
    });
    lines = [...lines.slice(0, first - 1), ...fresh, ...lines.slice(last)];
  }
  return Buffer.from(mark + lines.join(""), BYTEWISE);
}

function lineBreakOf(line = ""): string {
  return /\r?\n$/.exec(line)?.[0] ?? "";
}

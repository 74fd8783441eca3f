// The ```suggestion block of a comment. The page draws what this finds, so what is shown is what gets applied.

/** `lines` replace those that the comment is on. `before` and `after` are the rest of its Markdown. */
export type SuggestionBlock = { before: string; lines: string[]; after: string };

const FENCE = /^( {0,3})(`{3,}(?=[^`]*$)|~{3,})(.*)$/s;

/** The first one that is closed, and is not inside another block of code. */
export function findSuggestionBlock(markdown: string): SuggestionBlock | undefined {
  const lines = markdown.split(/\r?\n/);
  for (let start = 0; start < lines.length; start++) {
    const [, indent = "", fence, language = ""] = FENCE.exec(lines[start] ?? "") ?? [];
    if (!fence) continue;
    const end = closingLine(lines, start, fence);
    if (end === undefined) return undefined;
    if (language.trim().toLowerCase() === "suggestion") {
      const indentation = new RegExp(`^ {0,${indent.length}}`);
      return {
        before: lines.slice(0, start).join("\n"),
        lines: lines.slice(start + 1, end).map((line) => line.replace(indentation, "")),
        after: lines.slice(end + 1).join("\n"),
      };
    }
    start = end;
  }
  return undefined;
}

function closingLine(lines: string[], start: number, opening: string): number | undefined {
  for (let index = start + 1; index < lines.length; index++) {
    const [, , fence, rest] = FENCE.exec(lines[index] ?? "") ?? [];
    if (fence?.startsWith(opening) && !rest?.trim()) return index;
  }
  return undefined;
}

/** Its fence is longer than any run of backticks in the lines. */
export function writeSuggestionBlock(lines: string[]): string {
  const runs = lines.join("\n").match(/`+/g) ?? [];
  const fence = "`".repeat(runs.reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return [`${fence}suggestion`, ...lines, fence].join("\n");
}

// The body of a unified diff, to and from text.

/** GitHub's words for the old and the new version of a file. */
export type Side = "LEFT" | "RIGHT";

export type DiffLine = {
  kind: "context" | "added" | "removed";
  text: string;
  /** Its number in the old file, which an added line does not have. */
  oldLine: number | null;
  newLine: number | null;
  /** The file ends with this line, and no line break. */
  lacksNewline?: true;
};

export type Hunk = { header: string; lines: DiffLine[] };

export const LINE_MARKS = { context: " ", added: "+", removed: "-" } as const;

const KINDS: Record<string, DiffLine["kind"]> = { " ": "context", "+": "added", "-": "removed" };
const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/;
const NO_NEWLINE = "\\ No newline at end of file";

/** Reads the patch of one file. Whatever comes before the first hunk is passed over. */
export function parseHunks(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  let oldLine = 0;
  let newLine = 0;
  for (const row of patch.split("\n")) {
    const starts = HUNK_HEADER.exec(row);
    if (starts) {
      oldLine = Number(starts[1]);
      newLine = Number(starts[2]);
      hunks.push({ header: row, lines: [] });
      continue;
    }
    const lines = hunks.at(-1)?.lines;
    const previous = lines?.at(-1);
    if (previous && row === NO_NEWLINE) previous.lacksNewline = true;
    const kind = KINDS[row.charAt(0)];
    if (!kind) continue;
    lines?.push({
      kind,
      text: row.slice(1),
      oldLine: kind === "added" ? null : oldLine++,
      newLine: kind === "removed" ? null : newLine++,
    });
  }
  return hunks;
}

/** The patch that adds or removes the whole of a text. */
export function wholeFilePatch(text: string, kind: "added" | "removed"): string {
  if (text === "") return "";
  const lines = text.replace(/\n$/, "").split("\n");
  const range = lines.length === 1 ? "1" : `1,${lines.length}`;
  const header = kind === "added" ? `@@ -0,0 +${range} @@` : `@@ -${range} +0,0 @@`;
  const ending = text.endsWith("\n") ? [] : [NO_NEWLINE];
  return [header, ...lines.map((line) => LINE_MARKS[kind] + line), ...ending].join("\n");
}

/** The hunks as text again, which is the `patch` of GitHub's API. */
export function formatHunks(hunks: Hunk[]): string {
  const format = ({ kind, text, lacksNewline }: DiffLine): string => {
    return LINE_MARKS[kind] + text + (lacksNewline ? `\n${NO_NEWLINE}` : "");
  };
  return hunks.flatMap(({ header, lines }) => [header, ...lines.map(format)]).join("\n");
}

export function lineNumber(line: DiffLine, side: Side): number | null {
  return side === "LEFT" ? line.oldLine : line.newLine;
}

/** Undefined if the diff does not show that line. */
export function findLine(hunks: Hunk[], side: Side, number: number): DiffLine | undefined {
  return hunks.flatMap(({ lines }) => lines).find((line) => lineNumber(line, side) === number);
}

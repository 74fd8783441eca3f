// Showing more of a file's unchanged lines than its patch has.
import { MIB } from "../common/sizes.ts";
import type { FileDiff } from "./diff.ts";
import type { DiffLine, Hunk } from "./hunks.ts";
import { gitExcerpt } from "./spawn.ts";

const LARGEST_FILE = 8 * MIB;
const MOST_LINES = 10_000;
const MOST_CHARACTERS = 2 * MIB;

/** Counted in the new version, with both ends included. */
export type LineRange = { first: number; last: number };

/** A page's files, widened until they have added as much as a page may. */
export async function revealLines(
  directory: string,
  files: FileDiff[],
  rangesOf: (file: FileDiff) => LineRange[],
): Promise<FileDiff[]> {
  const room = { lines: MOST_LINES, characters: MOST_CHARACTERS };
  const widened: FileDiff[] = [];
  for (const file of files) {
    const { before, after, omitted, isBinary } = file;
    const ranges = rangesOf(file).filter((range) => !isShown(file.hunks, range));
    if (!before || !after || omitted || isBinary || ranges.length === 0) {
      widened.push(file);
      continue;
    }
    const { bytes, isCut } = await gitExcerpt(directory, ["cat-file", "blob", after.sha], LARGEST_FILE);
    const texts = bytes.toString().replace(/\n$/, "").split("\n");
    const wanted = new Set<number>();
    for (const { first, last } of ranges) {
      for (let line = Math.max(first, 1); line <= Math.min(last, texts.length); line++) {
        if (room.lines <= 0 || room.characters <= 0) break;
        wanted.add(line);
        room.lines--;
        room.characters -= texts[line - 1]?.length ?? 0;
      }
    }
    widened.push({ ...file, hunks: withContext(file.hunks, texts, wanted), length: isCut ? undefined : texts.length });
  }
  return widened;
}

function isShown(hunks: Hunk[], { first, last }: LineRange): boolean {
  return hunks.some(({ lines }) => [first, last].every((end) => lines.some(({ newLine }) => newLine === end)));
}

/** The hunks with the wanted lines of the new version added, and joined where they then meet. */
export function withContext(hunks: Hunk[], texts: string[], wanted: Set<number>): Hunk[] {
  const runs: Hunk[] = [];
  let [oldLine, newLine, isJoined] = [1, 1, false];
  const add = (lines: DiffLine[], header?: string): void => {
    if (!isJoined) runs.push({ header: header ?? `@@ -${oldLine} +${newLine} @@`, lines: [] });
    runs.at(-1)?.lines.push(...lines);
    isJoined = true;
  };
  const fillUpTo = (end: number): void => {
    for (; newLine < end; oldLine++, newLine++) {
      if (wanted.has(newLine)) add([{ kind: "context", text: texts[newLine - 1] ?? "", oldLine, newLine }]);
      else isJoined = false;
    }
  };
  for (const { header, lines } of hunks) {
    fillUpTo(lines.find((line) => line.newLine)?.newLine ?? newLine);
    add(lines, header);
    oldLine += lines.filter((line) => line.oldLine).length;
    newLine += lines.filter((line) => line.newLine).length;
  }
  fillUpTo(texts.length + 1);
  return runs;
}

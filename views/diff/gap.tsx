// The unchanged lines that a diff leaves out, and the links that show them.
import type { VNode } from "preact";
import { count } from "../../src/common/words.ts";
import type { FileDiff } from "../../src/git/diff.ts";
import type { Hunk } from "../../src/git/hunks.ts";
import type { LineRange } from "../../src/git/reveal-lines.ts";
import { useAddress } from "../components/blocks.tsx";
import { fileAnchor, lineAnchor } from "./anchors.ts";
import type { DiffChoices } from "./choices.ts";

export const WHOLE_FILE: LineRange = { first: 1, last: 999_999 };
const STEP = 20;
const LINES_AROUND_A_CHANGE = 3;

/** Between two hunks, or before the first or after the last. */
type GapProps = { file: FileDiff; above?: Hunk; below?: Hunk; choices: DiffChoices; span: number };

export function Gap({ file, above, below, choices, span }: GapProps): VNode | null {
  const addressWith = useAddress();
  const first = (above?.lines.findLast(({ newLine }) => newLine)?.newLine ?? 0) + 1;
  const last = below ? (below.lines.find(({ newLine }) => newLine)?.newLine ?? 1) - 1 : lastLineOf(file, above);
  if (!file.before || !file.after || last < first) return null;

  const link = (words: string, range: LineRange): VNode => {
    const address = addressWith({ show: choices.showing(file.path, range) });
    return (
      <a href={`${address}#${lineAnchor(fileAnchor(file.path), "RIGHT", range.first)}`} data-in-place>
        {words}
      </a>
    );
  };
  const isShort = last - first < 1.5 * STEP;
  return (
    <tr class="hunk" data-key={`gap ${first}`}>
      <td colSpan={span}>
        <span class="expanders">
          {!isShort && above && link(`↓ ${STEP} more`, { first, last: first + STEP - 1 })}
          {!isShort && below && link(`↑ ${STEP} more`, { first: last - STEP + 1, last })}
          {link(last === WHOLE_FILE.last ? "Show the rest" : `Show ${count(last - first + 1, "line")}`, {
            first,
            last,
          })}
        </span>
        {below?.header.replace(/^@@.*?@@/, "")}
      </td>
    </tr>
  );
}

/** Git ends a hunk with three unchanged lines, unless the file ends first. */
function lastLineOf({ length }: FileDiff, hunk: Hunk | undefined): number {
  const ending = hunk?.lines.slice(-LINES_AROUND_A_CHANGE) ?? [];
  const mayGoOn = ending.every(({ kind, lacksNewline }) => kind === "context" && !lacksNewline);
  return length ?? (mayGoOn ? WHOLE_FILE.last : 0);
}

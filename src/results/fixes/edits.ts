import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import type { DiffLine, Hunk } from "../../git/hunks.ts";
import { isTreePath } from "../../git/trees.ts";

export const MOST_FIXES = 1000;
const LONGEST_EDIT = 64 * 1024;
/** The text of all a report's fixes, which every view of its pull request reads. */
const LONGEST_FIXES = 1024 * 1024;

const Lines = v.pipe(v.string(), v.maxLength(LONGEST_EDIT));

/** Whole lines, from `line` on, and what is to take their place. Both have their line breaks. */
export const Edit = v.object({
  path: v.pipe(v.string(), v.check(isTreePath, "must be a path from the top of the repository")),
  line: Positive,
  removed: Lines,
  added: Lines,
});
export type Edit = v.InferOutput<typeof Edit>;

export function lastLineOf({ line, removed }: Edit): number {
  return line + removed.split(/(?<=\n)/).length - 1;
}

/** The changed lines of a hunk. Lines that are only added take a neighbour with them, to have a place on the diff. */
export function editOfHunk(path: string, { lines }: Hunk): Edit {
  const isChange = ({ kind }: DiffLine): boolean => kind !== "context";
  let [first, last] = [lines.findIndex(isChange), lines.findLastIndex(isChange)];
  if (lines.slice(first, last + 1).every(({ kind }) => kind === "added")) {
    if (first > 0) first--;
    else last++;
  }
  const kept = lines.slice(first, last + 1);
  const textWithout = (other: DiffLine["kind"]): string => {
    return kept
      .filter(({ kind }) => kind !== other)
      .map(({ text, lacksNewline }) => (lacksNewline ? text : `${text}\n`))
      .join("");
  };
  const line = kept.find(({ oldLine }) => oldLine !== null)?.oldLine ?? 1;
  return { path, line, removed: textWithout("added"), added: textWithout("removed") };
}

/** Those that fit a report, from the first on. */
export function withinLimits<Item>(items: Item[], editsOf: (item: Item) => Edit[]): Item[] {
  let room = LONGEST_FIXES;
  const fits = (item: Item): boolean => {
    const edits = editsOf(item);
    const size = edits.reduce((sum, { removed, added }) => sum + removed.length + added.length, 0);
    if (size > room || edits.some((edit) => Math.max(edit.removed.length, edit.added.length) > LONGEST_EDIT))
      return false;
    room -= size;
    return true;
  };
  return items.filter(fits).slice(0, MOST_FIXES);
}

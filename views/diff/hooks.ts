import type { ComponentChildren } from "preact";
import type { FileDiff } from "../../src/git/diff.ts";
import type { Side } from "../../src/git/hunks.ts";

/** `path` is the file's new name, on either side. */
export type DiffPosition = { path: string; side: Side; line: number };

/** What a page can add to a diff. */
export type DiffHooks = {
  /** Asked once for each side that a line is on. Return nothing for a line that has nothing under it. */
  underLine?: (place: DiffPosition) => ComponentChildren;
  underHeader?: (file: FileDiff) => ComponentChildren;
  /** Where "Comment on this line" leads. */
  commentAddress?: (place: DiffPosition) => string | undefined;
  /** Where "View file" leads. */
  fileAddress?: (file: FileDiff) => string | undefined;
};

import type { ComponentChildren } from "preact";
import type { ChangedFile, FileDiff } from "../../src/git/diff.ts";
import type { Side } from "../../src/git/hunks.ts";

/** `path` is the file's new name, on either side. */
export type DiffPosition = { path: string; side: Side; line: number };

/** What a page can add to a diff. */
export type DiffHooks = {
  /** At the end of the bar that stays in view. */
  inToolbar?: ComponentChildren;
  /** Asked once for each side that a line is on. Return nothing for a line that has nothing under it. */
  underLine?: (place: DiffPosition) => ComponentChildren;
  /** Beside a line's number. */
  inGutter?: (place: DiffPosition) => ComponentChildren;
  underHeader?: (file: FileDiff) => ComponentChildren;
  inHeader?: (file: FileDiff) => ComponentChildren;
  /** The line is in a range that is being discussed. */
  isDiscussed?: (place: DiffPosition) => boolean;
  /** How many threads a file has, on whichever page. */
  countThreads?: (file: ChangedFile) => number;
  /** A generated file that has remarks is not folded. */
  hasRemarks?: (file: ChangedFile) => boolean;
  /** Such a file is closed, unless the address asks for it. */
  isViewed?: (file: ChangedFile) => boolean;
  isWanted?: (file: ChangedFile) => boolean;
  /** Where "Comment on this line" leads. */
  commentAddress?: (place: DiffPosition) => string | undefined;
  fileCommentAddress?: (file: FileDiff) => string;
  /** Where "View the file" leads. */
  fileAddress?: (file: FileDiff) => string | undefined;
};

// Where a line of one commit is in another.
import { type Changes, listChanges, loadPatches } from "./diff.ts";
import { findLine, type Hunk } from "./hunks.ts";

export type FileLine = { path: string; line: number };

const NO_CHANGES: Changes = { files: [], isCut: false };

export function followLine(hunks: Hunk[], line: number): number | undefined {
  const shown = findLine(hunks, "LEFT", line);
  if (shown) return shown.newLine ?? undefined;
  // A hunk ends with unchanged lines, unless the file ends there too.
  const isAbove = ({ oldLine }: Hunk["lines"][number]): boolean => oldLine !== null && oldLine < line;
  const above = hunks.findLast(({ lines }) => lines.some(isAbove))?.lines.findLast(isAbove);
  return line + (above?.newLine ?? 0) - (above?.oldLine ?? 0);
}

export type RangeFollower = {
  /** A file's name in the other version, unless it is gone. */
  file: (path: string) => string | undefined;
  /** Whether a file is the same in both, has changes that its lines can be followed through, or has too many for that. */
  change: (path: string) => "none" | "followed" | "lost";
  /** Where a line is, if it and the `earlier` ones above it are unchanged and have had none put between them. */
  range: (last: FileLine, earlier: number) => FileLine | undefined;
};

/** Follows lines of the given files, through renames. */
export async function followRanges(
  directory: string,
  from: string,
  to: string,
  paths: string[],
): Promise<RangeFollower> {
  const { files, isCut } = from === to || paths.length === 0 ? NO_CHANGES : await listChanges(directory, from, to);
  const named = new Set(paths);
  const wanted = files.filter(({ status, oldPath }) => status !== "added" && named.has(oldPath));
  const diffs = new Map(
    (await loadPatches(directory, { base: from, head: to }, wanted)).map((diff) => [diff.oldPath, diff]),
  );

  return {
    file(path) {
      const diff = diffs.get(path);
      return diff?.status === "removed" ? undefined : (diff?.path ?? path);
    },
    change(path) {
      const diff = diffs.get(path);
      if (!diff) return isCut ? "lost" : "none";
      return diff.omitted && diff.status !== "removed" ? "lost" : "followed";
    },
    range(last, earlier) {
      const diff = diffs.get(last.path);
      if (!diff) return isCut ? undefined : last;
      const line = diff.omitted ? undefined : followLine(diff.hunks, last.line);
      if (line === undefined) return undefined;
      const isWhole = earlier === 0 || isUntouched(diff.hunks, last.line - earlier, last.line, line - last.line);
      return isWhole ? { path: diff.path, line } : undefined;
    },
  };
}

/** Hunks have unchanged lines around their changes, so any change between the two shows in a line that moved otherwise. */
function isUntouched(hunks: Hunk[], first: number, last: number, shift: number): boolean {
  return hunks.every(({ lines }) => {
    return lines.every(({ oldLine, newLine }) => {
      return oldLine === null || oldLine < first || oldLine > last || newLine === oldLine + shift;
    });
  });
}

// Where a line of one commit is in another.
import { type Changes, listChanges, loadPatches } from "./diff.ts";
import { findLine, type Hunk } from "./hunks.ts";

export type FileLine = { path: string; line: number };
/** Undefined for a line that differs or is absent in the other version, or that cannot be traced. */
export type LineFollower = (place: FileLine) => FileLine | undefined;

const NO_CHANGES: Changes = { files: [], isCut: false };

export function followLine(hunks: Hunk[], line: number): number | undefined {
  const shown = findLine(hunks, "LEFT", line);
  if (shown) return shown.newLine ?? undefined;
  // A hunk ends with unchanged lines, unless the file ends there too.
  const above = hunks.flatMap(({ lines }) => lines).findLast(({ oldLine }) => oldLine !== null && oldLine < line);
  return line + (above?.newLine ?? 0) - (above?.oldLine ?? 0);
}

/** Follows lines of the given files, through renames. */
export async function lineFollower(
  directory: string,
  from: string,
  to: string,
  paths: string[],
): Promise<LineFollower> {
  const { files, isCut } = from === to || paths.length === 0 ? NO_CHANGES : await listChanges(directory, from, to);
  const wanted = files.filter(({ status, oldPath }) => status !== "added" && paths.includes(oldPath));
  const diffs = new Map((await loadPatches(directory, wanted)).map((diff) => [diff.oldPath, diff]));

  return (place) => {
    const diff = diffs.get(place.path);
    if (!diff) return isCut ? undefined : place;
    const line = diff.omitted ? undefined : followLine(diff.hunks, place.line);
    return line === undefined ? undefined : { path: diff.path, line };
  };
}

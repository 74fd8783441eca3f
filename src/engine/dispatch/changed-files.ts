import { changedPaths } from "../../git/commits.ts";

const MOST_CHANGED_FILES = 5000;

/** What path filters are held against. Nothing if there are too many, and the filters then let the event through. */
export async function changedFiles(
  directory: string,
  base: string | undefined,
  head: string,
): Promise<string[] | undefined> {
  const changed = await changedPaths(directory, base, head);
  return changed && changed.length <= MOST_CHANGED_FILES ? changed : undefined;
}

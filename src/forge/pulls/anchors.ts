// What a comment on the diff is about: finding it, and following it through pushes.
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { count, quote } from "../../common/words.ts";
import { mergeBase } from "../../git/commits.ts";
import { type ChangedFile, listChanges } from "../../git/diff.ts";
import { followRanges, type RangeFollower } from "../../git/follow-lines.ts";
import type { Side } from "../../git/hunks.ts";
import { NO_COMMIT } from "../../git/refs.ts";
import { listTree, readBlobs } from "../../git/trees.ts";
import type { App } from "../../store/app.ts";
import type { Anchor } from "../issues/comments.ts";
import { gitDirectory, type Repository } from "../repositories.ts";
import type { Pull } from "./pulls.ts";

export const LARGEST_DISCUSSED_FILE = 8 * MIB;
export const LONGEST_RANGE = 500;
const EXCERPT_LINES = 4;
const LONGEST_EXCERPT_LINE = 300;

/** Without a line it is the whole file. `sha` is the head that the writer was looking at, which may since have been replaced. */
export type LineAddress = { path: string; side: Side; line?: number; start_line?: number; sha?: string };

type Position = Pick<Anchor, "path" | "line">;

/** Checks that the lines exist in a file that the pull request changes, and finds where they are now. */
export async function anchorAt(app: App, repository: Repository, pull: Pull, address: LineAddress): Promise<Anchor> {
  const directory = gitDirectory(app, repository);
  const { line, sha: headSha = pull.headSha } = address;
  const earlierLines = countEarlierLines(address);
  const forkPoint = headSha === pull.headSha ? pull.forkPoint : await mergeBase(directory, pull.baseSha, headSha);
  if (!forkPoint) refuse("invalid", `sha: ${headSha} is not a commit of #${pull.number}.`);

  const change = findChange((await listChanges(directory, forkPoint, headSha)).files, pull, address.path);
  const side = line === undefined ? sideOfFile(change) : address.side;
  const [sha, path] = side === "LEFT" ? [forkPoint, change.oldPath] : [headSha, change.path];
  const anchor: Anchor = {
    side,
    subject: line === undefined ? "file" : "line",
    earlierLines,
    originalSha: sha,
    originalPath: path,
    originalLine: line ?? 1,
    excerpt: line === undefined ? "" : await excerptAt(directory, sha, path, line, earlierLines),
    path,
    line: null,
  };
  const positions = await followAnchors(directory, pull, [anchor]);
  return { ...anchor, ...positions.get(anchor) };
}

function countEarlierLines({ line, start_line: start = line }: LineAddress): number {
  if (start === undefined) return 0;
  if (line === undefined) refuse("invalid", "line: is required with start_line.");
  if (start > line) refuse("invalid", `A range cannot start at line ${start} and end at line ${line}.`);
  if (line - start >= LONGEST_RANGE) refuse("too_large", `A comment can be about ${LONGEST_RANGE} lines at most.`);
  return line - start;
}

function findChange(files: ChangedFile[], { number }: Pull, wanted: string): ChangedFile {
  const change = files.find(({ path }) => path === wanted) ?? files.find(({ oldPath }) => oldPath === wanted);
  return change ?? refuse("invalid", `path: #${number} does not change ${quote(wanted)}.`);
}

function sideOfFile({ after }: ChangedFile): Side {
  return after ? "RIGHT" : "LEFT";
}

async function excerptAt(directory: string, sha: string, path: string, line: number, earlier: number): Promise<string> {
  const [entry] = await listTree(directory, sha, [path]);
  if (entry?.type !== "blob") refuse("invalid", `side: ${quote(path)} does not exist on that side of the diff.`);
  if (entry.size > LARGEST_DISCUSSED_FILE) {
    refuse("too_large", `${quote(path)} is over 8 MiB. Comment on the file, and not on its lines.`);
  }
  const [text = ""] = (await readBlobs(directory, [entry])).map(String);
  const lines = text.replace(/\n$/, "").split("\n");
  if (line > lines.length) refuse("invalid", `line: ${quote(path)} has only ${count(lines.length, "line")}.`);
  const shown = lines.slice(Math.max(line - Math.max(EXCERPT_LINES, earlier + 1), 0), line);
  return shown.map((each) => each.slice(0, LONGEST_EXCERPT_LINE)).join("\n");
}

/** Always from where each was written, so an outdated thread comes back if its lines do. */
export async function followAnchors<Item extends Anchor>(
  directory: string,
  pull: Pull,
  anchors: Item[],
): Promise<Map<Item, Position>> {
  const positions = new Map<Item, Position>();
  for (const group of Map.groupBy(anchors, ({ side, originalSha }) => `${side} ${originalSha}`).values()) {
    const [{ side, originalSha }] = group as [Item];
    // An import knows no commit for a thread that was outdated when it came.
    if (originalSha === NO_COMMIT) continue;
    const paths = group.map(({ originalPath }) => originalPath);
    const follow = await followRanges(directory, originalSha, side === "LEFT" ? pull.forkPoint : pull.headSha, paths);
    for (const anchor of group) positions.set(anchor, positionOf(anchor, follow));
  }
  return positions;
}

function positionOf(
  { subject, originalPath, originalLine, earlierLines, path }: Anchor,
  follow: RangeFollower,
): Position {
  if (subject === "file") {
    const renamed = follow.file(originalPath);
    return { path: renamed ?? path, line: renamed ? 1 : null };
  }
  return follow.range({ path: originalPath, line: originalLine }, earlierLines) ?? { path, line: null };
}

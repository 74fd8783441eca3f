// Starting, resolving and following the threads on a diff.

import { refuse } from "../../common/refusal.ts";
import { count, quote } from "../../common/words.ts";
import { mergeBase } from "../../git/commits.ts";
import { listChanges } from "../../git/diff.ts";
import { type FileLine, lineFollower } from "../../git/follow-lines.ts";
import type { Side } from "../../git/hunks.ts";
import { NO_COMMIT } from "../../git/refs.ts";
import { listTree, readBlobs } from "../../git/trees.ts";
import { type App, announce } from "../../store/app.ts";
import type { PreparedChange } from "../../store/changes.ts";
import { wakeAutoMerges } from "../auto-merge/records.ts";
import type { ChangeContext } from "../change-context.ts";
import { addComment } from "../issues/commenting.ts";
import { findThread, listThreads, type Thread } from "../issues/comments.ts";
import type { DetailedComment } from "../issues/details.ts";
import { wakeQueue } from "../queue/entries.ts";
import { gitDirectory, type Repository } from "../repositories.ts";
import type { Pull } from "./pulls.ts";

const LARGEST_FILE_BYTES = 8 * 1024 * 1024;
const EXCERPT_LINES = 4;
const LONGEST_EXCERPT_LINE = 300;

/** `sha` is the head that the writer was looking at, which a push may have replaced since. */
export type LineAddress = FileLine & { side: Side; sha?: string };
export type Anchor = Omit<Thread, "id" | "issueId" | "resolvedBy" | "createdAt">;

function commitOn(side: Side, { forkPoint, headSha }: Pull): string {
  return side === "LEFT" ? forkPoint : headSha;
}

/** Checks that the line exists in a file that the pull request changes, and finds where it is now. */
export async function anchorAt(app: App, repository: Repository, pull: Pull, address: LineAddress): Promise<Anchor> {
  const directory = gitDirectory(app, repository);
  const { side, line, sha: headSha = pull.headSha } = address;
  const forkPoint = headSha === pull.headSha ? pull.forkPoint : await mergeBase(directory, pull.baseSha, headSha);
  if (!forkPoint) refuse("invalid", `sha: ${headSha} is not a commit of #${pull.number}.`);

  const { files } = await listChanges(directory, forkPoint, headSha);
  const change =
    files.find(({ path }) => path === address.path) ??
    files.find(({ oldPath }) => oldPath === address.path) ??
    refuse("invalid", `path: #${pull.number} does not change ${quote(address.path)}.`);
  const sha = side === "LEFT" ? forkPoint : headSha;
  const path = side === "LEFT" ? change.oldPath : change.path;
  const excerpt = await excerptAt(directory, sha, { path, line });
  const follow = await lineFollower(directory, sha, commitOn(side, pull), [path]);
  const now = follow({ path, line });
  const original = { originalSha: sha, originalPath: path, originalLine: line };
  return { side, ...original, excerpt, path: now?.path ?? path, line: now?.line ?? null };
}

async function excerptAt(directory: string, sha: string, { path, line }: FileLine): Promise<string> {
  const [entry] = await listTree(directory, sha, [path]);
  if (entry?.type !== "blob") refuse("invalid", `side: ${quote(path)} does not exist on that side of the diff.`);
  if (entry.size > LARGEST_FILE_BYTES) refuse("too_large", `${quote(path)} is over 8 MiB, too large to comment on.`);
  const [text = ""] = (await readBlobs(directory, [entry])).map(String);
  const lines = text.replace(/\n$/, "").split("\n");
  if (line > lines.length) refuse("invalid", `line: ${quote(path)} has only ${count(lines.length, "line")}.`);
  const shown = lines.slice(Math.max(line - EXCERPT_LINES, 0), line);
  return shown.map((each) => each.slice(0, LONGEST_EXCERPT_LINE)).join("\n");
}

export function startThread(context: ChangeContext, pull: Pull, anchor: Anchor, body: string): DetailedComment {
  const { db, now } = context.app;
  return db.transaction(() => {
    const id = db.insert("threads", { issueId: pull.id, ...anchor, createdAt: now() });
    return addComment(context, pull, body, findThread(db, pull, id));
  });
}

export function setResolved(
  { app, repository, sender }: ChangeContext,
  { id, issueId }: Thread,
  isResolved: boolean,
): void {
  app.db.update("threads", { id }, { resolvedBy: isResolved ? sender.name : null });
  wakeQueue(app, repository.id);
  wakeAutoMerges(app, repository.id, { issueId });
  announce(app, `repository:${repository.id}`);
}

/** Always from where each was written, so an outdated thread comes back if its line does. */
export async function prepareThreadMoves(app: App, repository: Repository, pull: Pull): Promise<PreparedChange> {
  const groups = Map.groupBy(listThreads(app.db, pull), ({ side, originalSha }) => `${side} ${originalSha}`);
  const moves = new Map<number, FileLine | undefined>();
  for (const threads of groups.values()) {
    const [{ side, originalSha }] = threads as [Thread];
    // An import knows no commit for a thread that was outdated when it came.
    if (originalSha === NO_COMMIT) continue;
    const paths = threads.map(({ originalPath }) => originalPath);
    const follow = await lineFollower(gitDirectory(app, repository), originalSha, commitOn(side, pull), paths);
    for (const { id, originalPath: path, originalLine: line } of threads) moves.set(id, follow({ path, line }));
  }
  return () => {
    for (const [id, moved] of moves) app.db.update("threads", { id }, moved ?? { line: null });
  };
}

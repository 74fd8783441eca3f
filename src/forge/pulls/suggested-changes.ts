// Committing what reviewers and tools suggest to a pull request's branch.
import type { Actor } from "../../accounts/actor.ts";
import { refuse } from "../../common/refusal.ts";
import { findSuggestionBlock } from "../../common/suggestion-block.ts";
import { quote } from "../../common/words.ts";
import { writeCommit } from "../../git/merge.ts";
import { BRANCHES } from "../../git/refs.ts";
import { type Replacement, replaceLines } from "../../git/replace-lines.ts";
import { findEntry, readBlobs } from "../../git/trees.ts";
import { writeTreeWith } from "../../git/write-objects.ts";
import type { PreparedChange } from "../../store/changes.ts";
import type { Db } from "../../store/database.ts";
import { authorise, can } from "../access.ts";
import { lockRepository, type PrepareContext } from "../change-context.ts";
import { personFor } from "../commit-person.ts";
import { type Comment, findComment, findThread, type Thread } from "../issues/comments.ts";
import { prepareRefMove } from "../move-ref.ts";
import { tipOf } from "../refs.ts";
import { gitDirectory, type Repository, repositoryById } from "../repositories.ts";
import { LARGEST_DISCUSSED_FILE } from "./anchors.ts";
import { forkHasGone, requireOpen } from "./proposing.ts";
import { type Pull, pullOf } from "./pulls.ts";
import { setResolved } from "./threads.ts";

const SYMLINK_MODE = "120000";

export type FileReplacement = Replacement & { path: string };
type Suggestion = FileReplacement & { comment: Comment; thread: Thread };

/** `asOf` is when the comments were read. One that was edited later is refused. */
export type ApplyRequest = {
  commentIds: number[];
  /** What tools suggest, at its lines in the head of the pull request as it was given. */
  fixes?: { replacements: FileReplacement[]; sources: string[] };
  message?: string;
  asOf?: number;
};
export type Applied = { sha: string; headRepositoryId: number };

export function mayPushToHead(db: Db, actor: Actor, pull: Pull): boolean {
  const head = repositoryById(db, pull.headRepositoryId ?? 0);
  return pull.state === "open" && head !== undefined && can(db, actor, head, "repository:push");
}

export async function prepareSuggestions(
  context: PrepareContext & { actor: Actor },
  stale: Pull,
  { commentIds, fixes, message, asOf = Infinity }: ApplyRequest,
): Promise<PreparedChange<Applied>> {
  const { app, sender } = context;
  await lockRepository(context);
  const pull = requireOpen(pullOf(app.db, stale));
  const head = writableHead(context, pull);
  if (fixes && pull.headSha !== stale.headSha)
    refuse("conflict", `#${pull.number} has just been pushed to. Try again.`);
  const suggestions = [...new Set(commentIds)].map((id) => findSuggestion(context, pull, id, asOf));
  const directory = gitDirectory(app, head);
  const tree = await writeSuggestions(directory, pull.headSha, [...suggestions, ...(fixes?.replacements ?? [])]);

  const author = personFor(app, sender.name);
  const others = new Set(suggestions.map(({ comment }) => comment.author).filter((name) => name !== sender.name));
  const credits = [...others].map((name) => `Co-authored-by: ${name} <${personFor(app, name).email}>`);
  const sources = [...(suggestions.length > 0 ? ["review"] : []), ...(fixes?.sources ?? [])];
  const isOne = suggestions.length + (fixes?.replacements.length ?? 0) === 1;
  const subject = message?.trim() || `Apply ${isOne ? "a suggestion" : "suggestions"} from ${sources.join(", ")}`;
  const text = `${subject}\n\n${credits.join("\n")}`;
  const sha = await writeCommit(directory, { tree, parents: [pull.headSha], message: text, author, committer: author });
  const move = { ref: BRANCHES + pull.headBranch, before: pull.headSha, after: sha };
  const recordMove = await prepareRefMove({ ...context, repository: head }, move);

  return () => {
    recordMove();
    for (const { comment, thread } of suggestions) {
      app.db.update("comments", { id: comment.id }, { appliedSha: sha });
      setResolved(context, thread, true);
    }
    return { sha, headRepositoryId: head.id };
  };
}

function writableHead({ app: { db }, actor, repository }: PrepareContext & { actor: Actor }, pull: Pull): Repository {
  const head = repositoryById(db, pull.headRepositoryId ?? 0) ?? forkHasGone(pull);
  if (head.id === repository.id) authorise(db, actor, head, "repository:push");
  if (!mayPushToHead(db, actor, pull)) {
    refuse("forbidden", `Only somebody who can push to ${pull.headOwner}'s fork can apply a suggestion.`);
  }
  if (tipOf(db, head, pull.headBranch) !== pull.headSha) {
    refuse("conflict", `#${pull.number} has just been pushed to. Try again.`);
  }
  return head;
}

function findSuggestion({ app, repository }: PrepareContext, pull: Pull, id: number, asOf: number): Suggestion {
  const comment = findComment(app.db, repository, id);
  if (comment.issueId !== pull.id) refuse("not_found", `#${pull.number} has no comment ${id}.`);
  const thread = comment.threadId ? findThread(app.db, pull, comment.threadId) : undefined;
  const block = findSuggestionBlock(comment.body);
  if (!block || thread?.subject !== "line" || thread.side !== "RIGHT") {
    refuse("invalid", `Comment ${id} suggests no change. That takes a suggestion block, on lines of the new version.`);
  }
  const which = `The suggestion by ${comment.author} on ${thread.path}`;
  if (comment.appliedSha) refuse("conflict", `${which} has been applied already.`);
  if (comment.updatedAt > asOf) refuse("conflict", `${which} has been edited since you looked. Read it again.`);
  if (thread.line === null) refuse("conflict", `${which} is outdated: a push has changed its lines.`);
  const range = { first: thread.line - thread.earlierLines, last: thread.line };
  return { comment, thread, path: thread.path, ...range, lines: block.lines };
}

async function writeSuggestions(directory: string, commit: string, suggestions: FileReplacement[]): Promise<string> {
  let tree = commit;
  for (const [path, inFile] of Map.groupBy(suggestions, ({ path }) => path)) {
    requireApart(path, inFile);
    const entry = await findEntry(directory, commit, path);
    if (entry?.type !== "blob" || entry.mode === SYMLINK_MODE || entry.size > LARGEST_DISCUSSED_FILE) {
      refuse("conflict", `${quote(path)} is not a file of up to 8 MiB, so a suggestion cannot change it.`);
    }
    const [old = Buffer.alloc(0)] = await readBlobs(directory, [entry]);
    const content = replaceLines(old, inFile);
    if (content.equals(old)) continue;
    const written = await writeTreeWith(directory, tree, { path, mode: entry.mode, content });
    tree = written ?? refuse("conflict", `Git will not write a file at ${quote(path)}.`);
  }
  return tree === commit ? refuse("conflict", "That would change nothing: the lines are already as suggested.") : tree;
}

function requireApart(path: string, suggestions: Replacement[]): void {
  const sorted = suggestions.toSorted((a, b) => a.first - b.first);
  const clash = sorted.find(({ first }, index) => first <= (sorted[index - 1]?.last ?? 0));
  if (clash) refuse("conflict", `Two of the suggestions change line ${clash.first} of ${path}. Choose one of them.`);
}

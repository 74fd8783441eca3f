import { refuse } from "../../common/refusal.ts";
import { announce } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { type ListQuery, type Page, type PageRequest, selectAll, selectIn, selectPage } from "../../store/query.ts";
import type { ChangeContext } from "../change-context.ts";
import { type Authored, authoredBy, type Issue } from "./issues.ts";
import { requireUnlocked } from "./locking.ts";

/** By GitHub's names. */
export const REACTIONS = {
  "+1": "👍",
  "-1": "👎",
  laugh: "😄",
  confused: "😕",
  heart: "❤️",
  hooray: "🎉",
  rocket: "🚀",
  eyes: "👀",
} as const;

/** Without a comment, it is on the issue or pull request itself. */
export type Reaction = Authored & { id: number; commentId: number | null; content: keyof typeof REACTIONS };

/** A `commentId` of null asks for those on the issue itself. */
export type ReactionFilter = { issueId: number; commentId?: number | null; content?: Reaction["content"] };

const REACTION_LIST: ListQuery<ReactionFilter> = {
  select: "SELECT * FROM reactions",
  key: "reactions.id",
  filters: { issueId: "issueId = $issueId", commentId: "commentId IS $commentId", content: "content = $content" },
};

/** Oldest first, with those on its comments. */
export function allReactions(db: Db, { id }: Issue): Reaction[] {
  return selectAll(db, REACTION_LIST, { issueId: id }, { direction: "asc" });
}

/** Oldest first. */
export function listReactions(db: Db, search: ReactionFilter & PageRequest): Page<Reaction> {
  return selectPage(db, REACTION_LIST, search, { ...search, direction: "asc" });
}

/** Reacting twice in the same way gives the first reaction again. */
export function addReaction(
  context: ChangeContext,
  issue: Issue,
  wanted: Pick<Reaction, "commentId" | "content">,
): Reaction {
  const { app, repository } = context;
  requireUnlocked(context, issue);
  announce(app, `repository:${repository.id}`);
  return app.db.get(
    `INSERT INTO reactions (issueId, commentId, content, authorId, author, createdAt)
     VALUES ($issueId, $commentId, $content, $authorId, $author, $createdAt)
     ON CONFLICT DO UPDATE SET author = $author
     RETURNING *`,
    { issueId: issue.id, ...wanted, ...authoredBy(context) },
  ) as Reaction;
}

export function removeReaction({ app, repository, sender }: ChangeContext, issue: Issue, id: number): void {
  const sql = "DELETE FROM reactions WHERE id = $id AND issueId = $issueId AND authorId = $authorId";
  const removed = app.db.run(sql, { id, issueId: issue.id, authorId: sender.id });
  if (removed === 0) refuse("not_found", `#${issue.number} has no reaction ${id} of yours.`);
  announce(app, `repository:${repository.id}`);
}

/** Oldest first, with those on their comments. */
export function reactionsWith(db: Db, column: "id" | "issueId", values: number[]): (Reaction & { issueId: number })[] {
  return selectIn(db, "SELECT * FROM reactions", column, values, "ORDER BY id");
}

import type { Db } from "../../store/database.ts";
import { selectIn } from "../../store/query.ts";

/** By what the reaction is. */
export type ReactionCounts = Record<string, number>;

/** By the id of the issue or comment. An issue's own leave out those to its comments. */
export function countReactions(db: Db, of: "issueId" | "commentId", ids: number[]): Map<number, ReactionCounts> {
  const select = `SELECT ${of} AS id, content, count(*) AS total FROM reactions`;
  const rest = `${of === "issueId" ? "AND commentId IS NULL" : ""} GROUP BY 1, 2`;
  const counts = new Map<number, ReactionCounts>();
  for (const { id, content, total } of selectIn<{ id: number; content: string; total: number }>(
    db,
    select,
    of,
    ids,
    rest,
  )) {
    counts.getOrInsert(id, {})[content] = total;
  }
  return counts;
}

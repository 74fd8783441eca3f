import { REACTIONS } from "../../../forge/issues/reactions.ts";
import { type Reactions, subjectKey } from "../records.ts";
import { arrivedComment } from "./comments.ts";
import type { ImportContext } from "./import-context.ts";
import { arrived } from "./issues.ts";

function placeOf(importing: ImportContext, { on, id }: Reactions): { issueId: number; commentId?: number } | undefined {
  if (on === "issue") {
    const issue = arrived(importing, id);
    return issue && { issueId: issue.id };
  }
  const comment = arrivedComment(importing, on, id);
  return comment && { issueId: comment.issueId, commentId: comment.id };
}

/** All that one issue or comment has at the source. Those that were left here stay. */
export function storeReactions(importing: ImportContext, reactions: Reactions): void {
  const { db } = importing.app;
  const place = placeOf(importing, reactions);
  if (!place) return;
  const subject = subjectKey(reactions);
  const earlier = new Set(importing.keys("reaction", `${subject}/`));
  for (const { user, content, created_at } of reactions.all) {
    const key = `${subject}/${content}/${user.login}`;
    earlier.delete(key);
    if (importing.has("reaction", key) || !Object.hasOwn(REACTIONS, content)) continue;
    const [id] = db.column<number>(
      `INSERT OR IGNORE INTO reactions (issueId, commentId, content, authorId, author, createdAt)
       VALUES ($issueId, $commentId, $content, $authorId, $author, $createdAt) RETURNING id`,
      { commentId: null, ...place, content, ...importing.authored(user, created_at) },
    );
    if (id) importing.record("reaction", key, id);
  }
  for (const key of earlier) {
    const id = importing.idOf("reaction", key);
    if (db.run("DELETE FROM reactions WHERE id = $id", { id }) > 0) importing.count("removed", "reaction");
    importing.forget("reaction", key);
  }
  if (reactions.all.length > 0) importing.save("reactions read", subject, 0, { mark: reactions.mark });
  else importing.forget("reactions read", subject);
}

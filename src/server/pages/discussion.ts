// What the pages of an issue and of a pull request have in common.
import type { Scene } from "../../../views/reviews/scene.ts";
import { addComment, deleteComment, editComment } from "../../operations/reviews/comments.ts";
import { updateIssue } from "../../operations/reviews/issues.ts";
import type { IssueSummary } from "../../operations/reviews/shapes.ts";
import { type FormHandler, submits } from "./forms.ts";
import type { RepositoryVisit } from "./page.tsx";

export function sceneOf({ actor, header, can }: RepositoryVisit, { kind, author }: IssueSummary): Scene {
  const canTakePart = can(`${kind}:take-part`);
  const canManage = can(`${kind}:manage`);
  const isAuthor = actor.kind === "user" && actor.user.name === author;
  return { header, canTakePart, canManage, canSteer: canManage || (isAuthor && canTakePart) };
}

/** The page that a form was on, scrolled to what the form changed. */
export function backTo({ url }: RepositoryVisit, anchor: string): string {
  return `${url.pathname}${url.search}#${anchor}`;
}

const CHANGES: Record<string, object> = {
  close: { state: "closed" },
  drop: { state: "closed", state_reason: "not_planned" },
  reopen: { state: "open" },
};

export const DISCUSSION_FORMS: Record<string, FormHandler<RepositoryVisit>> = {
  edit: submits(updateIssue),
  assign: submits(updateIssue),
  "edit-comment": submits(editComment, ({ comment }, visit) => backTo(visit, `comment-${comment.id}`)),
  "delete-comment": submits(deleteComment),

  async label({ call }, { kept = [], added = "" }) {
    await call(updateIssue, { labels: [kept, added].flat().join(",") });
    return undefined;
  },

  /** The change comes first, so that a refusal leaves the text in the form and not in the conversation as well. */
  async comment(visit, { body, change }) {
    if (change) await visit.call(updateIssue, CHANGES[String(change)]);
    if (change && !String(body).trim()) return undefined;
    const { comment } = await visit.call(addComment, { body });
    return backTo(visit, `comment-${comment.id}`);
  },
};

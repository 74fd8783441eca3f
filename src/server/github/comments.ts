// Comments in the conversation, and reactions to anything.
import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { commentPayload, reviewCommentPayload } from "../../forge/github/conversation.ts";
import { findComment } from "../../forge/issues/comments.ts";
import { issueById } from "../../forge/issues/issues.ts";
import { userPayload } from "../../forge/payloads.ts";
import * as comments from "../../operations/reviews/comments.ts";
import { showIssue } from "../../operations/reviews/issues.ts";
import * as reactions from "../../operations/reviews/reactions.ts";
import type { ReactionSummary } from "../../operations/reviews/shapes.ts";
import { type Ask, created, type Endpoints } from "./endpoint.ts";
import { paged } from "./pagination.ts";

/** What can be reacted to: an issue or pull request, or with `comment` one of its comments. */
type Subject = { number: number; comment?: number };

export const COMMENT_ENDPOINTS: Endpoints = {
  ...oneComment("issues"),
  ...oneComment("pulls"),
  ...reactionsAt("/issues/{number}", ({ path }) => ({ number: Number(path.number) })),

  "GET /issues/{number}/comments": async (ask) => {
    const since = Date.parse(ask.query.since ?? "") || 0;
    const conversation = await ask.call(comments.readConversation, ask.path);
    const recent = conversation.comments.filter(({ updated_at }) => Date.parse(updated_at) >= since);
    return paged(ask, recent, (comment) => presentComment(ask, comment));
  },
  "POST /issues/{number}/comments": async (ask) => {
    return created(presentComment(ask, (await ask.call(comments.addComment, { ...ask.body, ...ask.path })).comment));
  },
};

export function presentComment({ app, repository }: Ask, { id }: { id: number }): JsonObject {
  const comment = findComment(app.db, repository, id);
  return (comment.threadId === null ? commentPayload : reviewCommentPayload)(app, repository, comment);
}

/** The conversation's comments are under `issues`, and those on the diff under `pulls`. */
function oneComment(kind: "issues" | "pulls"): Endpoints {
  const subjectOf = ({ app, repository, path }: Ask): Required<Subject> => {
    const { id, issueId, threadId } = findComment(app.db, repository, Number(path.id));
    if ((threadId === null) !== (kind === "issues")) refuse("not_found", `There is no comment ${id} under ${kind}.`);
    return { number: issueById(app.db, issueId).number, comment: id };
  };
  const path = `/${kind}/comments/{id}`;
  return {
    [`GET ${path}`]: async (ask) => {
      const subject = subjectOf(ask);
      await ask.call(showIssue, subject);
      return presentComment(ask, { id: subject.comment });
    },
    [`PATCH ${path}`]: async (ask) => {
      return presentComment(ask, (await ask.call(comments.editComment, { ...ask.body, ...subjectOf(ask) })).comment);
    },
    [`DELETE ${path}`]: async (ask) => void (await ask.call(comments.deleteComment, subjectOf(ask))),
    ...reactionsAt(path, subjectOf),
  };
}

function reactionsAt(path: string, subjectOf: (ask: Ask) => Subject): Endpoints {
  return {
    [`GET ${path}/reactions`]: async (ask) => {
      const { number, comment = null } = subjectOf(ask);
      const wanted = (await ask.call(comments.readConversation, { number })).reactions
        .filter((reaction) => reaction.comment === comment)
        .filter(({ content }) => content === (ask.query.content ?? content));
      return paged(ask, wanted, (reaction) => reactionPayload(ask, reaction));
    },
    [`POST ${path}/reactions`]: async (ask) => {
      const { reaction } = await ask.call(reactions.addReaction, { content: ask.body.content, ...subjectOf(ask) });
      return created(reactionPayload(ask, reaction));
    },
    [`DELETE ${path}/reactions/{reaction}`]: async (ask) => {
      await ask.call(reactions.removeReaction, { ...subjectOf(ask), reaction: ask.path.reaction });
      return undefined;
    },
  };
}

function reactionPayload({ app }: Ask, reaction: ReactionSummary): JsonObject {
  const { id, content, created_at, author, author_id } = reaction;
  return { id, content, created_at, user: userPayload(app.url, { id: author_id, name: author }) };
}

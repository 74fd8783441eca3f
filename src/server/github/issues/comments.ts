// Comments in the conversation, and reactions to anything.
import type { JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { commentPayload, reviewCommentPayload } from "../../../forge/github/conversation.ts";
import { findComment } from "../../../forge/issues/comments.ts";
import { issueById } from "../../../forge/issues/issues.ts";
import { githubUser } from "../../../github/users.ts";
import * as comments from "../../../operations/issues/comments.ts";
import { showIssue } from "../../../operations/issues/issues.ts";
import * as reactions from "../../../operations/issues/reactions.ts";
import type { ReactionSummary } from "../../../operations/issues/shapes.ts";
import { created, type Endpoints, type GitHubContext } from "../context.ts";
import { paged } from "../pagination.ts";

/** What can be reacted to: an issue or pull request, or with `comment` one of its comments. */
type Subject = { number: number; comment?: number };

export const COMMENT_ENDPOINTS: Endpoints = {
  ...oneComment("issues"),
  ...oneComment("pulls"),
  ...reactionsAt("/issues/{number}", ({ path }) => ({ number: Number(path.number) })),

  "GET /issues/{number}/comments": async (context) => {
    const since = Date.parse(context.query.since ?? "") || 0;
    const conversation = await context.forward(comments.readConversation, context.path);
    const recent = conversation.comments.filter(({ updated_at }) => Date.parse(updated_at) >= since);
    return paged(context, recent, (comment) => presentComment(context, comment));
  },
  "POST /issues/{number}/comments": async (context) => {
    return created(
      presentComment(
        context,
        (await context.forward(comments.addComment, { ...context.body, ...context.path })).comment,
      ),
    );
  },
};

export function presentComment({ app, repository }: GitHubContext, { id }: { id: number }): JsonObject {
  const comment = findComment(app.db, repository, id);
  return (comment.threadId === null ? commentPayload : reviewCommentPayload)(app, repository, comment);
}

/** The conversation's comments are under `issues`, and those on the diff under `pulls`. */
function oneComment(kind: "issues" | "pulls"): Endpoints {
  const subjectOf = ({ app, repository, path }: GitHubContext): Required<Subject> => {
    const { id, issueId, threadId } = findComment(app.db, repository, Number(path.id));
    if ((threadId === null) !== (kind === "issues")) refuse("not_found", `There is no comment ${id} under ${kind}.`);
    return { number: issueById(app.db, issueId).number, comment: id };
  };
  const path = `/${kind}/comments/{id}`;
  return {
    [`GET ${path}`]: async (context) => {
      const subject = subjectOf(context);
      await context.call(showIssue, subject);
      return presentComment(context, { id: subject.comment });
    },
    [`PATCH ${path}`]: async (context) => {
      return presentComment(
        context,
        (await context.forward(comments.editComment, { ...context.body, ...subjectOf(context) })).comment,
      );
    },
    [`DELETE ${path}`]: async (context) => void (await context.call(comments.deleteComment, subjectOf(context))),
    ...reactionsAt(path, subjectOf),
  };
}

function reactionsAt(path: string, subjectOf: (context: GitHubContext) => Subject): Endpoints {
  return {
    [`GET ${path}/reactions`]: async (context) => {
      const { number, comment = null } = subjectOf(context);
      const wanted = (await context.call(comments.readConversation, { number })).reactions
        .filter((reaction) => reaction.comment === comment)
        .filter(({ content }) => content === (context.query.content ?? content));
      return paged(context, wanted, (reaction) => reactionPayload(context, reaction));
    },
    [`POST ${path}/reactions`]: async (context) => {
      const { reaction } = await context.forward(reactions.addReaction, {
        content: context.body.content,
        ...subjectOf(context),
      });
      return created(reactionPayload(context, reaction));
    },
    [`DELETE ${path}/reactions/{reaction}`]: async (context) => {
      await context.forward(reactions.removeReaction, { ...subjectOf(context), reaction: context.path.reaction });
      return undefined;
    },
  };
}

function reactionPayload({ app }: GitHubContext, reaction: ReactionSummary): JsonObject {
  const { id, content, created_at, author, author_id } = reaction;
  return { id, content, created_at, user: githubUser(app.url, { id: author_id, name: author }) };
}

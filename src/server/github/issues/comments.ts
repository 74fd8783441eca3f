// Comments in the conversation, and reactions to anything.
import { refuse } from "../../../common/refusal.ts";
import type { DetailedComment } from "../../../forge/issues/details.ts";
import { type GitHubComment, githubComment, githubReaction } from "../../../github/comments.ts";
import { queryComment, queryComments, queryReactions } from "../../../operations/issues/comment-queries.ts";
import * as comments from "../../../operations/issues/comments.ts";
import * as reactions from "../../../operations/issues/reactions.ts";
import { RECORD } from "../../../operations/records.ts";
import { created, type Endpoints, type GitHubContext } from "../context.ts";
import { pageOf, pageResponse } from "../pagination.ts";
import { numberOf } from "./issues.ts";

/** What can be reacted to: an issue or pull request, or with `comment` one of its comments. */
type Subject = { number: number | string; comment?: number };

export const COMMENT_ENDPOINTS: Endpoints = {
  ...oneComment("issues"),
  ...oneComment("pulls"),
  ...reactionsAt("/issues/{number}", async (context) => numberOf(context)),

  "GET /issues/{number}/comments": async (context) => {
    const found = await context.call(queryComments, {
      ...numberOf(context),
      since: context.query.since,
      ...pageOf(context),
    });
    return pageResponse(
      context,
      found,
      found.rows.map((comment) => presentComment(context, comment)),
    );
  },
  "POST /issues/{number}/comments": async (context) => {
    const added = await context.forward(comments.addComment, { ...numberOf(context), body: context.body.body });
    return created(presentComment(context, added[RECORD]));
  },
};

export function presentComment({ app, repository }: GitHubContext, comment: DetailedComment): GitHubComment {
  return githubComment(app.url, repository, comment);
}

/** The conversation's comments are under `issues`, and those on the diff under `pulls`. */
function oneComment(kind: "issues" | "pulls"): Endpoints {
  const commentOf = async ({ call, params: { id = "" } }: GitHubContext): Promise<DetailedComment> => {
    const comment = await call(queryComment, { comment: id });
    const isHere = (comment.threadId === null) === (kind === "issues");
    return isHere ? comment : refuse("not_found", `There is no comment ${id} under ${kind}.`);
  };
  const subjectOf = async (context: GitHubContext): Promise<Required<Subject>> => {
    const { id, issue } = await commentOf(context);
    return { number: issue.number, comment: id };
  };
  const path = `/${kind}/comments/{id}`;
  return {
    [`GET ${path}`]: async (context) => presentComment(context, await commentOf(context)),
    [`PATCH ${path}`]: async (context) => {
      const edited = await context.forward(comments.editComment, {
        ...(await subjectOf(context)),
        body: context.body.body,
      });
      return presentComment(context, edited[RECORD]);
    },
    [`DELETE ${path}`]: async (context) => void (await context.call(comments.deleteComment, await subjectOf(context))),
    ...reactionsAt(path, subjectOf),
  };
}

function reactionsAt(path: string, subjectOf: (context: GitHubContext) => Promise<Subject>): Endpoints {
  return {
    [`GET ${path}/reactions`]: async (context) => {
      const search = { ...(await subjectOf(context)), content: context.query.content, ...pageOf(context) };
      const found = await context.forward(queryReactions, search);
      return pageResponse(
        context,
        found,
        found.rows.map((reaction) => githubReaction(context.app.url, context.repository, reaction)),
      );
    },
    [`POST ${path}/reactions`]: async (context) => {
      const wanted = { ...(await subjectOf(context)), content: context.body.content };
      const added = await context.forward(reactions.addReaction, wanted);
      return created(githubReaction(context.app.url, context.repository, added[RECORD]));
    },
    [`DELETE ${path}/reactions/{reaction}`]: async (context) => {
      const { reaction = "" } = context.params;
      await context.call(reactions.removeReaction, { ...(await subjectOf(context)), reaction });
      return undefined;
    },
  };
}

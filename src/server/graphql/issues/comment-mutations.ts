// Writing, changing and hiding comments, in a conversation and on a diff.
import type { HidingReason } from "../../../common/hiding-reasons.ts";
import type { DetailedComment } from "../../../forge/issues/details.ts";
import type { Repository } from "../../../forge/repositories.ts";
import type { NodeType } from "../../../github/node-ids.ts";
import { addComment, deleteComment, editComment, hideComment } from "../../../operations/issues/comments.ts";
import { RECORD } from "../../../operations/records.ts";
import { encodeCursor } from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import { type Definition, enumType, mutation } from "../definitions.ts";
import { loadIssue, requireNode } from "../lookup.ts";
import { type CommentNode, held, type IssueNode } from "../nodes.ts";

const CLASSIFIERS = {
  OUTDATED: "outdated",
  RESOLVED: "resolved",
  DUPLICATE: "duplicate",
  OFF_TOPIC: "off-topic",
  LOW_QUALITY: "low-quality",
  SPAM: "spam",
  ABUSE: "abuse",
} as const;

export function commentNode(repository: Repository, { [RECORD]: comment }: { [RECORD]: DetailedComment }): CommentNode {
  return held(comment.threadId ? "PullRequestReviewComment" : "IssueComment", repository, comment);
}

async function edit(context: GraphQLContext, id: string, type: NodeType, body: string): Promise<CommentNode> {
  const { repository, id: comment } = await requireNode<CommentNode>(context, id, type);
  return commentNode(repository, await context.call(editComment, repository, { comment, body }));
}

async function remove(context: GraphQLContext, id: string, type: NodeType): Promise<object> {
  const { repository, id: comment } = await requireNode<CommentNode>(context, id, type);
  return context.call(deleteComment, repository, { comment });
}

async function hide(context: GraphQLContext, id: string, reason?: HidingReason): Promise<CommentNode> {
  const comment = await requireNode<CommentNode>(context, id, "IssueComment", "PullRequestReviewComment");
  const { repository } = comment;
  return commentNode(repository, await context.call(hideComment, repository, { comment: comment.id, reason }));
}

export const COMMENT_MUTATIONS: Definition[] = [
  mutation("addComment", {
    input: "subjectId: ID!, body: String!",
    payload: "commentEdge: IssueCommentEdge, subject: Node",
    run: async (context, { subjectId, body }: { subjectId: string; body: string }) => {
      const issue = await requireNode<IssueNode>(context, subjectId, "Issue", "PullRequest");
      const { repository, number } = issue;
      const node = commentNode(repository, await context.call(addComment, repository, { number, body }));
      const cursor = encodeCursor(issue.comments.inConversation, node.id);
      return { commentEdge: { node, cursor }, subject: () => loadIssue(context, repository, issue.id) };
    },
  }),
  mutation("updateIssueComment", {
    input: "id: ID!, body: String!",
    payload: "issueComment: IssueComment",
    run: async (context, { id, body }: { id: string; body: string }) => {
      return { issueComment: await edit(context, id, "IssueComment", body) };
    },
  }),
  mutation("deleteIssueComment", {
    input: "id: ID!",
    run: (context, { id }: { id: string }) => remove(context, id, "IssueComment"),
  }),
  mutation("updatePullRequestReviewComment", {
    input: "pullRequestReviewCommentId: ID!, body: String!",
    payload: "pullRequestReviewComment: PullRequestReviewComment",
    run: async (
      context,
      { pullRequestReviewCommentId: id, body }: { pullRequestReviewCommentId: string; body: string },
    ) => {
      return { pullRequestReviewComment: await edit(context, id, "PullRequestReviewComment", body) };
    },
  }),
  mutation("deletePullRequestReviewComment", {
    input: "id: ID!",
    run: (context, { id }: { id: string }) => remove(context, id, "PullRequestReviewComment"),
  }),
  enumType("ReportedContentClassifiers", CLASSIFIERS),
  mutation("minimizeComment", {
    input: "subjectId: ID!, classifier: ReportedContentClassifiers!",
    payload: "minimizedComment: Minimizable",
    run: async (context, { subjectId, classifier }: { subjectId: string; classifier: keyof typeof CLASSIFIERS }) => {
      return { minimizedComment: await hide(context, subjectId, CLASSIFIERS[classifier]) };
    },
  }),
  mutation("unminimizeComment", {
    input: "subjectId: ID!",
    payload: "unminimizedComment: Minimizable",
    run: async (context, { subjectId }: { subjectId: string }) => ({
      unminimizedComment: await hide(context, subjectId),
    }),
  }),
].flat();

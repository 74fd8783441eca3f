// Comments in a conversation, and what those on a diff share with them.
import { issuePath } from "../../../common/links.ts";
import { connectionType } from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import { type Definition, type Fields, interfaceType, objectType } from "../definitions.ts";
import { issueOf } from "../lookup.ts";
import { type CommentNode, FULL_DATABASE_ID, type Held, IN_REPOSITORY } from "../nodes.ts";
import { REACTABLE } from "./reactions.ts";
import { isViewers, mayLookAfter, WRITING } from "./writing.ts";

async function mayChange(comment: CommentNode, context: GraphQLContext): Promise<boolean> {
  return mayLookAfter(comment, (await issueOf(context, comment)).kind, context);
}

/** `url` and `resourcePath`, for something on the page of an issue or pull request. */
export function anchorFields(prefix: string): Fields<Held<{ id: number; issueId: number }>> {
  const pathOf = async (part: Held<{ id: number; issueId: number }>, context: GraphQLContext): Promise<string> => {
    return `${issuePath(part.repository, await issueOf(context, part))}#${prefix}-${part.id}`;
  };
  return {
    "resourcePath: URI!": pathOf,
    "url: URI!": async (part, context) => context.app.url + (await pathOf(part, context)),
  };
}

const MINIMIZABLE: Fields<CommentNode> = {
  "isMinimized: Boolean!": ({ hiddenAs }) => hiddenAs !== null,
  "minimizedReason: String": ({ hiddenAs }) => hiddenAs,
  "viewerCanMinimize: Boolean!": mayChange,
};

export const COMMENT_INTERFACES = "Node & Comment & Minimizable & Reactable & RepositoryNode";

export const COMMENT_FIELDS: Fields<CommentNode> = {
  ...WRITING,
  ...MINIMIZABLE,
  ...REACTABLE,
  ...FULL_DATABASE_ID,
  ...IN_REPOSITORY,
  ...anchorFields("comment"),
  "lastEditedAt: DateTime": ({ createdAt, updatedAt }) => (updatedAt === createdAt ? null : updatedAt),
  "viewerCanUpdate: Boolean!": (comment, context) => isViewers(comment, context) && mayChange(comment, context),
  "viewerCanDelete: Boolean!": mayChange,
};

export const COMMENTS: Definition[] = [
  interfaceType("Minimizable", MINIMIZABLE),
  objectType<CommentNode>(`IssueComment implements ${COMMENT_INTERFACES}`, {
    ...COMMENT_FIELDS,
    "issue: Issue!": (comment, context) => issueOf(context, comment),
    "pullRequest: PullRequest": async (comment, context) => {
      const issue = await issueOf(context, comment);
      return issue.kind === "pull" ? issue : null;
    },
  }),
  "enum IssueCommentOrderField { UPDATED_AT }",
  "input IssueCommentOrder { field: IssueCommentOrderField!, direction: OrderDirection! }",
  ...connectionType("IssueComment"),
];

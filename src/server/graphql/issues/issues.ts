// Issues, and the fields that pull requests share with them.
import { issuePath } from "../../../common/links.ts";
import type { Template } from "../../../forge/issues/templates/parse.ts";
import type { Repository } from "../../../forge/repositories.ts";
import { WHOLE } from "../../../operations/batch-query.ts";
import { batchCommentOutlines, batchIssuesByNumber } from "../../../operations/issues/issue-batches.ts";
import { batchClosingPulls } from "../../../operations/pulls/pull-batches.ts";
import { queryIssueTemplates, queryPullTemplate } from "../../../operations/repositories/repository-batches.ts";
import { listConnection, type Ordering, type Paging, sorted } from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import {
  type Definition,
  enumType,
  enumValue,
  extension,
  type Fields,
  interfaceType,
  objectType,
} from "../definitions.ts";
import { unresolved } from "../errors.ts";
import { loadComment, loadIssue } from "../lookup.ts";
import * as nodes from "../nodes.ts";
import { LABELABLE } from "./labels.ts";
import { ISSUE_LISTS, issueLists } from "./lists.ts";
import { REACTABLE } from "./reactions.ts";
import { mayLookAfter, WRITING } from "./writing.ts";

type IssueNode = nodes.IssueNode;
type Numbered = { number: number };

export const LOCK_REASONS = {
  OFF_TOPIC: "off-topic",
  TOO_HEATED: "too heated",
  RESOLVED: "resolved",
  SPAM: "spam",
} as const;

export const CLOSABLE: Fields<{ state: string; closedAt: number | null }> = {
  "closed: Boolean!": ({ state }) => state === "closed",
  "closedAt: DateTime": ({ closedAt }) => closedAt,
};

const LOCKABLE: Fields<IssueNode> = {
  "locked: Boolean!": ({ isLocked }) => isLocked,
  "activeLockReason: LockReason": ({ lockReason }) => enumValue(LOCK_REASONS, lockReason),
};

const ASSIGNABLE: Fields<IssueNode> = {
  "assignees: UserConnection!": ({ assignees }, _, paging: Paging) =>
    listConnection(assignees, paging, nodes.accountNode),
};

export const SHARED_INTERFACES =
  "Node & Assignable & Closable & Comment & Labelable & Lockable & Reactable & RepositoryNode & UniformResourceLocatable";

export const SHARED_FIELDS: Fields<IssueNode> = {
  ...WRITING,
  ...CLOSABLE,
  ...LOCKABLE,
  ...ASSIGNABLE,
  ...LABELABLE,
  ...REACTABLE,
  ...nodes.FULL_DATABASE_ID,
  ...nodes.IN_REPOSITORY,
  ...nodes.addressFields<IssueNode>((issue) => issuePath(issue.repository, issue)),
  "number: Int!": ({ number }) => number,
  "title: String!": ({ title }) => title,
  "milestone: Milestone": ({ repository, milestone }) => milestone && nodes.held("Milestone", repository, milestone),
  "viewerCanUpdate: Boolean!": (issue, context) => mayLookAfter(issue, issue.kind, context),
  "comments(orderBy: IssueCommentOrder): IssueCommentConnection!": async (
    { id, repository, commentCount },
    context,
    search: Paging & { orderBy?: Ordering<"UPDATED_AT"> },
  ) => {
    const all = commentCount > 0 ? await context.load(batchCommentOutlines, repository, id) : undefined;
    const comments = all?.filter(({ threadId }) => threadId === null) ?? [];
    const ordered = search.orderBy
      ? sorted(comments, search.orderBy, { UPDATED_AT: (each) => each.updatedAt })
      : comments;
    return listConnection(ordered, search, (comment) => loadComment(context, repository, comment.id));
  },
};

const ISSUE = objectType<IssueNode>(`Issue implements ${SHARED_INTERFACES}`, {
  ...SHARED_FIELDS,
  "state: IssueState!": ({ state }) => state.toUpperCase(),
  "stateReason: IssueStateReason": ({ stateReason }) => stateReason?.toUpperCase(),
  "closedByPullRequestsReferences(includeClosedPrs: Boolean = false): PullRequestConnection": async (
    { repository, number },
    context,
    search: Paging & { includeClosedPrs: boolean },
  ) => {
    const all = (await context.load(batchClosingPulls, repository, number)) ?? [];
    const pulls = all.filter(({ state, mergedAt }) => search.includeClosedPrs || state === "open" || mergedAt !== null);
    return listConnection(pulls, search, ({ id }) => loadIssue(context, repository, id));
  },
});

export async function numbered(
  context: GraphQLContext,
  repository: Repository,
  number: number,
  type?: "Issue" | "PullRequest",
): Promise<IssueNode> {
  const issue = await context.load(batchIssuesByNumber, repository, number);
  const node = issue && nodes.issueNode(repository, issue);
  if (node && node.__typename === (type ?? node.__typename)) return node;
  const what = { Issue: "an Issue", PullRequest: "a PullRequest", either: "an issue or pull request" }[
    type ?? "either"
  ];
  return unresolved(`${what} with the number of ${number}`);
}

const TEMPLATE = objectType<Template>("IssueTemplate", {
  "name: String!": ({ name }) => name,
  "filename: String!": ({ file }) => file,
  "about: String": ({ about }) => about,
  "title: String": ({ title }) => title,
  "body: String": ({ body }) => body,
});

export const ISSUES: Definition[] = [
  ISSUE,
  TEMPLATE,
  ...ISSUE_LISTS,
  interfaceType("Comment", WRITING),
  interfaceType("Closable", CLOSABLE),
  interfaceType("Lockable", LOCKABLE),
  interfaceType("Assignable", ASSIGNABLE),
  enumType("LockReason", LOCK_REASONS),
  "enum IssueStateReason { COMPLETED NOT_PLANNED REOPENED }",
  "enum CommentAuthorAssociation { OWNER MEMBER COLLABORATOR CONTRIBUTOR NONE }",
  "union IssueOrPullRequest = Issue | PullRequest",
  "type PullRequestTemplate { filename: String body: String }",
  "type RepositoryContactLink { name: String! about: String! url: URI! }",
  extension<Repository>("Repository", {
    ...issueLists<Repository>((repository) => ({ repository })),
    "issue(number: Int!): Issue": (repository, context, { number }: Numbered) => {
      return numbered(context, repository, number, "Issue");
    },
    "pullRequest(number: Int!): PullRequest": (repository, context, { number }: Numbered) => {
      return numbered(context, repository, number, "PullRequest");
    },
    "issueOrPullRequest(number: Int!): IssueOrPullRequest": (repository, context, { number }: Numbered) => {
      return numbered(context, repository, number);
    },
    // As on GitHub, forms are left out: a client could not fill one in.
    "issueTemplates: [IssueTemplate!]": async (repository, context) => {
      return (await context.load(queryIssueTemplates, repository, WHOLE))?.templates.filter(({ fields }) => !fields);
    },
    "isBlankIssuesEnabled: Boolean!": async (repository, context) => {
      return (await context.load(queryIssueTemplates, repository, WHOLE))?.blank_issues_enabled;
    },
    "contactLinks: [RepositoryContactLink!]": async (repository, context) => {
      return (await context.load(queryIssueTemplates, repository, WHOLE))?.contact_links;
    },
    "pullRequestTemplates: [PullRequestTemplate!]": async (repository, context) => {
      const body = await context.load(queryPullTemplate, repository, WHOLE);
      return body === undefined ? [] : [{ filename: "pull_request_template.md", body }];
    },
  }),
];

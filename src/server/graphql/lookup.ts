// From an id to the node that it names. What the caller may not see is not found.
import type { RepositoryAbility } from "../../accounts/abilities.ts";
import { JOB_ACTOR_NAME } from "../../accounts/actor.ts";
import type { Repository } from "../../forge/repositories.ts";
import { isSha } from "../../git/refs.ts";
import { type NodeType, parseNodeId } from "../../github/node-ids.ts";
import { batchAccounts, batchTeams } from "../../operations/accounts/account-batches.ts";
import { type BatchQuery, WHOLE } from "../../operations/batch-query.ts";
import * as issues from "../../operations/issues/issue-batches.ts";
import { batchStatuses } from "../../operations/pulls/check-batches.ts";
import { queryCheckRun } from "../../operations/pulls/check-queries.ts";
import * as pulls from "../../operations/pulls/pull-batches.ts";
import { batchReleases, batchReleasesOfAssets } from "../../operations/releases/release-batches.ts";
import { batchObjects, batchRefs } from "../../operations/repositories/git-batches.ts";
import { batchAbilities, batchRepositories } from "../../operations/repositories/repository-batches.ts";
import type { GraphQLContext } from "./context.ts";
import { unresolved } from "./errors.ts";
import * as nodes from "./nodes.ts";

type Found = { __typename: string } | undefined;
type Finder = (context: GraphQLContext, repository: Repository, key: string) => Promise<Found>;

export async function may(
  context: GraphQLContext,
  repository: Repository,
  ability: RepositoryAbility,
): Promise<boolean> {
  return (await context.load(batchAbilities, repository, ability)) === true;
}

export async function loadIssue(
  context: GraphQLContext,
  repository: Repository,
  id: number,
): Promise<nodes.IssueNode | undefined> {
  const issue = await context.load(issues.batchIssues, repository, id);
  return issue && nodes.issueNode(repository, issue);
}

/** The issue or pull request that a comment, a review or a thread is on. */
export async function issueOf(
  context: GraphQLContext,
  part: nodes.Held<{ issueId: number }>,
): Promise<nodes.IssueNode> {
  return (await loadIssue(context, part.repository, part.issueId)) ?? unresolved("an issue or pull request");
}

export async function loadComment(
  context: GraphQLContext,
  repository: Repository,
  id: number,
): Promise<nodes.CommentNode | undefined> {
  const comment = await context.load(issues.batchComments, repository, id);
  return comment && nodes.held(comment.threadId ? "PullRequestReviewComment" : "IssueComment", repository, comment);
}

export async function loadObject(
  context: GraphQLContext,
  repository: Repository,
  expression: string,
): Promise<nodes.ObjectNode | undefined> {
  const object = await context.load(batchObjects, repository, expression);
  return object && nodes.objectNode(repository, object);
}

export async function loadRef(
  context: GraphQLContext,
  repository: Repository,
  name: string,
): Promise<nodes.RefNode | undefined> {
  const pointer = await context.load(batchRefs, repository, name);
  return pointer && nodes.held("Ref", repository, pointer);
}

/** For a query whose key is the row's id. */
export function loader<Row extends object>(type: NodeType, query: BatchQuery<number, Row>) {
  return async (context: GraphQLContext, repository: Repository, id: number | string) => {
    const row = await context.load(query, repository, Number(id));
    return row && nodes.held(type, repository, row);
  };
}

export const loadReview = loader("PullRequestReview", pulls.batchReviews);
export const loadThread = loader("PullRequestReviewThread", pulls.batchThreads);

function among(type: NodeType, query: BatchQuery<typeof WHOLE, { id: number }[]>): Finder {
  return async (context, repository, key) => {
    const row = (await context.load(query, repository, WHOLE))?.find(({ id }) => id === Number(key));
    return row && nodes.held(type, repository, row);
  };
}

const findIssue: Finder = (context, repository, key) => loadIssue(context, repository, Number(key));
const findComment: Finder = (context, repository, key) => loadComment(context, repository, Number(key));
const findObject: Finder = async (context, repository, key) => {
  return isSha(key) ? loadObject(context, repository, key) : undefined;
};

const FINDERS: Partial<Record<NodeType, Finder>> = {
  Issue: findIssue,
  PullRequest: findIssue,
  IssueComment: findComment,
  PullRequestReviewComment: findComment,
  PullRequestReview: loadReview,
  PullRequestReviewThread: loadThread,
  Label: among("Label", issues.queryLabels),
  Milestone: among("Milestone", issues.queryMilestones),
  Reaction: loader("Reaction", issues.batchReactions),
  Ref: loadRef,
  Commit: findObject,
  Tree: findObject,
  Blob: findObject,
  Tag: findObject,
  CheckRun: async (context, repository, id) => {
    return nodes.held("CheckRun", repository, await context.call(queryCheckRun, repository, { id }));
  },
  StatusContext: loader("StatusContext", batchStatuses),
  MergeQueueEntry: among("MergeQueueEntry", pulls.queryQueueEntries),
  MergeQueue: async (context, repository, branch) => {
    const protection = await context.load(pulls.batchProtections, repository, branch);
    return protection?.usesQueue ? nodes.held("MergeQueue", repository, { branch }) : undefined;
  },
  Release: loader("Release", batchReleases),
  ReleaseAsset: async (context, repository, key) => {
    const release = await context.load(batchReleasesOfAssets, repository, Number(key));
    const asset = release?.assets.find(({ id }) => id === Number(key));
    return asset && nodes.held("ReleaseAsset", repository, { ...asset, release });
  },
};

async function find(context: GraphQLContext, type: NodeType, id: number, key?: string): Promise<Found> {
  if (type === "Bot" && id === 0) return nodes.accountNode({ id, name: JOB_ACTOR_NAME });
  if (type === "User" || type === "Organization" || type === "Bot") {
    const account = await context.loadOpen(batchAccounts, id);
    return account && nodes.accountNode(account);
  }
  if (type === "Team") {
    const team = await context.loadOpen(batchTeams, id);
    return team && { ...team, __typename: type };
  }
  const repository = await context.loadOpen(batchRepositories, id);
  if (type === "Repository") return repository && nodes.repositoryNode(repository);
  return repository && key !== undefined ? FINDERS[type]?.(context, repository, key) : undefined;
}

/** Of one of `types`, if any are given. The caller says what such a node is. */
export async function requireNode<Node = object>(
  context: GraphQLContext,
  id: string,
  ...types: NodeType[]
): Promise<Node> {
  const address = parseNodeId(id);
  const isWanted = address && (types.length === 0 || types.includes(address.type));
  const node = isWanted ? await find(context, address.type, address.id, address.key) : undefined;
  if (node && node.__typename === address?.type) return node as Node;
  return unresolved(`${types.length > 0 ? types.join(" or ") : "a"} node with the global id of '${id.slice(0, 200)}'`);
}

/** Labels or milestones, which have to be those of the repository that they are used in. */
export function requireOwnNodes<Node extends nodes.Held<object>>(
  context: GraphQLContext,
  repository: Repository,
  ids: string[],
  type: NodeType,
): Promise<Node[]> {
  const requireOwn = async (id: string): Promise<Node> => {
    if (parseNodeId(id)?.id === repository.id) return requireNode<Node>(context, id, type);
    return unresolved(`${type} node of ${repository.fullName} with the global id of '${id.slice(0, 200)}'`);
  };
  return Promise.all(ids.map(requireOwn));
}

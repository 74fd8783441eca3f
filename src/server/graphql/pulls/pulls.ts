// A pull request's branches, commits and files. Its reviews, checks and merging are added by the files beside this.

import { issuePath } from "../../../common/links.ts";
import { numbersClosedBy } from "../../../forge/issues/keywords.ts";
import { MOST_COMMITS_LISTED } from "../../../forge/pulls/divergence.ts";
import { isFromFork, type Pull } from "../../../forge/pulls/pulls.ts";
import type { Repository } from "../../../forge/repositories.ts";
import type { Commit } from "../../../git/commits.ts";
import type { ChangedFile } from "../../../git/diff.ts";
import { BRANCHES, branchOf } from "../../../git/refs.ts";
import { batchAccountsByName } from "../../../operations/accounts/account-batches.ts";
import { batchIssuesByNumber } from "../../../operations/issues/issue-batches.ts";
import { batchPullsOfCommits, queryPullCommits, queryPullFiles } from "../../../operations/pulls/pull-batches.ts";
import { batchRepositories } from "../../../operations/repositories/repository-batches.ts";
import * as connections from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import { type Definition, enumType, enumValue, extension, objectType } from "../definitions.ts";
import { SHARED_FIELDS, SHARED_INTERFACES } from "../issues/issues.ts";
import { issueConnection, PULL_SEARCH } from "../issues/lists.ts";
import { loadIssue, loadRef } from "../lookup.ts";
import {
  accountNode,
  addressFields,
  type CommitNode,
  commitNode,
  issueNode,
  type PullNode,
  type RefNode,
} from "../nodes.ts";

type Paging = connections.Paging;
type PullCommit = { pull: PullNode; commit: CommitNode };

const CHANGE_TYPES = { ADDED: "added", DELETED: "removed", MODIFIED: "modified", RENAMED: "renamed" };
const SORTS = { CREATED_AT: ({ number }: Pull) => number, UPDATED_AT: ({ updatedAt }: Pull) => updatedAt };

/** A fork may be closed to somebody who can read what it proposes. */
function headRepositoryOf(pull: PullNode, context: GraphQLContext): Repository | Promise<Repository | undefined> {
  return isFromFork(pull) ? context.loadOpen(batchRepositories, pull.headRepositoryId ?? 0) : pull.repository;
}

export function headCommitOf(pull: PullNode): CommitNode {
  return { ...commitNode(pull.repository, pull.headSha), pull };
}

function commitsOf(pull: PullNode, context: GraphQLContext, paging: Paging): connections.Connection {
  const { repository, number, commits: total, headSha } = pull;
  const count = (): number => total;
  // This is how gh gets at the checks of each pull request in a list, so it needs no git.
  if (paging.last === 1 && !paging.after && !paging.before && total > 0) {
    const nodes: PullCommit[] = [{ pull, commit: headCommitOf(pull) }];
    const cursorAt = (): string => connections.encodeCursor(Math.min(total, MOST_COMMITS_LISTED) - 1);
    return { count, slice: () => ({ nodes, cursorAt, hasNextPage: false, hasPreviousPage: total > 1 }) };
  }
  const toNode = (details: Commit): PullCommit => {
    return { pull, commit: { ...commitNode(repository, details), pull: details.sha === headSha ? pull : undefined } };
  };
  const slice = async (): Promise<connections.Slice> => {
    return connections
      .listConnection(await context.call(queryPullCommits, repository, { number }), paging, toNode)
      .slice();
  };
  return { count, slice: connections.once(slice) };
}

const PULL = objectType<PullNode>(`PullRequest implements ${SHARED_INTERFACES}`, {
  ...SHARED_FIELDS,
  "permalink: URI!": (pull, { app }) => app.url + issuePath(pull.repository, pull),
  "state: PullRequestState!": ({ state, mergedAt }) => (mergedAt === null ? state.toUpperCase() : "MERGED"),
  "isDraft: Boolean!": ({ isDraft }) => isDraft,
  "totalCommentsCount: Int": ({ commentCount }) => commentCount,

  "baseRepository: Repository": ({ repository }) => repository,
  "baseRefName: String!": ({ baseBranch }) => baseBranch,
  "baseRefOid: GitObjectID!": ({ baseSha }) => baseSha,
  "baseRef: Ref": ({ repository, baseBranch }, context) => loadRef(context, repository, BRANCHES + baseBranch),
  "headRepository: Repository": headRepositoryOf,
  "headRepositoryOwner: RepositoryOwner": async ({ headOwner }, context) => {
    const owner = await context.loadOpen(batchAccountsByName, headOwner);
    return owner && accountNode(owner);
  },
  "headRefName: String!": ({ headBranch }) => headBranch,
  "headRefOid: GitObjectID!": ({ headSha }) => headSha,
  "headRef: Ref": async (pull, context) => {
    const repository = await headRepositoryOf(pull, context);
    return repository && loadRef(context, repository, BRANCHES + pull.headBranch);
  },
  "isCrossRepository: Boolean!": isFromFork,
  // gh takes it to mean that they can push to the fork, which here they never can.
  "maintainerCanModify: Boolean!": () => false,

  "additions: Int!": ({ additions }) => additions,
  "deletions: Int!": ({ deletions }) => deletions,
  "changedFiles: Int!": ({ changedFiles }) => changedFiles,
  "commits: PullRequestCommitConnection!": commitsOf,
  "files: PullRequestChangedFileConnection": async ({ repository, number }, context, paging: Paging) => {
    return connections.listConnection(await context.call(queryPullFiles, repository, { number }), paging);
  },
  "closingIssuesReferences: IssueConnection": async ({ repository, body, baseBranch }, context, paging: Paging) => {
    const numbers =
      baseBranch === repository.defaultBranch ? numbersClosedBy(body).slice(0, connections.LARGEST_PAGE) : [];
    const named = await Promise.all(numbers.map((number) => context.load(batchIssuesByNumber, repository, number)));
    const issues = named.flatMap((issue) => (issue?.kind === "issue" ? issueNode(repository, issue) : []));
    return connections.listConnection(issues, paging);
  },
});

export const PULLS: Definition[] = [
  PULL,
  objectType<PullCommit>("PullRequestCommit", {
    "commit: Commit!": ({ commit }) => commit,
    "pullRequest: PullRequest!": ({ pull }) => pull,
    ...addressFields<PullCommit>(({ pull, commit }) => `/${pull.repository.fullName}/commit/${commit.sha}`),
  }),
  objectType<ChangedFile>("PullRequestChangedFile", {
    "path: String!": ({ path }) => path,
    "additions: Int!": ({ additions }) => additions,
    "deletions: Int!": ({ deletions }) => deletions,
    "changeType: PatchStatus!": ({ status }) => enumValue(CHANGE_TYPES, status),
  }),
  enumType("PatchStatus", CHANGE_TYPES),
  enumType("PullRequestOrderField", SORTS),
  "input PullRequestOrder { field: PullRequestOrderField!, direction: OrderDirection! }",
  ...connections.connectionType("PullRequestCommit"),
  ...connections.connectionType("PullRequestChangedFile"),
  extension<CommitNode>("Commit", {
    "associatedPullRequests(orderBy: PullRequestOrder = { field: CREATED_AT, direction: ASC }): PullRequestConnection":
      async ({ repository, sha }, context, search: Paging & { orderBy?: connections.Ordering<keyof typeof SORTS> }) => {
        const pulls = (await context.load(batchPullsOfCommits, repository, sha)) ?? [];
        const ordered = search.orderBy ? connections.sorted(pulls, search.orderBy, SORTS) : pulls;
        return connections.listConnection(ordered, search, ({ id }) => loadIssue(context, repository, id));
      },
  }),
  extension<RefNode>("Ref", {
    [`associatedPullRequests(${PULL_SEARCH}): PullRequestConnection!`]: (
      { repository, ref },
      context,
      search: Paging & { headRefName?: string },
    ) => {
      const branch = branchOf(ref);
      if (!branch || branch !== (search.headRefName ?? branch)) return connections.EMPTY_CONNECTION;
      return issueConnection(
        context,
        "pull",
        { repository, within: { head: `${repository.owner}:${branch}` } },
        search,
      );
    },
  }),
];

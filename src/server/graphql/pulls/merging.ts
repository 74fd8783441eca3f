// Whether a pull request can be merged, and merging it: at once, when it is ready, or through a queue.
import { firstLine } from "../../../common/words.ts";
import type { AutoMerge } from "../../../forge/auto-merge/records.ts";
import { allowedMethods } from "../../../forge/pulls/merge-methods.ts";
import type { MergeMethod } from "../../../forge/pulls/pulls.ts";
import type { Entry } from "../../../forge/queue/entries.ts";
import type { Repository } from "../../../forge/repositories.ts";
import { nodeId } from "../../../github/node-ids.ts";
import { WHOLE } from "../../../operations/batch-query.ts";
import { disableAutoMerge, enableAutoMerge } from "../../../operations/pulls/auto-merge.ts";
import { addToMergeQueue, removeFromMergeQueue } from "../../../operations/pulls/protection.ts";
import * as batches from "../../../operations/pulls/pull-batches.ts";
import { mergePull } from "../../../operations/pulls/pulls.ts";
import { connectionType, listConnection, type Paging } from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import { constants, type Definition, enumType, extension, mutation, objectType } from "../definitions.ts";
import { issueOf } from "../lookup.ts";
import { accountNode, commitNode, type Held, held, ID, type PullNode } from "../nodes.ts";
import { changingPull, type OnPull, requirePull } from "./pull-mutations.ts";

const METHODS = { MERGE: "merge", SQUASH: "squash", REBASE: "rebase" } as const;

type QueueNode = Held<{ branch: string }>;
type EntryNode = Held<Entry>;
type MergeType = { mergeType?: keyof typeof METHODS };

function bodyOf(message: string): string {
  return message.slice(firstLine(message).length).trim();
}

function usualMessage(
  { repository, number }: PullNode,
  context: GraphQLContext,
  { mergeType }: MergeType,
): Promise<string> {
  return context.call(batches.queryMergeMessage, repository, { number, method: METHODS[mergeType ?? "MERGE"] });
}

async function queueOf(context: GraphQLContext, repository: Repository, branch: string): Promise<QueueNode | null> {
  const protection = await context.load(batches.batchProtections, repository, branch);
  return protection?.usesQueue ? held("MergeQueue", repository, { branch }) : null;
}

async function entriesOf(context: GraphQLContext, repository: Repository, branch: string): Promise<EntryNode[]> {
  const all = (await context.load(batches.queryQueueEntries, repository, WHOLE)) ?? [];
  return all.filter((entry) => entry.branch === branch).map((entry) => held("MergeQueueEntry", repository, entry));
}

async function entryOf(
  { id, repository, baseBranch }: PullNode,
  context: GraphQLContext,
): Promise<EntryNode | undefined> {
  return (await entriesOf(context, repository, baseBranch)).find(({ issueId }) => issueId === id);
}

const STANDING = extension<PullNode>("PullRequest", {
  "merged: Boolean!": ({ mergedAt }) => mergedAt !== null,
  "mergedAt: DateTime": ({ mergedAt }) => mergedAt,
  "mergedBy: Actor": ({ mergedBy, mergedById }) => mergedBy && accountNode({ id: mergedById ?? 0, name: mergedBy }),
  "mergeCommit: Commit": ({ repository, mergedAt, mergeSha }) =>
    mergedAt && mergeSha && commitNode(repository, mergeSha),
  "potentialMergeCommit: Commit": ({ repository, state, mergeSha }) => {
    return state === "open" && mergeSha ? commitNode(repository, mergeSha) : null;
  },
  "mergeStateStatus: MergeStateStatus!": async ({ repository, id }, context) => {
    return (await context.load(batches.batchMergeStates, repository, id)) ?? "UNKNOWN";
  },
  "mergeable: MergeableState!": async ({ repository, id }, context) => {
    const state = (await context.load(batches.batchMergeStates, repository, id)) ?? "UNKNOWN";
    if (state === "UNKNOWN") return state;
    return state === "DIRTY" ? "CONFLICTING" : "MERGEABLE";
  },
  "viewerMergeHeadlineText(mergeType: PullRequestMergeMethod): String!": async (pull, context, type: MergeType) => {
    return firstLine(await usualMessage(pull, context, type));
  },
  "viewerMergeBodyText(mergeType: PullRequestMergeMethod): String!": async (pull, context, type: MergeType) => {
    return bodyOf(await usualMessage(pull, context, type));
  },
  "autoMergeRequest: AutoMergeRequest": (pull) => pull.autoMerge && { ...pull.autoMerge, pull },
  "mergeQueue: MergeQueue": ({ repository, baseBranch }, context) => queueOf(context, repository, baseBranch),
  "isMergeQueueEnabled: Boolean!": async ({ repository, baseBranch }, context) => {
    return (await queueOf(context, repository, baseBranch)) !== null;
  },
  "mergeQueueEntry: MergeQueueEntry": entryOf,
  "isInMergeQueue: Boolean!": async (pull, context) => (await entryOf(pull, context)) !== undefined,
});

const TYPES: Definition[] = [
  STANDING,
  enumType("PullRequestMergeMethod", METHODS),
  "enum MergeableState { MERGEABLE CONFLICTING UNKNOWN }",
  "enum MergeStateStatus { BEHIND BLOCKED CLEAN DIRTY DRAFT UNKNOWN UNSTABLE }",
  "enum MergeQueueEntryState { QUEUED AWAITING_CHECKS }",
  objectType<AutoMerge & { pull: PullNode }>("AutoMergeRequest", {
    "pullRequest: PullRequest!": ({ pull }) => pull,
    "mergeMethod: PullRequestMergeMethod!": ({ method }) => method.toUpperCase(),
    "commitHeadline: String": ({ message }) => message && firstLine(message),
    "commitBody: String": ({ message }) => message && bodyOf(message),
    "enabledAt: DateTime": ({ enabledAt }) => enabledAt,
    "enabledBy: Actor": ({ userId, user }) => accountNode({ id: userId ?? 0, name: user }),
    ...constants({ "authorEmail: String": null }),
  }),
  objectType<QueueNode>("MergeQueue implements Node", {
    "id: ID!": ({ repository, branch }) => nodeId("MergeQueue", repository.id, branch),
    "entries: MergeQueueEntryConnection": async ({ repository, branch }, context, paging: Paging) => {
      return listConnection(await entriesOf(context, repository, branch), paging);
    },
  }),
  objectType<EntryNode>("MergeQueueEntry implements Node", {
    ...ID,
    "pullRequest: PullRequest": (entry, context) => issueOf(context, entry),
    "state: MergeQueueEntryState!": ({ sha }) => (sha ? "AWAITING_CHECKS" : "QUEUED"),
    "position: Int!": async ({ id, repository, branch }, context) => {
      return (await entriesOf(context, repository, branch)).findIndex((entry) => entry.id === id) + 1;
    },
    "headCommit: Commit": ({ repository, sha }) => sha && commitNode(repository, sha),
    "enqueuedAt: DateTime!": ({ addedAt }) => addedAt,
    "enqueuer: Actor!": ({ addedById, addedBy }) => accountNode({ id: addedById, name: addedBy }),
  }),
  ...connectionType("MergeQueueEntry"),
  extension<Repository>("Repository", {
    "mergeCommitAllowed: Boolean!": (repository) => allowedMethods(repository).includes("merge"),
    "squashMergeAllowed: Boolean!": (repository) => allowedMethods(repository).includes("squash"),
    "rebaseMergeAllowed: Boolean!": (repository) => allowedMethods(repository).includes("rebase"),
    "viewerDefaultMergeMethod: PullRequestMergeMethod!": (repository) => allowedMethods(repository)[0]?.toUpperCase(),
    "deleteBranchOnMerge: Boolean!": ({ deletesMergedBranches }) => deletesMergedBranches,
    ...constants({ "autoMergeAllowed: Boolean!": true, "allowUpdateBranch: Boolean!": true }),
    "mergeQueue(branch: String): MergeQueue": (repository, context, { branch }: { branch?: string }) => {
      return queueOf(context, repository, branch ?? repository.defaultBranch);
    },
  }),
];

const MERGE_INPUT = `mergeMethod: PullRequestMergeMethod = MERGE, expectedHeadOid: GitObjectID, commitHeadline: String,
  commitBody: String`;

type Merging = OnPull & {
  mergeMethod?: keyof typeof METHODS;
  expectedHeadOid?: string;
  commitHeadline?: string;
  commitBody?: string;
};

type MergeRequest = { number: number; method?: MergeMethod; sha?: string; message?: string };

/** A headline or a body that is given alone goes with the usual other half. */
async function requestFrom(context: GraphQLContext, pull: PullNode, input: Merging): Promise<MergeRequest> {
  const { mergeMethod = "MERGE", expectedHeadOid: sha, commitHeadline, commitBody } = input;
  const request = { number: pull.number, method: METHODS[mergeMethod], sha };
  if (!commitHeadline && commitBody === undefined) return request;
  const usual = await usualMessage(pull, context, { mergeType: mergeMethod });
  return { ...request, message: `${commitHeadline || firstLine(usual)}\n\n${commitBody ?? bodyOf(usual)}`.trim() };
}

const MUTATIONS: Definition[] = [
  changingPull("mergePullRequest", MERGE_INPUT, async (context, pull, input: Merging) => {
    // GitHub has no field for it: whoever may bypass a rule does.
    await context.call(mergePull, pull.repository, { ...(await requestFrom(context, pull, input)), bypass: true });
  }),
  changingPull("enablePullRequestAutoMerge", MERGE_INPUT, async (context, pull, input: Merging) => {
    const { repository, baseBranch } = pull;
    const request = await requestFrom(context, pull, input);
    // GitHub's queues have a method and a message of their own, so clients leave the default for one.
    if (await queueOf(context, repository, baseBranch)) {
      request.message = undefined;
      request.method = allowedMethods(repository).find((method) => method === request.method);
    }
    await context.call(enableAutoMerge, repository, request);
  }),
  changingPull("disablePullRequestAutoMerge", "", (context, { repository, number }) => {
    return context.call(disableAutoMerge, repository, { number });
  }),
  mutation("enqueuePullRequest", {
    input: "pullRequestId: ID!, expectedHeadOid: GitObjectID",
    payload: "mergeQueueEntry: MergeQueueEntry",
    run: async (context, { pullRequestId, expectedHeadOid: sha }: Merging) => {
      const pull = await requirePull(context, pullRequestId);
      await context.call(addToMergeQueue, pull.repository, { number: pull.number, sha });
      return { mergeQueueEntry: () => entryOf(pull, context) };
    },
  }),
  mutation("dequeuePullRequest", {
    input: "id: ID!",
    payload: "mergeQueueEntry: MergeQueueEntry",
    run: async (context, { id }: { id: string }) => {
      const pull = await requirePull(context, id);
      const mergeQueueEntry = await entryOf(pull, context);
      await context.call(removeFromMergeQueue, pull.repository, { number: pull.number });
      return { mergeQueueEntry };
    },
  }),
].flat();

export const MERGING: Definition[] = [...TYPES, ...MUTATIONS];

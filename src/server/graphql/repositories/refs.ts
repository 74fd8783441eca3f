// Branches and tags, and the rules that protect branches.
import { type BranchRule, protectionUnder } from "../../../forge/protection.ts";
import type { Repository } from "../../../forge/repositories.ts";
import { BRANCHES, branchOf } from "../../../git/refs.ts";
import { nodeId } from "../../../github/node-ids.ts";
import { WHOLE } from "../../../operations/batch-query.ts";
import type { OutputOf } from "../../../operations/operation.ts";
import { RECORD } from "../../../operations/records.ts";
import { queryRefPage } from "../../../operations/repositories/git-batches.ts";
import { compareCommits } from "../../../operations/repositories/history.ts";
import { queryBranchRules, queryIsEmpty } from "../../../operations/repositories/repository-batches.ts";
import {
  connectionType,
  DIRECTIONS,
  listConnection,
  type Ordering,
  offsetConnection,
  type Paging,
} from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import { constants, type Definition, enumType, extension, type Fields, objectType } from "../definitions.ts";
import { loadObject, loadRef } from "../lookup.ts";
import { commitNode, held, IN_REPOSITORY, type RefNode } from "../nodes.ts";

const SORTS = { ALPHABETICAL: "name", TAG_COMMIT_DATE: "date" } as const;

type RefSearch = Paging & {
  refPrefix: string;
  query?: string;
  direction?: keyof typeof DIRECTIONS;
  orderBy?: Ordering<keyof typeof SORTS>;
};

type Rule = Omit<BranchRule, "bypass">;

/** A ref that was listed is named from the prefix that it was listed under. */
function prefixOf({ ref, prefix }: RefNode & { prefix?: string }): string {
  return prefix ?? /^refs\/[^/]+\//.exec(ref)?.[0] ?? "";
}

/** All the rules that match apply, so they are given as one. */
async function ruleOf({ repository, ref }: RefNode, context: GraphQLContext): Promise<Rule | undefined> {
  const branch = branchOf(ref);
  return branch ? protectionUnder((await context.load(queryBranchRules, repository, WHOLE)) ?? [], branch) : undefined;
}

const REF = objectType<RefNode>("Ref implements Node", {
  "id: ID!": ({ repository, ref }) => nodeId("Ref", repository.id, ref),
  ...IN_REPOSITORY,
  "name: String!": (node) => node.ref.slice(prefixOf(node).length),
  "prefix: String!": prefixOf,
  "target: GitObject": async ({ repository, ref, sha: known }, context) => {
    const sha = known ?? (await loadRef(context, repository, ref))?.sha;
    if (!sha) return null;
    return branchOf(ref) ? commitNode(repository, sha) : loadObject(context, repository, sha);
  },
  "branchProtectionRule: BranchProtectionRule": ruleOf,
  "refUpdateRule: RefUpdateRule": ruleOf,
  "compare(headRef: String!): Comparison": async ({ repository, ref }, context, { headRef }: { headRef: string }) => {
    return { ...(await context.call(compareCommits, repository, { base: ref, head: headRef })), repository };
  },
});

type Comparison = OutputOf<typeof compareCommits> & { repository: Repository };

const COMPARISON = objectType<Comparison>("Comparison", {
  "aheadBy: Int!": ({ ahead }) => ahead,
  "behindBy: Int!": ({ behind }) => behind,
  "status: ComparisonStatus!": ({ ahead, behind }) => {
    if (ahead > 0) return behind > 0 ? "DIVERGED" : "AHEAD";
    return behind > 0 ? "BEHIND" : "IDENTICAL";
  },
  "baseTarget: GitObject!": ({ repository, base }) => commitNode(repository, base),
  "headTarget: GitObject!": ({ [RECORD]: holder, head }) => commitNode(holder, head),
  "commits: ComparisonCommitConnection!": ({ [RECORD]: holder, commits, ahead }, _, paging: Paging) => {
    return {
      ...listConnection(commits.toReversed(), paging, ({ sha }) => commitNode(holder, sha)),
      count: () => ahead,
    };
  },
});

const RULE: Fields<Rule> = {
  "pattern: String!": ({ pattern }) => pattern,
  "requiredApprovingReviewCount: Int": ({ requiredApprovals }) => requiredApprovals,
  "requiredStatusCheckContexts: [String]": ({ requiredChecks }) => requiredChecks,
  "requiresCodeOwnerReviews: Boolean!": ({ requiresCodeOwners }) => requiresCodeOwners,
  "requiresConversationResolution: Boolean!": ({ requiresResolvedThreads }) => requiresResolvedThreads,
  ...constants({
    "allowsDeletions: Boolean!": false,
    "allowsForcePushes: Boolean!": false,
    "requiresLinearHistory: Boolean!": false,
  }),
};

export const REFS: Definition[] = [
  REF,
  COMPARISON,
  objectType("RefUpdateRule", RULE),
  objectType<Rule>("BranchProtectionRule", {
    ...RULE,
    "requiresApprovingReviews: Boolean!": (rule) => rule.requiredApprovals > 0 || rule.requiresCodeOwners,
    "requiresStatusChecks: Boolean!": ({ requiredChecks }) => requiredChecks.length > 0,
    "requiresStrictStatusChecks: Boolean!": ({ requiresUpToDate }) => requiresUpToDate,
    "dismissesStaleReviews: Boolean!": ({ dismissesStaleApprovals }) => dismissesStaleApprovals,
  }),
  "enum ComparisonStatus { AHEAD BEHIND DIVERGED IDENTICAL }",
  enumType("RefOrderField", SORTS),
  "input RefOrder { field: RefOrderField!, direction: OrderDirection! }",
  ...connectionType("Ref"),
  ...connectionType("BranchProtectionRule"),
  ...connectionType("Commit", { name: "ComparisonCommit", edge: "CommitEdge" }),
  extension<Repository>("Repository", {
    // Its name is no secret from a token that cannot read the code, and gh asks for it before most things.
    "defaultBranchRef: Ref": async (repository, context) => {
      const isEmpty = await context.load(queryIsEmpty, repository, WHOLE);
      return isEmpty ? null : held("Ref", repository, { ref: BRANCHES + repository.defaultBranch });
    },
    "ref(qualifiedName: String!): Ref": (repository, context, { qualifiedName }: { qualifiedName: string }) => {
      return loadRef(context, repository, qualifiedName);
    },
    "refs(refPrefix: String!, query: String, direction: OrderDirection, orderBy: RefOrder): RefConnection": (
      repository,
      context,
      search: RefSearch,
    ) => {
      const { field, direction } = search.orderBy ?? { field: "ALPHABETICAL", direction: search.direction ?? "ASC" };
      const prefix = search.refPrefix;
      const input = { prefix, holding: search.query, sort: SORTS[field], direction: DIRECTIONS[direction] };
      return offsetConnection(
        search,
        (page) => context.call(queryRefPage, repository, { ...input, ...page }),
        (pointer) => held("Ref", repository, { ...pointer, prefix }),
      );
    },
    "branchProtectionRules: BranchProtectionRuleConnection!": async (repository, context, paging: Paging) => {
      return listConnection((await context.load(queryBranchRules, repository, WHOLE)) ?? [], paging);
    },
  }),
];

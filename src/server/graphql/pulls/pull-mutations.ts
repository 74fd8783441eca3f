// Opening and editing pull requests.
import type { Repository } from "../../../forge/repositories.ts";
import { branchOf } from "../../../git/refs.ts";
import { updateHeadBranch } from "../../../operations/pulls/head-branch.ts";
import { openPull, updatePull } from "../../../operations/pulls/pulls.ts";
import { RECORD } from "../../../operations/records.ts";
import type { GraphQLContext } from "../context.ts";
import { type Definition, enumType, mutation } from "../definitions.ts";
import { TRIAGE_INPUT, type TriageInput, triageFrom } from "../issues/issue-mutations.ts";
import { loadIssue, requireNode } from "../lookup.ts";
import { issueNode, type PullNode } from "../nodes.ts";

const STATES = { OPEN: "open", CLOSED: "closed" } as const;
const UPDATE_METHODS = { MERGE: "merge", REBASE: "rebase" } as const;

export type OnPull = { pullRequestId: string };

export function requirePull(context: GraphQLContext, id: string): Promise<PullNode> {
  return requireNode(context, id, "PullRequest");
}

/** A mutation that names a pull request, and answers with what has become of it. */
export function changingPull<Input extends OnPull>(
  name: string,
  input: string,
  change: (context: GraphQLContext, pull: PullNode, input: Input) => Promise<unknown>,
): Definition[] {
  return mutation(name, {
    input: `pullRequestId: ID! ${input}`,
    payload: "pullRequest: PullRequest",
    run: async (context, given: Input) => {
      const pull = await requirePull(context, given.pullRequestId);
      await change(context, pull, given);
      return { pullRequest: () => loadIssue(context, pull.repository, pull.id) };
    },
  });
}

function setting(name: string, changes: { state?: "open" | "closed"; draft?: boolean }): Definition[] {
  return changingPull(name, "", (context, { repository, number }) => {
    return context.call(updatePull, repository, { number, ...changes });
  });
}

const shortName = (name: string): string => branchOf(name) ?? name;

type NewPull = {
  repositoryId: string;
  headRepositoryId?: string;
  baseRefName: string;
  headRefName: string;
  title: string;
  body?: string;
  draft?: boolean;
};

type PullChanges = OnPull &
  TriageInput & { title?: string; body?: string; baseRefName?: string; state?: keyof typeof STATES };

export const PULL_MUTATIONS: Definition[] = [
  // Every client sends `maintainerCanModify`, by default. The answer says that they cannot.
  mutation("createPullRequest", {
    input: `repositoryId: ID!, baseRefName: String!, headRefName: String!, headRepositoryId: ID, title: String!,
      body: String, draft: Boolean = false, maintainerCanModify: Boolean = true`,
    payload: "pullRequest: PullRequest",
    run: async (context, { repositoryId, headRepositoryId, baseRefName, headRefName, title, body, draft }: NewPull) => {
      const repository = await requireNode<Repository>(context, repositoryId, "Repository");
      const fork = headRepositoryId && (await requireNode<Repository>(context, headRepositoryId, "Repository"));
      const head =
        fork && !headRefName.includes(":") ? `${fork.owner}:${shortName(headRefName)}` : shortName(headRefName);
      const opened = await context.call(openPull, repository, {
        title,
        body,
        draft,
        head,
        base: shortName(baseRefName),
      });
      return { pullRequest: issueNode(repository, opened[RECORD]) };
    },
  }),
  enumType("PullRequestUpdateState", STATES),
  changingPull(
    "updatePullRequest",
    `title: String, body: String, baseRefName: String, state: PullRequestUpdateState, ${TRIAGE_INPUT}`,
    async (context, { repository, number }, { title, body, baseRefName, state, ...wanted }: PullChanges) => {
      const triage = await triageFrom(context, repository, wanted);
      const base = baseRefName && shortName(baseRefName);
      await context.call(updatePull, repository, {
        number,
        title,
        body,
        base,
        state: state && STATES[state],
        ...triage,
      });
    },
  ),
  setting("closePullRequest", { state: "closed" }),
  setting("reopenPullRequest", { state: "open" }),
  setting("markPullRequestReadyForReview", { draft: false }),
  setting("convertPullRequestToDraft", { draft: true }),
  enumType("PullRequestBranchUpdateMethod", UPDATE_METHODS),
  changingPull(
    "updatePullRequestBranch",
    "expectedHeadOid: GitObjectID, updateMethod: PullRequestBranchUpdateMethod",
    (
      context,
      { repository, number },
      input: OnPull & { expectedHeadOid?: string; updateMethod?: keyof typeof UPDATE_METHODS },
    ) => {
      const method = UPDATE_METHODS[input.updateMethod ?? "MERGE"];
      return context.call(updateHeadBranch, repository, { number, method, sha: input.expectedHeadOid });
    },
  ),
].flat();

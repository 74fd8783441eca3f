// Changing repositories, their refs and their files.

import type { Repository } from "../../../forge/repositories.ts";
import { BRANCHES, branchOf } from "../../../git/refs.ts";
import { RECORD } from "../../../operations/records.ts";
import { setTeamRole } from "../../../operations/repositories/access.ts";
import { commitFiles } from "../../../operations/repositories/multi-file-commits.ts";
import { createRef, deleteRef, updateRef } from "../../../operations/repositories/refs.ts";
import { createRepository, updateRepository } from "../../../operations/repositories/repositories.ts";
import { batchRepositories } from "../../../operations/repositories/repository-batches.ts";
import type { TeamNode } from "../accounts/accounts.ts";
import type { GraphQLContext } from "../context.ts";
import { type Definition, mutation } from "../definitions.ts";
import { unprocessable } from "../errors.ts";
import { loadRef, requireNode } from "../lookup.ts";
import { type AccountNode, commitNode, type RefNode } from "../nodes.ts";
import { repositoryNamed } from "./lists.ts";

type InRepository = { repositoryId: string };

/** By input field, the only value that can be honoured. */
const FIXED = {
  hasIssuesEnabled: true,
  hasWikiEnabled: false,
  hasProjectsEnabled: false,
  hasDiscussionsEnabled: false,
  template: false,
  homepageUrl: "",
};

function requireFixed(input: Partial<typeof FIXED>): void {
  for (const [name, value] of Object.entries(FIXED)) {
    if ((input[name as keyof typeof FIXED] ?? value) === value) continue;
    unprocessable(`${name}: is not supported by this server. Leave it out, or send ${JSON.stringify(value)}.`);
  }
}

function requireRepository(context: GraphQLContext, id: string): Promise<Repository> {
  return requireNode(context, id, "Repository");
}

async function update(
  context: GraphQLContext,
  id: string,
  changes: { name?: string; description?: string; archived?: boolean },
): Promise<object> {
  const repository = await requireRepository(context, id);
  await context.call(updateRepository, repository, changes);
  return { repository: () => context.loadOpen(batchRepositories, repository.id) };
}

type NewRepository = Partial<typeof FIXED> & {
  name: string;
  ownerId?: string;
  teamId?: string;
  description?: string;
  visibility: string;
};

type NewCommit = {
  branch: { id?: string; repositoryNameWithOwner?: string; branchName?: string };
  expectedHeadOid: string;
  message: { headline: string; body?: string };
  fileChanges?: { additions?: { path: string; contents: string }[]; deletions?: { path: string }[] };
};

async function branchFrom(context: GraphQLContext, given: NewCommit["branch"]): Promise<[Repository, string]> {
  if (given.id) {
    const { repository, ref } = await requireNode<RefNode>(context, given.id, "Ref");
    return [repository, branchOf(ref) ?? unprocessable("branch: must be a branch, and not a tag.")];
  }
  const { repositoryNameWithOwner, branchName } = given;
  if (!repositoryNameWithOwner || !branchName) {
    unprocessable("branch: give either its id, or both repositoryNameWithOwner and branchName.");
  }
  return [await repositoryNamed(context, repositoryNameWithOwner), branchOf(branchName) ?? branchName];
}

export const REPOSITORY_MUTATIONS: Definition[] = [
  mutation("createRepository", {
    input: `name: String!, ownerId: ID, teamId: ID, description: String, visibility: RepositoryVisibility!, homepageUrl: URI,
      hasIssuesEnabled: Boolean = true, hasWikiEnabled: Boolean = false, template: Boolean = false`,
    payload: "repository: Repository",
    run: async (context, { name, ownerId, teamId, description, visibility, ...features }: NewRepository) => {
      // gh asks for a wiki unless it is told not to. The answer says that there is none.
      requireFixed({ ...features, hasWikiEnabled: false });
      if (visibility === "INTERNAL") unprocessable("visibility: must be PUBLIC or PRIVATE.");
      const owner = ownerId ? await requireNode<AccountNode>(context, ownerId, "User", "Organization") : undefined;
      const team = teamId ? await requireNode<TeamNode>(context, teamId, "Team") : undefined;
      if (team && team.organisationId !== owner?.id) unprocessable("teamId: must be one of the owner's teams.");
      const input = { owner: owner?.name, repo: name, description, private: visibility === "PRIVATE" };
      const { [RECORD]: repository } = await context.callOpen(createRepository, input);
      if (team) await context.call(setTeamRole, repository, { team: team.name, role: "read" });
      return { repository };
    },
  }),
  mutation("updateRepository", {
    input: `repositoryId: ID!, name: String, description: String, homepageUrl: URI, template: Boolean,
      hasIssuesEnabled: Boolean, hasWikiEnabled: Boolean, hasProjectsEnabled: Boolean, hasDiscussionsEnabled: Boolean`,
    payload: "repository: Repository",
    run: (context, { repositoryId, name, description, ...features }: InRepository & Partial<NewRepository>) => {
      requireFixed(features);
      return update(context, repositoryId, { name, description });
    },
  }),
  mutation("archiveRepository", {
    input: "repositoryId: ID!",
    payload: "repository: Repository",
    run: (context, { repositoryId }: InRepository) => update(context, repositoryId, { archived: true }),
  }),
  mutation("unarchiveRepository", {
    input: "repositoryId: ID!",
    payload: "repository: Repository",
    run: (context, { repositoryId }: InRepository) => update(context, repositoryId, { archived: false }),
  }),

  mutation("createRef", {
    input: "repositoryId: ID!, name: String!, oid: GitObjectID!",
    payload: "ref: Ref",
    run: async (context, { repositoryId, name, oid }: InRepository & { name: string; oid: string }) => {
      const repository = await requireRepository(context, repositoryId);
      await context.call(createRef, repository, { ref: name, sha: oid });
      return { ref: () => loadRef(context, repository, name) };
    },
  }),
  mutation("updateRef", {
    input: "refId: ID!, oid: GitObjectID!, force: Boolean = false",
    payload: "ref: Ref",
    run: async (context, { refId, oid, force }: { refId: string; oid: string; force?: boolean }) => {
      const { repository, ref } = await requireNode<RefNode>(context, refId, "Ref");
      await context.call(updateRef, repository, { ref, sha: oid, force });
      return { ref: () => loadRef(context, repository, ref) };
    },
  }),
  mutation("deleteRef", {
    input: "refId: ID!",
    run: async (context, { refId }: { refId: string }) => {
      const { repository, ref } = await requireNode<RefNode>(context, refId, "Ref");
      return context.call(deleteRef, repository, { ref });
    },
  }),

  "input CommittableBranch { id: ID, repositoryNameWithOwner: String, branchName: String }",
  "input CommitMessage { headline: String!, body: String }",
  "input FileAddition { path: String!, contents: Base64String! }",
  "input FileDeletion { path: String! }",
  "input FileChanges { additions: [FileAddition!] = [], deletions: [FileDeletion!] = [] }",
  mutation("createCommitOnBranch", {
    input:
      "branch: CommittableBranch!, expectedHeadOid: GitObjectID!, message: CommitMessage!, fileChanges: FileChanges",
    payload: "commit: Commit, ref: Ref",
    run: async (context, { expectedHeadOid: head, message: { headline, body }, fileChanges, ...input }: NewCommit) => {
      const [repository, branch] = await branchFrom(context, input.branch);
      const files = [
        ...(fileChanges?.deletions ?? []).map(({ path }) => ({ path, content: null })),
        ...(fileChanges?.additions ?? []).map(({ path, contents }) => ({ path, content: contents })),
      ];
      const message = body ? `${headline}\n\n${body}` : headline;
      const { commit } = await context.call(commitFiles, repository, { branch, head, message, files });
      return { commit: commitNode(repository, commit), ref: () => loadRef(context, repository, BRANCHES + branch) };
    },
  }),
].flat();

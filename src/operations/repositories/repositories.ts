import * as v from "valibot";
import { requireAccount } from "../../accounts/accounts.ts";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { deleteRepository as deleteWithRuns } from "../../engine/delete-repository.ts";
import { latestRuns } from "../../engine/records/runs.ts";
import { authoriseAddress, moveRepository, requireNotReserved } from "../../forge/addresses.ts";
import { auditDeed } from "../../forge/audit.ts";
import { prepareReadme } from "../../forge/first-commit.ts";
import { prepareFork } from "../../forge/forks.ts";
import { pageOfRepositories, readableRepositories } from "../../forge/readable.ts";
import * as refs from "../../forge/refs.ts";
import * as repositories from "../../forge/repositories.ts";
import { Nothing, omittable, PAGE_FIELDS, PAGE_INFO } from "../fields.ts";
import { openOperation, repositoryOperation, userOperation } from "../operation.ts";
import { changedSettings, MergeSettings, saveMergeSettings } from "../pulls/merge-settings-shapes.ts";
import { RECORD, recordField } from "../records.ts";
import { RunSummary, summariseRun } from "../runs/shapes.ts";
import type { CallerContext } from "../steps.ts";
import {
  currently,
  Description,
  NEW_REPOSITORY_FIELDS,
  OneRepository,
  RepositoryName,
  RepositorySummary,
  summarise,
  summariseRepositories,
} from "./repository-shapes.ts";

const MERGE_CHANGES = v.partial(MergeSettings).entries;

const NewRepository = v.object({ ...OneRepository.entries, ...recordField<repositories.Repository>() });

export const listRepositories = openOperation({
  route: "GET /api/repos",
  summary: "List the repositories that the caller can see, most recently pushed first",
  input: v.object({
    owner: omittable(v.string()),
    runs: omittable(v.pipe(Positive, v.maxValue(20), v.description("How many of each one's latest runs to add."))),
    ...PAGE_FIELDS,
  }),
  output: v.object({
    repositories: v.array(v.object({ ...RepositorySummary.entries, runs: v.optional(v.array(RunSummary)) })),
    ...PAGE_INFO,
  }),
  read: (context, input) => {
    const { rows, ...info } = pageOfRepositories(context.app.db, context.actor, input);
    const runs = input.runs ? latestRunsOf(context, rows, input.runs) : [];
    const summaries = summariseRepositories(context.app, context.actor, rows);
    return { repositories: summaries.map((summary, index) => ({ ...summary, runs: runs[index] })), ...info };
  },
});

function latestRunsOf({ app, actor }: CallerContext, listed: repositories.Repository[], limit: number): RunSummary[][] {
  const readable = readableRepositories(
    app.db,
    actor,
    "workflow:read",
    listed.map(({ id }) => id),
  );
  const runs = latestRuns(app.db, [...readable.keys()], limit);
  return listed.map((repository) => (runs.get(repository.id) ?? []).map((run) => summariseRun(app, repository, run)));
}

export const createRepository = userOperation({
  route: "POST /api/repos",
  summary: "Create a repository, empty or with a README",
  scope: "contents:write",
  audit: "repository.created",
  input: v.object({ ...NEW_REPOSITORY_FIELDS, readme: v.optional(YesOrNo), ...MERGE_CHANGES }),
  output: NewRepository,
  prepare: async (context, { owner: ownerName = context.user.name, repo, description, readme }) => {
    const owner = requireAccount(context.app.db, ownerName);
    authoriseAddress(context.app.db, context.actor, owner, repo);
    const { directory, create } = await repositories.draftRepository(context, owner, repo);
    const details = { name: repo, description, author: context.user.name };
    return { create, adoptReadme: readme ? await prepareReadme(context.app, directory, details) : undefined };
  },
  commit: ({ app, actor }, input, { create, adoptReadme }) => {
    const { repo: name, description, private: isPrivate, owner: _owner, readme: _readme, ...merging } = input;
    const made = create({ name, isPrivate, description });
    if (hasAny(merging)) saveMergeSettings(app, made, merging);
    adoptReadme?.(made.id);
    const repository = repositories.requireRepository(app.db, made.id);
    return { repository: summarise(app, actor, repository), [RECORD]: repository };
  },
});

function hasAny(changes: object): boolean {
  return Object.values(changes).some((value) => value !== undefined);
}

export const showRepository = repositoryOperation({
  route: "GET /api/repos/show",
  summary: "Read a repository's details",
  ability: "repository:see",
  input: Nothing,
  output: OneRepository,
  read: currently,
});

export const updateRepository = repositoryOperation({
  route: "POST /api/repos/update",
  summary: "Change a repository's settings, all together or not at all. Archiving it makes it read-only",
  ability: "repository:settings",
  audit: "repository.updated",
  input: v.object({
    description: v.optional(Description),
    private: v.optional(YesOrNo),
    archived: v.optional(YesOrNo),
    name: omittable(RepositoryName),
    default_branch: omittable(v.string()),
    ...MERGE_CHANGES,
  }),
  output: OneRepository,
  prepare: async (context, input) => {
    const { app, actor, repository, sender } = context;
    const { name, default_branch: branch = repository.defaultBranch } = input;
    if (name) requireNotReserved(app.db, actor, { id: repository.ownerId, name: repository.owner }, name);
    if (branch === repository.defaultBranch) return undefined;
    // The default branch is changed in git, which a later refusal would not take back.
    if (name) repositories.requireFreeName(app.db, repository.owner, name, repository);
    if (input.private === false) repositories.requireMayBePublic(app.db, repository);
    changedSettings(repository, input);
    return refs.prepareDefaultBranch(context, repository, branch, sender.id);
  },
  commit: (stale, input, changeBranch) => {
    const { app } = stale;
    const repository = repositories.requireRepository(app.db, stale.repository.id);
    const context = { ...stale, repository };
    const { description = repository.description, private: isPrivate = repository.isPrivate === 1, ...rest } = input;
    const { archived, name = repository.name, default_branch: branch, ...merging } = rest;
    repositories.updateRepository(app.db, repository, { description, isPrivate });
    if (archived !== undefined) repositories.setArchived(app.db, repository, archived);
    if (hasAny(merging)) {
      auditDeed(context, "merge_settings.updated", saveMergeSettings(app, repository, merging));
    }
    if (changeBranch) {
      changeBranch();
      auditDeed(context, "default_branch.changed", { branch });
    }
    if (name !== repository.name) {
      moveRepository(context, { id: repository.ownerId, name: repository.owner }, name);
      auditDeed(context, "repository.renamed", { name });
    }
    return currently(context);
  },
});

export const renameRepository = repositoryOperation({
  route: "POST /api/repos/rename",
  summary: "Rename a repository. Its old name keeps working until another repository takes it",
  ability: "repository:settings",
  audit: "repository.renamed",
  input: v.object({ name: RepositoryName }),
  output: OneRepository,
  commit: (context, { name }) => {
    const owner = { id: context.repository.ownerId, name: context.repository.owner };
    requireNotReserved(context.app.db, context.actor, owner, name);
    moveRepository(context, owner, name);
    return currently(context);
  },
});

export const changeDefaultBranch = repositoryOperation({
  route: "POST /api/repos/default-branch",
  summary: "Change a repository's default branch",
  ability: "repository:settings",
  audit: "default_branch.changed",
  input: v.object({ branch: v.string() }),
  output: OneRepository,
  prepare: (context, { branch }) => refs.prepareDefaultBranch(context, context.repository, branch, context.sender.id),
  commit: (context, _input, change) => {
    change();
    return currently(context);
  },
});

export const deleteRepository = repositoryOperation({
  route: "POST /api/repos/delete",
  summary: "Delete a repository and everything in it. `confirm` repeats its owner/name",
  ability: "repository:delete",
  audit: "repository.deleted",
  input: v.object({ confirm: v.string() }),
  output: Nothing,
  commit: (context, { confirm }) => {
    const { fullName } = context.repository;
    if (confirm !== fullName) refuse("invalid", `To delete it, confirm with its name: ${fullName}`);
    deleteWithRuns(context.app, context.repository);
    return {};
  },
});

export const forkRepository = repositoryOperation({
  route: "POST /api/repos/forks",
  summary: "Copy a repository's branches and tags into a new one, under the caller or `into` an organisation",
  ability: "repository:read",
  audit: "repository.forked",
  input: v.object({
    into: omittable(v.string()),
    name: omittable(RepositoryName),
    default_branch_only: v.optional(YesOrNo),
  }),
  output: NewRepository,
  prepare: (context, { into, name = context.repository.name, default_branch_only }) => {
    const { app, actor, repository } = context;
    if (actor.kind !== "user") refuse("unauthenticated", "Sign in, or send a user's token.");
    const owner = requireAccount(app.db, into ?? actor.user.name);
    authoriseAddress(app.db, actor, owner, name);
    return prepareFork(context, repository, owner, name, default_branch_only);
  },
  commit: ({ app, actor }, _input, create) => {
    const fork = create();
    return { repository: summarise(app, actor, fork), [RECORD]: fork };
  },
});

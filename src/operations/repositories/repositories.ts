import * as v from "valibot";
import { requireAccount } from "../../accounts/accounts.ts";
import { senderOf } from "../../accounts/actor.ts";
import { YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { deleteRepository as deleteWithRuns } from "../../engine/delete-repository.ts";
import { authoriseCreation, can } from "../../forge/access.ts";
import { createFork } from "../../forge/forks.ts";
import * as refs from "../../forge/refs.ts";
import * as repositories from "../../forge/repositories.ts";
import { Next, Nothing, omittable, PAGE_FIELDS, toPage } from "../fields.ts";
import { openOperation, repositoryOperation, userOperation } from "../operation.ts";
import {
  currently,
  Description,
  NEW_REPOSITORY_FIELDS,
  OneRepository,
  RepositoryName,
  RepositorySummary,
  summarise,
} from "./repository-shapes.ts";

export const listRepositories = openOperation({
  route: "GET /api/repos",
  summary: "List the repositories that the caller can see, most recently pushed first",
  input: v.object({ owner: omittable(v.string()), ...PAGE_FIELDS }),
  output: v.object({ repositories: v.array(RepositorySummary), next: Next }),
  perform: ({ app, actor }, { owner, cursor = 0, limit }) => {
    const visible = Iterator.from(repositories.allRepositories(app.db))
      .filter((repository) => !owner || repository.owner.toLowerCase() === owner.toLowerCase())
      .filter((repository) => can(app.db, actor, repository, "repository:see"));
    const found = [...visible.drop(cursor).take(limit + 1)];
    const [page, next] = toPage(found, limit, () => cursor + limit);
    return { repositories: page.map((repository) => summarise(app, actor, repository)), next };
  },
});

export const createRepository = userOperation({
  route: "POST /api/repos",
  summary: "Create an empty repository",
  scope: "contents:write",
  audit: "repository.created",
  input: v.object(NEW_REPOSITORY_FIELDS),
  output: OneRepository,
  perform: async ({ app, actor, user }, { owner: ownerName = user.name, repo, description, ...input }) => {
    const owner = requireAccount(app.db, ownerName);
    authoriseCreation(app.db, actor, owner);
    const created = await repositories.createRepository(app, owner, {
      name: repo,
      isPrivate: input.private,
      description,
    });
    return { repository: summarise(app, actor, created) };
  },
});

export const showRepository = repositoryOperation({
  route: "GET /api/repos/show",
  summary: "Read a repository's details",
  ability: "repository:see",
  input: Nothing,
  output: OneRepository,
  perform: currently,
});

export const updateRepository = repositoryOperation({
  route: "POST /api/repos/update",
  summary: "Change a repository's description or visibility, or archive it, which makes it read-only",
  ability: "repository:settings",
  audit: "repository.updated",
  input: v.object({
    description: v.optional(Description),
    private: v.optional(YesOrNo),
    archived: v.optional(YesOrNo),
  }),
  output: OneRepository,
  perform: (context, input) => {
    const { app, repository } = context;
    const { description = repository.description, private: isPrivate = repository.isPrivate === 1 } = input;
    repositories.updateRepository(app.db, repository, { description, isPrivate });
    if (input.archived !== undefined) repositories.setArchived(app.db, repository, input.archived);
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
  perform: (context, { name }) => {
    repositories.renameRepository(context.app.db, context.repository, name);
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
  perform: async (context, { branch }) => {
    await refs.changeDefaultBranch(context.app, context.repository, branch, senderOf(context.actor).id);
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
  perform: async ({ app, repository }, { confirm }) => {
    const { fullName } = repository;
    if (confirm !== fullName) refuse("invalid", `To delete it, confirm with its name: ${fullName}`);
    await deleteWithRuns(app, repository);
    return {};
  },
});

export const forkRepository = repositoryOperation({
  route: "POST /api/repos/forks",
  summary: "Copy a repository's branches and tags into a new one, under the caller or `into` an organisation",
  ability: "repository:read",
  audit: "repository.forked",
  input: v.object({ into: omittable(v.string()), name: omittable(RepositoryName) }),
  output: OneRepository,
  perform: async ({ app, actor, repository }, { into, name = repository.name }) => {
    if (actor.kind !== "user") refuse("unauthenticated", "Sign in, or send a user's token.");
    const owner = requireAccount(app.db, into ?? actor.user.name);
    authoriseCreation(app.db, actor, owner);
    return { repository: summarise(app, actor, await createFork(app, repository, owner, name)) };
  },
});

import * as v from "valibot";
import { findAccount } from "../accounts/accounts.ts";
import { YesOrNo } from "../common/fields.ts";
import { refuse } from "../common/refusal.ts";
import { isoTime } from "../common/time.ts";
import { quote } from "../common/words.ts";
import { authoriseCreation, can } from "../forge/access.ts";
import * as repositories from "../forge/repositories.ts";
import type { App } from "../store/app.ts";
import { Nothing, omittable, Time } from "./fields.ts";
import { openOperation, repositoryOperation, userOperation } from "./operation.ts";

const RepositorySummary = v.object({
  owner: v.string(),
  name: v.string(),
  description: v.string(),
  private: v.boolean(),
  default_branch: v.string(),
  url: v.string(),
  pushed_at: v.nullable(Time),
});
export type RepositorySummary = v.InferOutput<typeof RepositorySummary>;

const OneRepository = v.object({ repository: RepositorySummary });
const Description = v.pipe(v.string(), v.trim(), v.maxLength(350));

function summarise(app: App, repository: repositories.Repository): RepositorySummary {
  return {
    owner: repository.owner,
    name: repository.name,
    description: repository.description,
    private: repository.isPrivate === 1,
    default_branch: repository.defaultBranch,
    url: `${app.url}/${repository.fullName}`,
    pushed_at: isoTime(repository.pushedAt),
  };
}

export const listRepositories = openOperation({
  route: "GET /api/repos",
  summary: "List the repositories that the caller can see, most recently pushed first",
  input: v.object({ owner: omittable(v.string()) }),
  output: v.object({ repositories: v.array(RepositorySummary) }),
  perform: ({ app, actor }, { owner }) => ({
    repositories: repositories
      .allRepositories(app.db)
      .filter((repository) => !owner || repository.owner.toLowerCase() === owner.toLowerCase())
      .filter((repository) => can(app.db, actor, repository, "repository:see"))
      .map((repository) => summarise(app, repository)),
  }),
});

export const createRepository = userOperation({
  route: "POST /api/repos",
  summary: "Create an empty repository",
  scope: "contents:write",
  audit: "repository.created",
  input: v.object({
    owner: omittable(v.string()),
    repo: v.pipe(v.string(), v.trim()),
    private: v.optional(YesOrNo, true),
    description: v.optional(Description),
  }),
  output: OneRepository,
  perform: async ({ app, actor, user }, { owner: ownerName = user.name, repo, description, ...input }) => {
    const owner = findAccount(app.db, ownerName) ?? refuse("not_found", `There is no owner named ${quote(ownerName)}.`);
    authoriseCreation(actor, owner);
    const created = await repositories.createRepository(app, owner, {
      name: repo,
      isPrivate: input.private,
      description,
    });
    return { repository: summarise(app, created) };
  },
});

export const showRepository = repositoryOperation({
  route: "GET /api/repos/show",
  summary: "Read a repository's details",
  ability: "repository:see",
  input: Nothing,
  output: OneRepository,
  perform: ({ app, repository }) => ({ repository: summarise(app, repository) }),
});

export const updateRepository = repositoryOperation({
  route: "POST /api/repos/update",
  summary: "Change a repository's description or visibility",
  ability: "repository:settings",
  audit: "repository.updated",
  input: v.object({ description: v.optional(Description), private: v.optional(YesOrNo) }),
  output: OneRepository,
  perform: ({ app, repository }, input) => {
    const { description = repository.description, private: isPrivate = repository.isPrivate === 1 } = input;
    return {
      repository: summarise(app, repositories.updateRepository(app.db, repository, { description, isPrivate })),
    };
  },
});

// Repositories and their settings as records, for GraphQL.
import type { RepositoryAbility } from "../../accounts/abilities.ts";
import { can, roleOf } from "../../forge/access.ts";
import { readTemplates } from "../../forge/issues/templates/read.ts";
import { listRules } from "../../forge/protection.ts";
import { readPullTemplate } from "../../forge/pulls/suggestions.ts";
import { readableRepositories } from "../../forge/readable.ts";
import { tipOf } from "../../forge/refs.ts";
import { findRepository } from "../../forge/repositories.ts";
import { peopleWithRoles } from "../../forge/role-holders.ts";
import { watchLevelOf } from "../../forge/watching.ts";
import { batchQuery, openBatchQuery, wholeQuery } from "../batch-query.ts";

export const batchRepositories = openBatchQuery(({ app, actor }, ids: number[]) => {
  return readableRepositories(app.db, actor, "repository:see", ids);
});

/** By `owner/name`, which may be one that it used to have. */
export const batchRepositoriesByName = openBatchQuery(({ app, actor }, names: string[]) => {
  const visible = (fullName: string) => {
    const [owner = "", name = ""] = fullName.split(/\/(.*)/s);
    const repository = findRepository(app.db, owner, name);
    return repository && roleOf(app.db, actor, repository) ? repository : undefined;
  };
  return new Map(names.map((name) => [name, visible(name)]));
});

/** Whether the caller has each ability. */
export const batchAbilities = batchQuery("repository:see", ({ app, actor, repository }, all: RepositoryAbility[]) => {
  return new Map(all.map((ability) => [ability, can(app.db, actor, repository, ability)]));
});

export const queryOwnStanding = wholeQuery("repository:see", ({ app, actor, repository, sender }) => ({
  role: roleOf(app.db, actor, repository),
  watchLevel: watchLevelOf(app.db, repository, sender.id),
}));

export const queryIsEmpty = wholeQuery("repository:see", ({ app, repository }) => {
  return tipOf(app.db, repository, repository.defaultBranch) === undefined;
});

/** For those who may ask for anybody's role. gh assigns, and asks for a review, only people whom it finds listed. */
export const queryPeople = wholeQuery("repository:role-of", ({ app, repository }) => {
  return peopleWithRoles(app.db, repository);
});

export const queryBranchRules = wholeQuery("repository:read", ({ app, repository }) => {
  return listRules(app.db, repository.id);
});

export const queryIssueTemplates = wholeQuery("repository:read", ({ app, repository }) => {
  return readTemplates(app, repository);
});

export const queryPullTemplate = wholeQuery("repository:read", ({ app, repository }) => {
  return readPullTemplate(app, repository);
});

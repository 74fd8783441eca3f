// Repositories and their people as records, for GitHub's API.
import * as v from "valibot";
import { type Account, requireUser } from "../../accounts/accounts.ts";
import { refuse } from "../../common/refusal.ts";
import { can, roleOf, userRole } from "../../forge/access.ts";
import { listContributors } from "../../forge/contributors.ts";
import { readableRepositories } from "../../forge/readable.ts";
import { tipOf } from "../../forge/refs.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { findRepositories, type RepositoryFilter } from "../../forge/repository-search.ts";
import { peopleWithRoles, teamsWithRoles } from "../../forge/role-holders.ts";
import { knownPeople } from "../../forge/suggestions.ts";
import { measureLanguages } from "../../git/languages.ts";
import { Direction, Name, Nothing, PAGE_FIELDS, PathId } from "../fields.ts";
import { openQuery, repositoryQuery } from "../operation.ts";

/** The door builds `filter`. Whatever it says, the answer has only what the caller may see. */
export const queryRepositories = openQuery({
  input: v.object({
    filter: v.custom<RepositoryFilter>(() => true),
    sort: v.optional(v.picklist(["created", "updated", "pushed", "full_name"]), "full_name"),
    direction: Direction,
    ...PAGE_FIELDS,
  }),
  read: ({ app, actor }, { filter, ...request }) => findRepositories(app.db, actor, filter, request),
});

export const queryRepositoryById = openQuery({
  input: v.object({ id: PathId }),
  read: ({ app, actor }, { id }) => {
    const repository = readableRepositories(app.db, actor, "repository:see", [id]).get(id);
    return repository ?? refuse("not_found", "There is no repository with this id, or you do not have access to it.");
  },
});

export const queryRoleHolders = repositoryQuery({
  ability: "repository:people",
  input: Nothing,
  read: ({ app, repository }) => ({
    people: peopleWithRoles(app.db, repository),
    teams: teamsWithRoles(app.db, repository),
  }),
});

/** `given` leaves aside what a public repository gives everyone. */
export const queryRole = repositoryQuery({
  ability: "repository:role-of",
  input: v.object({ user: Name }),
  read: ({ app: { db }, repository }, input) => {
    const user = requireUser(db, input.user);
    const given = user.isDisabled ? undefined : userRole(db, user, repository);
    return { user, given, role: given ?? (repository.isPrivate ? undefined : "read") } as const;
  },
});

/** Anybody who can see a repository can be assigned. Listed are those of them whom the caller may know of. */
export const queryAssignable = repositoryQuery({
  ability: "repository:see",
  input: v.object({ user: v.optional(Name) }),
  read: ({ app: { db }, actor, repository }, { user: name }) => {
    const canSee = (user: Account): boolean =>
      !user.isDisabled && Boolean(roleOf(db, { kind: "user", user }, repository));
    if (name && can(db, actor, repository, "repository:role-of")) return [requireUser(db, name)].filter(canSee);
    const holders = new Set(repository.isPrivate ? peopleWithRoles(db, repository).map(({ id }) => id) : []);
    return knownPeople(db, actor, repository).filter((user) => {
      const isAsked = !name || user.name.toLowerCase() === name.toLowerCase();
      return isAsked && (!repository.isPrivate || user.isAdmin || holders.has(user.id));
    });
  },
});

export const queryContributors = repositoryQuery({
  ability: "repository:read",
  input: Nothing,
  read: ({ app, repository }) => listContributors(app, repository),
});

export const queryLanguages = repositoryQuery({
  ability: "repository:read",
  input: Nothing,
  read: ({ app, repository }) => {
    const tip = tipOf(app.db, repository, repository.defaultBranch);
    return tip ? measureLanguages(gitDirectory(app, repository), tip) : {};
  },
});

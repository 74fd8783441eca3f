// Finding repositories: by name, by owner, and as forks.
import { senderOf } from "../../../accounts/actor.ts";
import type { Repository } from "../../../forge/repositories.ts";
import type { RepositoryFilter } from "../../../forge/repository-search.ts";
import { queryRepositories } from "../../../operations/repositories/queries.ts";
import { batchRepositoriesByName } from "../../../operations/repositories/repository-batches.ts";
import {
  type Connection,
  connectionType,
  DIRECTIONS,
  type Ordering,
  offsetConnection,
  type Paging,
} from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import { type Definition, enumType, extension, type Fields } from "../definitions.ts";
import { unresolved } from "../errors.ts";
import type { AccountNode } from "../nodes.ts";

const AFFILIATIONS = {
  OWNER: "owner",
  COLLABORATOR: "collaborator",
  ORGANIZATION_MEMBER: "organization_member",
} as const;

// Nothing has stars, so in that order they all tie.
const SORTS = {
  CREATED_AT: "created",
  UPDATED_AT: "updated",
  PUSHED_AT: "pushed",
  NAME: "full_name",
  STARGAZERS: "created",
} as const;

type Affiliation = keyof typeof AFFILIATIONS;

type RepositorySearch = Paging & {
  privacy?: "PUBLIC" | "PRIVATE";
  visibility?: "PUBLIC" | "PRIVATE" | "INTERNAL";
  isFork?: boolean;
  isArchived?: boolean;
  affiliations?: Affiliation[];
  ownerAffiliations?: Affiliation[];
  orderBy?: Ordering<keyof typeof SORTS>;
};

const SEARCH = `privacy: RepositoryPrivacy, visibility: RepositoryVisibility, orderBy: RepositoryOrder,
  affiliations: [RepositoryAffiliation]`;

function listRepositories(context: GraphQLContext, search: RepositorySearch, within: RepositoryFilter): Connection {
  const { privacy, visibility = privacy, isFork, isArchived } = search;
  const { field, direction } = search.orderBy ?? { field: "CREATED_AT", direction: "ASC" };
  const filter: RepositoryFilter = {
    isFork,
    isArchived,
    isPrivate: visibility && visibility === "PRIVATE",
    ids: visibility === "INTERNAL" || (privacy && privacy !== visibility) ? [] : undefined,
    affiliations: search.affiliations?.map((each) => AFFILIATIONS[each]),
    ...within,
  };
  const order = { sort: SORTS[field], direction: DIRECTIONS[direction] };
  return offsetConnection(search, (page) => context.callOpen(queryRepositories, { filter, ...order, ...page }));
}

/** What else somebody has been let into is for them alone to know, so of another account only its own are listed. */
function tiedTo({ id }: AccountNode, { actor }: GraphQLContext, search: RepositorySearch): RepositoryFilter {
  const { ownerAffiliations = [], affiliations = ownerAffiliations } = search;
  if (id !== senderOf(actor).id) return { ownerIds: ownerAffiliations.includes("OWNER") ? [id] : [] };
  const inBoth = ownerAffiliations.filter((each) => affiliations.includes(each));
  return { affiliations: inBoth.map((each) => AFFILIATIONS[each]) };
}

export async function repositoryNamed(context: GraphQLContext, fullName: string): Promise<Repository> {
  const repository = await context.loadOpen(batchRepositoriesByName, fullName);
  return repository ?? unresolved(`a Repository with the name '${fullName}'`);
}

export const OWNED_REPOSITORIES: Fields<AccountNode> = {
  [`repositories(${SEARCH}, isFork: Boolean, isArchived: Boolean,
    ownerAffiliations: [RepositoryAffiliation] = [OWNER, COLLABORATOR]): RepositoryConnection!`]: (
    owner,
    context,
    search: RepositorySearch,
  ) => listRepositories(context, search, tiedTo(owner, context, search)),
  "repository(name: String!): Repository": (owner, context, { name }: { name: string }) => {
    return context.loadOpen(batchRepositoriesByName, `${owner.name}/${name}`);
  },
};

export const REPOSITORY_LISTS: Definition[] = [
  enumType("RepositoryAffiliation", AFFILIATIONS),
  enumType("RepositoryOrderField", SORTS),
  "enum RepositoryPrivacy { PUBLIC PRIVATE }",
  "enum RepositoryVisibility { PUBLIC PRIVATE INTERNAL }",
  "input RepositoryOrder { field: RepositoryOrderField!, direction: OrderDirection! }",
  ...connectionType("Repository"),
  extension<unknown>("Query", {
    "repository(owner: String!, name: String!, followRenames: Boolean = true): Repository": async (
      _,
      context,
      { owner, name, followRenames }: { owner: string; name: string; followRenames: boolean },
    ) => {
      const repository = await repositoryNamed(context, `${owner}/${name}`);
      const isRenamed = repository.fullName.toLowerCase() !== `${owner}/${name}`.toLowerCase();
      return isRenamed && !followRenames ? unresolved(`a Repository with the name '${owner}/${name}'`) : repository;
    },
  }),
  extension<Repository>("Repository", {
    "forkCount: Int!": ({ id }, context) => listRepositories(context, {}, { forkOfId: id }).count(),
    [`forks(${SEARCH}): RepositoryConnection!`]: ({ id }, context, search: RepositorySearch) => {
      return listRepositories(context, search, { forkOfId: id });
    },
  }),
];

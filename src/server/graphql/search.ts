// Searching, in the grammar that the REST API has.
import { queryAccounts } from "../../operations/accounts/queries.ts";
import { searchIssues } from "../../operations/issues/search.ts";
import { RECORD } from "../../operations/records.ts";
import { queryRepositories } from "../../operations/repositories/queries.ts";
import { accountFilter, repositoryFilter } from "../github/search/names.ts";
import {
  type Connection,
  connectionType,
  EMPTY_CONNECTION,
  offsetConnection,
  once,
  type Paging,
} from "./connections.ts";
import type { GraphQLContext } from "./context.ts";
import { type Definition, enumType, extension, type Resolver } from "./definitions.ts";
import { accountNode, issueNode, repositoryNode } from "./nodes.ts";

type Searcher = (context: GraphQLContext, query: string, paging: Paging) => Connection;

const findIssues: Searcher = (context, q, paging) => {
  return offsetConnection(
    paging,
    async (page) => {
      const { [RECORD]: rows, next, total } = await context.callOpen(searchIssues, { q, ...page });
      return { rows, next, total };
    },
    ({ repository, issue }) => issueNode(repository, issue),
  );
};

// REST has a parameter for it.
const SORT = /(?<!\S)sort:updated(?:-(asc|desc))?(?!\S)/;

function asking(context: GraphQLContext, q: string): Parameters<typeof repositoryFilter>[0] {
  return { query: { q }, call: (operation, input) => context.callOpen(operation, input) };
}

const findRepositories: Searcher = (context, query, paging) => {
  const direction = SORT.exec(query)?.[1] === "asc" ? "asc" : "desc";
  const filter = once(() => repositoryFilter(asking(context, query.replace(SORT, ""))));
  return offsetConnection(
    paging,
    async (page) =>
      context.callOpen(queryRepositories, { filter: await filter(), sort: "updated", direction, ...page }),
    repositoryNode,
  );
};

const findAccounts: Searcher = (context, query, paging) => {
  const filter = accountFilter(asking(context, query));
  return offsetConnection(paging, (page) => context.callOpen(queryAccounts, { ...filter, ...page }), accountNode);
};

const SEARCHERS = {
  ISSUE: findIssues,
  REPOSITORY: findRepositories,
  USER: findAccounts,
  DISCUSSION: () => EMPTY_CONNECTION,
} satisfies Record<string, Searcher>;

type SearchType = keyof typeof SEARCHERS;
type Results = Connection & { type: SearchType };

function countOf(wanted: SearchType): Resolver<Results> {
  return ({ type, count }) => (type === wanted ? count() : 0);
}

export const SEARCH: Definition[] = [
  enumType("SearchType", SEARCHERS),
  "union SearchResultItem = Issue | PullRequest | Repository | User | Organization | Discussion",
  ...connectionType<Results>("SearchResultItem", {
    fields: {
      "issueCount: Int!": countOf("ISSUE"),
      "repositoryCount: Int!": countOf("REPOSITORY"),
      "userCount: Int!": countOf("USER"),
      "discussionCount: Int!": countOf("DISCUSSION"),
    },
  }),
  extension<unknown>("Query", {
    "search(query: String!, type: SearchType!): SearchResultItemConnection!": (
      _,
      context,
      { query, type, ...paging }: Paging & { query: string; type: SearchType },
    ): Results => {
      // gh pages forwards through a search with `last` and `after`, and GitHub lets it.
      const forwards = paging.before ? paging : { first: paging.first ?? paging.last, after: paging.after };
      return { ...SEARCHERS[type](context, query, forwards), type };
    },
  }),
];

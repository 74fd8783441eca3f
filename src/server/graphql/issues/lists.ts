// Connections of issues and of pull requests. A cursor names a row, so closing what has been read skips nothing.
import type { DetailedIssue } from "../../../forge/issues/details.ts";
import type { IssueFilter } from "../../../forge/issues/listing.ts";
import type { Repository } from "../../../forge/repositories.ts";
import { queryIssueCount, queryIssuePage } from "../../../operations/issues/issue-batches.ts";
import * as connections from "../connections.ts";
import type { GraphQLContext } from "../context.ts";
import { type Definition, enumType, type Fields } from "../definitions.ts";
import { TypedError } from "../errors.ts";
import { issueNode } from "../nodes.ts";

const SORTS = { CREATED_AT: "created", UPDATED_AT: "updated", COMMENTS: "comments" } as const;
const STANDINGS = { OPEN: "open", CLOSED: "closed", MERGED: "merged" } as const;

type Choice = { states?: (keyof typeof STANDINGS)[]; labels?: string[] };

type IssueFilters = Choice & {
  assignee?: string | null;
  createdBy?: string;
  mentioned?: string;
  milestoneNumber?: string | null;
  since?: string;
};

type Search = connections.Paging &
  Choice & {
    orderBy?: connections.Ordering<keyof typeof SORTS>;
    filterBy?: IssueFilters;
    baseRefName?: string;
    headRefName?: string;
  };

/** `within` is what the connection's own field adds, such as a label. */
type Scope = { repository: Repository; within?: IssueFilter };

/** Null asks for those with none, and `*` for those with any. */
function oneOrAny(value: string | null | undefined): { one?: string; any?: boolean } {
  if (value === undefined) return {};
  return value === null || value === "*" ? { any: value === "*" } : { one: value };
}

function filterOf({ filterBy = {}, baseRefName, headRefName, ...search }: Search): IssueFilter {
  const { states = filterBy.states, labels = filterBy.labels } = search;
  const standings = states?.length ? states.map((state) => STANDINGS[state]) : undefined;
  const [state, otherState] = new Set(standings?.map((standing) => (standing === "open" ? "open" : "closed")));
  const [assignee, milestone] = [oneOrAny(filterBy.assignee), oneOrAny(filterBy.milestoneNumber)];
  return {
    // The state alone has an index.
    state: otherState ? undefined : state,
    standings: state === "open" && !otherState ? undefined : standings,
    any_label: labels?.length ? labels : undefined,
    assignee: assignee.one,
    assigned: assignee.any,
    milestone_number: milestone.one === undefined ? undefined : Number(milestone.one) || 0,
    in_milestone: milestone.any,
    author: filterBy.createdBy?.replace(/^app\/(.*)/, "$1[bot]"),
    mentioned: filterBy.mentioned,
    since: filterBy.since ? Date.parse(filterBy.since) : undefined,
    base: baseRefName,
    head: headRefName,
  };
}

export function issueConnection(
  context: GraphQLContext,
  kind: DetailedIssue["kind"],
  { repository, within }: Scope,
  search: Search,
): connections.Connection {
  const { first, last, after, before } = search;
  const isBackwards = last !== undefined;
  if (isBackwards ? after : before) {
    throw new TypedError("INVALID_PAGINATION", "Page through issues with `first` and `after`, or `last` and `before`.");
  }
  const filter = { ...filterOf(search), ...within, kind };
  const { field, direction } = search.orderBy ?? { field: "CREATED_AT", direction: "ASC" };
  const sortValue = (issue: DetailedIssue): number => (field === "COMMENTS" ? issue.commentCount : issue.updatedAt);

  const slice = async (): Promise<connections.Slice> => {
    const cursor = (isBackwards ? before : after) || undefined;
    const size = first ?? last ?? connections.LARGEST_PAGE;
    const page = await context.call(queryIssuePage, repository, {
      search: {
        ...filter,
        sort: SORTS[field],
        direction: (direction === "ASC") === isBackwards ? "desc" : "asc",
        cursor: cursor === undefined ? undefined : connections.decodeCursor(cursor),
        limit: Math.max(size, 1),
      },
    });
    const rows = page.rows.slice(0, size);
    const hasMore = page.next !== null || page.rows.length > size;
    if (isBackwards) rows.reverse();
    return {
      nodes: rows.map((issue) => issueNode(repository, issue)),
      cursorAt: (index) => connections.encodeCursor(rows[index]?.number ?? 0, sortValue(rows[index] as DetailedIssue)),
      hasNextPage: isBackwards ? cursor !== undefined : hasMore,
      hasPreviousPage: isBackwards ? hasMore : cursor !== undefined,
    };
  };
  const count = (): Promise<number> => context.call(queryIssueCount, repository, { filter });
  return { count, slice: connections.once(slice) };
}

export const PULL_SEARCH =
  "states: [PullRequestState!], labels: [String!], orderBy: IssueOrder, baseRefName: String, headRefName: String";

/** `issues` and `pullRequests`, for a repository or something in one. */
export function issueLists<Source>(scopeOf: (source: Source) => Scope): Fields<Source> {
  return {
    "issues(states: [IssueState!], labels: [String!], orderBy: IssueOrder, filterBy: IssueFilters): IssueConnection!": (
      source,
      context,
      search: Search,
    ) => issueConnection(context, "issue", scopeOf(source), search),
    [`pullRequests(${PULL_SEARCH}): PullRequestConnection!`]: (source, context, search: Search) => {
      return issueConnection(context, "pull", scopeOf(source), search);
    },
  };
}

export const ISSUE_LISTS: Definition[] = [
  "enum IssueState { OPEN CLOSED }",
  enumType("PullRequestState", STANDINGS),
  enumType("IssueOrderField", SORTS),
  "input IssueOrder { field: IssueOrderField!, direction: OrderDirection! }",
  `input IssueFilters {
    states: [IssueState!], labels: [String!], assignee: String, createdBy: String, mentioned: String,
    milestoneNumber: String, since: DateTime
  }`,
  ...connections.connectionType("Issue"),
  ...connections.connectionType("PullRequest"),
];

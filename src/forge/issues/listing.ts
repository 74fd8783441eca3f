// The one query behind every list of issues and pull requests.

import { type Actor, ANONYMOUS } from "../../accounts/actor.ts";
import { accountIdNamed, everyNameOf, presentName } from "../../accounts/names.ts";
import { refuse } from "../../common/refusal.ts";
import type { Db } from "../../store/database.ts";
import {
  type FilterValues,
  type ListQuery,
  type Order,
  type Page,
  type PageRequest,
  selectPage,
} from "../../store/query.ts";
import type { Repository } from "../repositories.ts";
import { type Issue, loadIssues } from "./issues.ts";
import { planSearch, SEARCH_SORTS, type SearchPlan } from "./search/plan.ts";

export type IssueFilter = {
  kind?: Issue["kind"];
  state?: Issue["state"];
  label?: string;
  /** It has all of these. */
  labels?: string[];
  /** It has one of these. */
  any_label?: string[];
  /** It is one of these. Here a merged pull request is not a closed one. */
  standings?: ("open" | "closed" | "merged")[];
  assignee?: string;
  assigned?: boolean;
  author?: string;
  mentioned?: string;
  /** By its title or its number, or whether there is one. */
  milestone?: string;
  milestone_number?: number;
  in_milestone?: boolean;
  /** When it was last updated, at the earliest. */
  since?: number;
  /** For pull requests: a branch, a branch or `owner:branch`, and its head or merge commit. */
  base?: string;
  head?: string;
  commit?: string;
};

const MILESTONE_ID = "SELECT id FROM milestones WHERE repositoryId = $repositoryId";
const LABEL_IDS = "SELECT id FROM labels WHERE repositoryId = $repositoryId";

const FILTERS: ListQuery<IssueFilter & { repositoryId: number }>["filters"] = {
  repositoryId: "repositoryId = $repositoryId",
  kind: "kind = $kind",
  state: "state = $state",
  label: `EXISTS (SELECT 1 FROM issue_labels WHERE issueId = issues.id AND labelId = (${LABEL_IDS} AND name = $label))`,
  labels: `id IN (SELECT issueId FROM issue_labels
                    WHERE labelId IN (${LABEL_IDS} AND name IN (SELECT value FROM json_each($labels)))
                    GROUP BY issueId HAVING count(*) = (SELECT count(DISTINCT lower(value)) FROM json_each($labels)))`,
  any_label: `id IN (SELECT issueId FROM issue_labels
                     WHERE labelId IN (${LABEL_IDS} AND name IN (SELECT value FROM json_each($any_label))))`,
  standings: `iif(EXISTS (SELECT 1 FROM pulls WHERE issueId = issues.id AND mergedAt NOT NULL), 'merged', state)
              IN (SELECT value FROM json_each($standings))`,
  assignee: `EXISTS (SELECT 1 FROM issue_assignees WHERE issueId = issues.id AND userId = ${accountIdNamed("$assignee")})`,
  assigned: "EXISTS (SELECT 1 FROM issue_assignees WHERE issueId = issues.id) = $assigned",
  author: `author = ${presentName("$author")} COLLATE NOCASE`,
  mentioned: `id IN (SELECT issueId FROM issue_mentions WHERE name IN (${everyNameOf("$mentioned")}))`,
  milestone: `milestoneId = (${MILESTONE_ID} AND title = $milestone)`,
  milestone_number: `milestoneId = (${MILESTONE_ID} AND number = $milestone_number)`,
  in_milestone: "(milestoneId NOT NULL) = $in_milestone",
  since: "updatedAt >= $since",
  base: "EXISTS (SELECT 1 FROM pulls WHERE issueId = issues.id AND baseBranch = $base)",
  head: `EXISTS (SELECT 1 FROM pulls
                   WHERE issueId = issues.id AND $head IN (headBranch, headOwner || ':' || headBranch))`,
  commit: "id IN (SELECT issueId FROM pulls WHERE headSha = $commit OR mergeSha = $commit)",
};

/** Within a repository, numbers are in the order of creation. */
export const ISSUE_SORTS = { ...SEARCH_SORTS, created: undefined } as const;

export type IssueSearch = IssueFilter &
  Omit<PageRequest, "cursor"> &
  Pick<Order, "direction"> & {
    /** Words and qualifiers. A state or an order in it overrules the one that is given beside it. */
    q?: string;
    sort?: keyof typeof ISSUE_SORTS;
    /** The last one's number, and in a sorted list its value. Counting rows would skip some when others move. */
    cursor?: number[];
  };

type Row = { id: number; number: number; value: number };

/** `actor` is whom the search's `@me` means. */
export function listIssues(db: Db, { id }: Repository, search: IssueSearch, actor: Actor = ANONYMOUS): Page<Issue> {
  const plan = search.q?.trim() ? planSearch(db, actor, search.q) : undefined;
  const { sort: sortName = "created", direction } = { ...search, ...plan?.order };
  const sort = ISSUE_SORTS[sortName];
  const [number, value] = search.page ? [] : (search.cursor ?? []);
  if (sort && number && value === undefined) refuse("invalid", "cursor: is from a list in another order.");
  const beyond = sort && number ? `(${sort}, number) ${direction === "asc" ? ">" : "<"} ($value, $number)` : "true";
  // The test for one label is much the cheaper.
  const labels = search.labels?.length === 1 && !search.label ? { label: search.labels[0], labels: undefined } : {};
  const state = plan?.choosesState ? undefined : search.state;
  const filter = { ...search, ...labels, ...plan?.bindings, state, repositoryId: id, number, value };
  const request = { ...search, sort, direction, cursor: sort ? undefined : number };
  const page: Page<Row> = selectPage(db, queryFor(plan, sort, beyond), filter, request);

  const ids = page.rows.map((row) => row.id);
  const issues = loadIssues(db, ids);
  const last = page.rows.at(-1);
  const next = page.next && sort && last ? `${last.number}-${last.value}` : page.next;
  return { ...page, rows: ids.flatMap((each) => issues.get(each) ?? []), next };
}

// Only ids are sorted and skipped, which an index holds. The page's rows are read afterwards.
function queryFor(plan: SearchPlan | undefined, sort: string | undefined, beyond: string): ListQuery<FilterValues> {
  return {
    select: `SELECT id, number, ${sort ?? "number"} AS value FROM ${plan?.source("issues_to_search_in_repository") ?? "issues"}`,
    where: `${beyond} AND ${plan?.where ?? "true"}`,
    filters: FILTERS,
    key: "issues.number",
  };
}

// The one query behind every list of issues and pull requests.
import { refuse } from "../../common/refusal.ts";
import type { Db } from "../../store/database.ts";
import { type ListQuery, type Order, type Page, type PageRequest, selectPage } from "../../store/query.ts";
import type { Repository } from "../repositories.ts";
import { type Issue, loadIssues } from "./issues.ts";

export type IssueFilter = {
  kind?: Issue["kind"];
  state?: Issue["state"];
  label?: string;
  /** It has all of these. */
  labels?: string[];
  assignee?: string;
  assigned?: boolean;
  author?: string;
  /** Words that the title or body has. */
  q?: string;
  /** When it was last updated, at the earliest. */
  since?: number;
  /** For pull requests: a branch, a branch or `owner:branch`, and its head or merge commit. */
  base?: string;
  head?: string;
  commit?: string;
};

const LABEL_IDS = "SELECT id FROM labels WHERE repositoryId = $repositoryId";

// Only ids are sorted and skipped, which an index holds. The page's rows are read afterwards.
const ISSUES: ListQuery<Omit<IssueFilter, "q"> & { repositoryId: number; words?: string[] }> = {
  select: "SELECT id, number FROM issues",
  key: "issues.number",
  filters: {
    repositoryId: "repositoryId = $repositoryId",
    kind: "kind = $kind",
    state: "state = $state",
    label: `EXISTS (SELECT 1 FROM issue_labels WHERE issueId = issues.id AND labelId = (${LABEL_IDS} AND name = $label))`,
    labels: `id IN (SELECT issueId FROM issue_labels
                    WHERE labelId IN (${LABEL_IDS} AND name IN (SELECT value FROM json_each($labels)))
                    GROUP BY issueId HAVING count(*) = (SELECT count(DISTINCT lower(value)) FROM json_each($labels)))`,
    assignee: `EXISTS (SELECT 1 FROM issue_assignees JOIN accounts ON accounts.id = userId
                       WHERE issueId = issues.id AND accounts.name = $assignee)`,
    assigned: "EXISTS (SELECT 1 FROM issue_assignees WHERE issueId = issues.id) = $assigned",
    author: "author = $author COLLATE NOCASE",
    words: "NOT EXISTS (SELECT 1 FROM json_each($words) WHERE instr(lower(title || ' ' || body), lower(value)) = 0)",
    since: "updatedAt >= $since",
    base: "EXISTS (SELECT 1 FROM pulls WHERE issueId = issues.id AND baseBranch = $base)",
    head: `EXISTS (SELECT 1 FROM pulls
                   WHERE issueId = issues.id AND $head IN (headBranch, headOwner || ':' || headBranch))`,
    commit: "id IN (SELECT issueId FROM pulls WHERE headSha = $commit OR mergeSha = $commit)",
  },
};

export const ISSUE_SORTS = { created: undefined, updated: "updatedAt", comments: "commentCount" } as const;

export type IssueSearch = IssueFilter &
  Omit<PageRequest, "cursor"> &
  Pick<Order, "direction"> & {
    sort?: keyof typeof ISSUE_SORTS;
    /** The last one's number, and in a sorted list its value. Counting rows would skip some when others move. */
    cursor?: number[];
  };

export function listIssues(db: Db, { id }: Repository, search: IssueSearch): Page<Issue> {
  const sort = ISSUE_SORTS[search.sort ?? "created"];
  const [number, value] = search.page ? [] : (search.cursor ?? []);
  if (sort && number && value === undefined) refuse("invalid", "cursor: is from a list in another order.");
  const beyond = `(${sort}, number) ${search.direction === "asc" ? ">" : "<"} ($value, $number)`;
  const query = sort && number ? { ...ISSUES, where: beyond } : ISSUES;
  // The test for one label is much the cheaper.
  const labels = search.labels?.length === 1 && !search.label ? { label: search.labels[0], labels: undefined } : {};
  const words = search.q?.split(/\s+/).filter(Boolean);
  const filter = { ...search, ...labels, words, repositoryId: id, number, value };
  const page: Page<{ id: number }> = selectPage(db, query, filter, {
    ...search,
    sort,
    cursor: sort ? undefined : number,
  });
  const ids = page.rows.map((row) => row.id);
  const issues = loadIssues(db, ids);
  const rows = ids.flatMap((each) => issues.get(each) ?? []);
  const last = rows.at(-1);
  return { ...page, rows, next: page.next && sort && last ? `${last.number}-${last[sort]}` : page.next };
}

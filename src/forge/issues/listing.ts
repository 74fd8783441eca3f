// The one query behind every list of issues and pull requests.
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
const ISSUES: ListQuery<IssueFilter & { repositoryId: number }> = {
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
    q: "instr(lower(title || ' ' || body), lower($q)) > 0",
    since: "updatedAt >= $since",
    base: "EXISTS (SELECT 1 FROM pulls WHERE issueId = issues.id AND baseBranch = $base)",
    head: `EXISTS (SELECT 1 FROM pulls
                   WHERE issueId = issues.id AND $head IN (headBranch, headOwner || ':' || headBranch))`,
    commit: "id IN (SELECT issueId FROM pulls WHERE headSha = $commit OR mergeSha = $commit)",
  },
};

export const ISSUE_SORTS = {
  created: undefined,
  updated: "updatedAt",
  comments: "commentCount",
};

export type IssueSearch = IssueFilter & PageRequest & Pick<Order, "direction"> & { sort?: keyof typeof ISSUE_SORTS };

export function listIssues(db: Db, { id }: Repository, search: IssueSearch): Page<Issue> {
  const sort = ISSUE_SORTS[search.sort ?? "created"];
  // The test for one label is much the cheaper.
  const labels = search.labels?.length === 1 && !search.label ? { label: search.labels[0], labels: undefined } : {};
  const filter = { ...search, ...labels, repositoryId: id };
  const page: Page<{ id: number }> = selectPage(db, ISSUES, filter, { ...search, sort });
  const ids = page.rows.map((row) => row.id);
  const issues = loadIssues(db, ids);
  return { ...page, rows: ids.flatMap((each) => issues.get(each) ?? []) };
}

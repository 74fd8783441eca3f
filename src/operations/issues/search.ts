import * as v from "valibot";
import * as everywhere from "../../forge/issues/search/everywhere.ts";
import { isIndexBehind } from "../../forge/issues/search/indexing.ts";
import { Direction, Next, omittable, PAGE_FIELDS } from "../fields.ts";
import { openOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";
import { SearchText } from "./fields.ts";
import { IssueSummary, PullSummary, summariseEither } from "./shapes.ts";

const IN_REPOSITORY = { repository: v.pipe(v.string(), v.description("As owner/name.")) };

export const searchIssues = openOperation({
  route: "GET /api/search/issues",
  summary: "Search the issues and pull requests of every repository that the caller may read, by default newest first",
  input: v.object({
    q: v.optional(SearchText, ""),
    sort: omittable(v.picklist(["created", "updated", "comments", "reactions"])),
    direction: Direction,
    ...PAGE_FIELDS,
  }),
  output: v.object({
    issues: v.array(
      v.union([
        v.object({ ...PullSummary.entries, ...IN_REPOSITORY }),
        v.object({ ...IssueSummary.entries, ...IN_REPOSITORY }),
      ]),
    ),
    next: Next,
    total: v.number(),
    total_is_exact: v.pipe(v.boolean(), v.description("Counting stops at 10,000.")),
    incomplete: v.pipe(v.boolean(), v.description("The index is catching up, as it does after an upgrade.")),
    ...recordField<everywhere.FoundIssue[]>(),
  }),
  read: ({ app, actor }, search) => {
    const { rows, next, total } = everywhere.searchIssues(app.db, actor, search);
    const issues = rows.map(({ repository, issue }) => {
      return { ...summariseEither({ app, repository }, issue), repository: repository.fullName };
    });
    const counted = {
      total: Math.min(total, everywhere.MOST_COUNTED),
      total_is_exact: total <= everywhere.MOST_COUNTED,
    };
    return { issues, next, ...counted, incomplete: isIndexBehind(app.db), [RECORD]: rows };
  },
});

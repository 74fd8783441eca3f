import { refuse } from "../../../common/refusal.ts";
import { githubIssue } from "../../../github/issues.ts";
import { searchIssues } from "../../../operations/issues/search.ts";
import { RECORD } from "../../../operations/records.ts";
import { refusing, type TopLevelContext, type TopLevelEndpoints } from "../context.ts";
import { linkHeader, pageOf } from "../pagination.ts";

export const SEARCH_ENDPOINTS: TopLevelEndpoints = {
  "GET /search/issues": refusing({ advanced_search: [true, false], search_type: ["lexical"] }, answerSearch),
};

async function answerSearch(context: TopLevelContext): Promise<Response> {
  const { app, forward, query } = context;
  const { q, sort, order: direction } = query;
  if (!q?.trim()) refuse("invalid", "q: is required");
  const found = await forward(searchIssues, { q, sort, direction, ...pageOf(context) });
  const items = found[RECORD].map(({ repository, issue }) => ({
    ...githubIssue(app.url, repository, issue),
    score: 1,
  }));
  const body = {
    total_count: found.total,
    incomplete_results: found.incomplete || !found.total_is_exact,
    search_type: "lexical",
    items,
  };
  return Response.json(body, { headers: linkHeader(context, found) });
}

// The one endpoint that is not under a repository.
import type { Actor } from "../../../accounts/actor.ts";
import { refuse } from "../../../common/refusal.ts";
import { githubIssue } from "../../../github/issues.ts";
import { searchIssues } from "../../../operations/issues/search.ts";
import { RECORD } from "../../../operations/records.ts";
import type { HttpContext } from "../../http/context.ts";
import { linkHeader, pageOf } from "../pagination.ts";

export async function answerSearch(context: HttpContext & { actor: Actor }): Promise<Response> {
  const { app, actor, query } = context;
  const { q, sort, order: direction } = query;
  if (!q?.trim()) refuse("invalid", "q: is required");
  const found = await searchIssues.forward(app, actor, { q, sort, direction, ...pageOf(context) });
  const items = found[RECORD].map(({ repository, issue }) => ({
    ...githubIssue(app.url, repository, issue),
    score: 1,
  }));
  const body = { total_count: found.total, incomplete_results: found.incomplete || !found.total_is_exact, items };
  return Response.json(body, { headers: linkHeader(context, found) });
}

// Searching every repository that the caller may read.
import type { Actor } from "../../../accounts/actor.ts";
import type { Bindings, Db } from "../../../store/database.ts";
import {
  type FilterValues,
  type ListQuery,
  offsetOf,
  type Page,
  type PageRequest,
  selectPage,
} from "../../../store/query.ts";
import { readableIds } from "../../readable.ts";
import { type Repository, repositoriesById } from "../../repositories.ts";
import { type DetailedIssue, detailIssues } from "../details.ts";
import { loadIssues } from "../issues.ts";
import { planSearch, SEARCH_SORTS, type SearchOrder } from "./plan.ts";

export type FoundIssue = { repository: Repository; issue: DetailedIssue };

export type Search = PageRequest & SearchOrder & { q: string };

/** Counting costs more than finding does, so it stops here. */
export const MOST_COUNTED = 10_000;

// The first needs no sorting. The second has each repository's issues together, so it skips those that cannot be read.
const BY_CREATION = "issues_to_search_everywhere";
const BY_REPOSITORY = "issues_to_search_in_repository";

/** `total` is over `MOST_COUNTED` if there are any number more than that. */
export function searchIssues(db: Db, actor: Actor, search: Search): Page<FoundIssue> & { total: number } {
  const plan = planSearch(db, actor, search.q);
  const { sort = "created", direction } = { ...search, ...plan.order };
  const readable = readableTest(db, actor);
  const where = `${plan.where} AND ${readable.test}`;
  const bindings = { ...plan.bindings, ...readable.bindings };

  const select = `SELECT id FROM ${plan.source(sort === "created" ? BY_CREATION : BY_REPOSITORY)}`;
  const query: ListQuery<FilterValues> = { select, where, filters: {}, key: "issues.id" };
  const offset = offsetOf(search);
  const request = { limit: search.limit, cursor: offset, sort: SEARCH_SORTS[sort], direction };
  const { rows, next }: Page<{ id: number }> = selectPage(db, query, bindings, request);

  // To find that it was the last page, the whole index has been read once already.
  const isLast = next === null && (rows.length > 0 || offset === 0);
  const counting = `SELECT count(*) FROM (SELECT 1 FROM ${plan.source(BY_REPOSITORY)} WHERE ${where} LIMIT ${MOST_COUNTED + 1})`;
  const [total = 0] = isLast ? [offset + rows.length] : db.column<number>(counting, bindings);
  const ids = rows.map(({ id }) => id);
  return { rows: loadFound(db, ids), next, total };
}

function readableTest(db: Db, actor: Actor): { test: string; bindings: Bindings } {
  const [withIssues, withPulls] = [readableIds(db, actor, "issue:read"), readableIds(db, actor, "pull:read")];
  const bindings = { withIssues: JSON.stringify(withIssues), withPulls: JSON.stringify(withPulls) };
  const isIn = (list: string): string => `repositoryId IN (SELECT value FROM json_each(${list}))`;
  // They differ only for a token that has one of the two scopes.
  if (bindings.withIssues === bindings.withPulls) return { test: isIn("$withIssues"), bindings };
  return { test: `iif(kind = 'issue', ${isIn("$withIssues")}, ${isIn("$withPulls")})`, bindings };
}

export function loadFound(db: Db, ids: number[]): FoundIssue[] {
  const byRepository = Map.groupBy(loadIssues(db, ids).values(), ({ repositoryId }) => repositoryId);
  const found = [...repositoriesById(db, [...byRepository.keys()]).values()].flatMap((repository) => {
    return detailIssues(db, repository, byRepository.get(repository.id) ?? []).map((issue) => ({ repository, issue }));
  });
  return found.sort((a, b) => ids.indexOf(a.issue.id) - ids.indexOf(b.issue.id));
}

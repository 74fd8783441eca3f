// Searches for repositories, users and labels, each by part of its name.
import * as v from "valibot";
import { Positive } from "../../../common/fields.ts";
import { refuse } from "../../../common/refusal.ts";
import { choose } from "../../../forge/issues/search/scope.ts";
import type { RepositoryFilter } from "../../../forge/repository-search.ts";
import { githubAccount } from "../../../github/accounts.ts";
import { githubLabel } from "../../../github/issues.ts";
import { githubRepository } from "../../../github/repositories.ts";
import { queryAccounts, queryOwnProfile, queryProfile } from "../../../operations/accounts/queries.ts";
import { Direction, omittable } from "../../../operations/fields.ts";
import { listLabels } from "../../../operations/issues/issues.ts";
import { queryRepositories, queryRepositoryById } from "../../../operations/repositories/queries.ts";
import { slicePage } from "../../../store/query.ts";
import { parameters, refusing, type TopLevelContext, type TopLevelEndpoints } from "../context.ts";
import { pageOf } from "../pagination.ts";
import { onlyValue, piecesOf, readSearch, searchResponse } from "./query.ts";

const UNSORTED = { sort: [], order: ["desc"] };

const STATES: Record<string, Record<string, RepositoryFilter>> = {
  is: { public: { isPrivate: false }, private: { isPrivate: true } },
  archived: { true: { isArchived: true }, false: { isArchived: false } },
  fork: { true: { isFork: undefined }, only: { isFork: true }, false: { isFork: false } },
};

export const NAME_SEARCH_ENDPOINTS: TopLevelEndpoints = {
  "GET /search/repositories": async (context) => {
    const { order: direction } = parameters(context, { sort: omittable(v.literal("updated")), order: Direction });
    const filter = await repositoryFilter(context);
    const found = await context.call(queryRepositories, { filter, sort: "updated", direction, ...pageOf(context) });
    return searchResponse(
      context,
      found,
      found.rows.map((repository) => githubRepository(context.app.url, repository)),
    );
  },

  "GET /search/users": refusing(UNSORTED, async (context) => {
    const found = await context.call(queryAccounts, { ...accountFilter(context), ...pageOf(context) });
    return searchResponse(
      context,
      found,
      found.rows.map((account) => githubAccount(context.app.url, account)),
    );
  }),

  "GET /search/labels": refusing(UNSORTED, async (context) => {
    const { repository_id: id } = parameters(context, { repository_id: Positive });
    const repository = await context.call(queryRepositoryById, { id });
    const { words } = readSearch(piecesOf(context), []);
    const { labels } = await context.call(listLabels, { owner: repository.owner, repo: repository.name });
    const matching = labels.filter(({ name, description }) => {
      return words.every((word) => `${name} ${description}`.toLowerCase().includes(word.toLowerCase()));
    });
    const found = slicePage(matching, pageOf(context));
    return searchResponse(
      context,
      found,
      found.rows.map((label) => githubLabel(context.app.url, repository, label)),
    );
  }),
};

/** What GraphQL has too. */
type SearchContext = Pick<TopLevelContext, "query" | "call">;

export function accountFilter(context: SearchContext): { words: string[]; kind?: "user" | "organisation" } {
  const { words, qualifiers } = readSearch(piecesOf(context), ["type", "in"]);
  for (const place of qualifiers.in.flatMap((list) => list.split(",")))
    choose("in", place, { login: true, name: true });
  const type = onlyValue("type", qualifiers.type);
  const kind = type === undefined ? undefined : choose("type", type, { user: "user", org: "organisation" } as const);
  return { words, kind };
}

export async function repositoryFilter(context: SearchContext): Promise<RepositoryFilter> {
  const { words, qualifiers } = readSearch(piecesOf(context), ["in", "user", "org", "is", "archived", "fork"]);
  // As on GitHub, forks are left out unless they are asked for.
  const filter: RepositoryFilter = { isFork: false };
  for (const name of ["is", "archived", "fork"] as const) {
    const value = onlyValue(name, qualifiers[name]);
    if (value !== undefined) Object.assign(filter, choose(name, value, STATES[name] ?? {}));
  }

  const places = qualifiers.in.flatMap((list) => list.split(","));
  const [place, other] = new Set(
    places.map((each) => choose("in", each, { name: "wordsInName", description: "wordsInDescription" } as const)),
  );
  filter[place && !other ? place : "words"] = words;

  const owners = await Promise.all([...qualifiers.user, ...qualifiers.org].map((name) => ownerNamed(context, name)));
  return owners.length > 0 ? { ...filter, ownerIds: owners } : filter;
}

async function ownerNamed({ call }: SearchContext, name: string): Promise<number> {
  if (name === "@me") return (await call(queryOwnProfile, {})).id;
  const profile = await call(queryProfile, { name }).catch(() =>
    refuse("invalid", `q: there is no user or organisation ${name}.`),
  );
  return profile.id;
}

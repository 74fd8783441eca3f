// The caller's issues and pull requests in every repository. Each list is a search.
import * as v from "valibot";
import { Words } from "../../../common/fields.ts";
import { isoTime } from "../../../common/time.ts";
import { githubIssue } from "../../../github/issues.ts";
import { githubRepository } from "../../../github/repositories.ts";
import { queryOrganisationProfile, queryOwnProfile } from "../../../operations/accounts/queries.ts";
import { Moment, omittable } from "../../../operations/fields.ts";
import { searchIssues } from "../../../operations/issues/search.ts";
import { RECORD } from "../../../operations/records.ts";
import { parameters, refusing, type TopLevelContext, type TopLevelEndpoints } from "../context.ts";
import { pageOf, pageResponse } from "../pagination.ts";

const FILTERS = { assigned: "assignee:@me", created: "author:@me", mentioned: "mentions:@me", repos: "", all: "" };

const SEARCH = {
  filter: v.optional(v.picklist(Object.keys(FILTERS) as (keyof typeof FILTERS)[]), "assigned"),
  state: v.optional(v.picklist(["open", "closed", "all"]), "open"),
  labels: v.optional(
    v.pipe(
      Words,
      v.everyItem((name) => !/["“”„]/.test(name), "must not hold quotes here"),
    ),
    [],
  ),
  since: omittable(Moment),
};

export const OWN_ISSUE_ENDPOINTS: TopLevelEndpoints = {
  "GET /issues": refusing({ collab: [true], orgs: [true], owned: [true], pulls: [true] }, (context) => list(context)),
  "GET /user/issues": (context) => list(context),
  "GET /orgs/{organisation}/issues": refusing({ type: [] }, async (context) => {
    return list(context, `org:${(await context.forward(queryOrganisationProfile, context.params)).name}`);
  }),
};

async function list(context: TopLevelContext, place = ""): Promise<Response> {
  const { app, call, forward, query } = context;
  await call(queryOwnProfile, {});
  const { filter, state, labels, since } = parameters(context, SEARCH);
  const qualifiers = [place, FILTERS[filter], ...labels.map((name) => `label:"${name}"`)];
  if (state !== "all") qualifiers.push(`is:${state}`);
  if (since !== undefined) qualifiers.push(`updated:>=${isoTime(since)}`);
  const found = await forward(searchIssues, {
    q: qualifiers.join(" "),
    sort: query.sort,
    direction: query.direction,
    ...pageOf(context),
  });
  const issues = found[RECORD].map(({ repository, issue }) => {
    return { ...githubIssue(app.url, repository, issue), repository: githubRepository(app.url, repository) };
  });
  return pageResponse(context, found, issues);
}

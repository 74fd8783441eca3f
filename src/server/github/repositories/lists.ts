// Lists of repositories, and one repository that is not the one in the address.
import * as v from "valibot";
import { Words } from "../../../common/fields.ts";
import type { Json } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { validate } from "../../../common/validate.ts";
import type { Repository } from "../../../forge/repositories.ts";
import { AFFILIATIONS, type RepositoryFilter } from "../../../forge/repository-search.ts";
import { githubFullRepository, githubRepository } from "../../../github/repositories.ts";
import { queryOrganisationProfile, queryOwnProfile, queryProfile } from "../../../operations/accounts/queries.ts";
import { Moment, omittable } from "../../../operations/fields.ts";
import { queryRepositories, queryRepositoryById } from "../../../operations/repositories/queries.ts";
import { queryStanding } from "../../../operations/repositories/standing.ts";
import { refusing, type TopLevelContext, type TopLevelEndpoints } from "../context.ts";
import { pageOf, pageResponse } from "../pagination.ts";

type AnyContext = Omit<TopLevelContext, "call">;

/** What each `type` or `visibility` of a list asks for. */
const KINDS = {
  all: {},
  public: { isPrivate: false },
  private: { isPrivate: true },
  forks: { isFork: true },
  sources: { isFork: false },
  owner: { affiliations: ["owner"] },
  member: { affiliations: ["collaborator", "organization_member"] },
} satisfies Record<string, RepositoryFilter>;

const OwnSearch = v.object({
  type: omittable(v.picklist(["all", "owner", "public", "private", "member"])),
  visibility: omittable(v.picklist(["all", "public", "private"])),
  affiliation: omittable(v.pipe(Words, v.array(v.picklist(AFFILIATIONS)))),
  since: omittable(Moment),
  before: omittable(Moment),
});

const OrganisationSearch = v.object({
  type: v.optional(v.picklist(["all", "public", "private", "forks", "sources", "member"]), "all"),
});

export const REPOSITORY_LIST_ENDPOINTS: TopLevelEndpoints = {
  "GET /user/repos": async (context) => {
    await context.call(queryOwnProfile, {});
    const { type, visibility, affiliation, ...times } = validate(OwnSearch, context.query);
    if (type && (visibility || affiliation)) refuse("invalid", "type: cannot be given with visibility or affiliation");
    const filter = { affiliations: affiliation ?? [...AFFILIATIONS], ...KINDS[type ?? visibility ?? "all"], ...times };
    return repositoryList(context, filter, context.query);
  },
  // Which repositories of others somebody works in is not for everybody to know.
  "GET /users/{name}/repos": refusing({ type: ["owner", "all"] }, async (context) => {
    const { id } = await context.forward(queryProfile, context.params);
    return repositoryList(context, { ownerIds: [id] }, context.query);
  }),
  "GET /orgs/{organisation}/repos": async (context) => {
    const { id } = await context.forward(queryOrganisationProfile, context.params);
    const { type } = validate(OrganisationSearch, context.query);
    return repositoryList(context, { ownerIds: [id], ...KINDS[type] }, { sort: "created", ...context.query });
  },
  "GET /repositories/{id}": async (context) => {
    return fullRepository(context, await context.forward(queryRepositoryById, context.params));
  },
};

export async function repositoryList(
  context: AnyContext,
  filter: RepositoryFilter,
  { sort, direction }: { sort?: string; direction?: string } = {},
): Promise<Response> {
  const found = await context.forward(queryRepositories, { filter, sort, direction, ...pageOf(context) });
  return pageResponse(
    context,
    found,
    found.rows.map((repository) => githubRepository(context.app.url, repository)),
  );
}

/** As `GET /repos/{owner}/{repo}` gives it. */
export async function fullRepository(context: AnyContext, repository: Repository): Promise<Json> {
  const standing = await queryStanding.call(context.app, context.actor, {
    owner: repository.owner,
    repo: repository.name,
  });
  return githubFullRepository(context.app.url, repository, standing);
}

// Creating, editing, forking and deleting repositories.
import * as v from "valibot";
import { YesOrNo } from "../../../common/fields.ts";
import type { JsonObject } from "../../../common/json.ts";
import { Refusal } from "../../../common/refusal.ts";
import { validate } from "../../../common/validate.ts";
import type { Repository } from "../../../forge/repositories.ts";
import { queryOrganisationProfile, queryProfile } from "../../../operations/accounts/queries.ts";
import { RECORD } from "../../../operations/records.ts";
import { queryRepositories, queryRepositoryById } from "../../../operations/repositories/queries.ts";
import * as repositories from "../../../operations/repositories/repositories.ts";
import {
  conflictAs,
  created,
  type Endpoints,
  type GitHubContext,
  GitHubRefusal,
  refusing,
  type TopLevelContext,
  type TopLevelEndpoints,
  type Unsupported,
} from "../context.ts";
import { fullRepository, repositoryList } from "./lists.ts";

/** Settings that have one value here. */
const FIXED: Unsupported = {
  homepage: [],
  has_issues: [true],
  has_pull_requests: [true],
  has_projects: [false],
  has_wiki: [false],
  has_discussions: [false],
  has_downloads: [false],
  is_template: [false],
  allow_auto_merge: [true],
  allow_update_branch: [true],
  allow_forking: [true],
  web_commit_signoff_required: [false],
  pull_request_creation_policy: ["all"],
  security_and_analysis: [],
  use_squash_pr_title_as_default: [true],
  squash_merge_commit_title: ["PR_TITLE"],
  squash_merge_commit_message: [],
  merge_commit_title: ["MERGE_MESSAGE"],
  merge_commit_message: ["PR_TITLE"],
};

const FIXED_AT_CREATION: Unsupported = {
  ...FIXED,
  // Clients send GitHub's defaults unasked. The answer says that the repository has none of these.
  has_downloads: [true, false],
  has_projects: [true, false],
  has_wiki: [true, false],
  team_id: [],
  gitignore_template: [],
  license_template: [],
  custom_properties: [{}],
};

const Visibility = v.object({
  visibility: v.optional(v.picklist(["public", "private"])),
  private: v.optional(YesOrNo),
});

// Nothing has stars or is counted by its watchers.
const ForkSearch = v.object({ sort: v.optional(v.picklist(["newest", "oldest"]), "newest") });

export const CREATION_ENDPOINTS: TopLevelEndpoints = {
  "POST /user/repos": refusing(FIXED_AT_CREATION, (context) => create(context)),
  "POST /orgs/{organisation}/repos": refusing(FIXED_AT_CREATION, async (context) => {
    return create(context, (await context.forward(queryOrganisationProfile, context.params)).name);
  }),
};

export const MANAGING_ENDPOINTS: Endpoints = {
  "PATCH /": refusing(FIXED, async (context) => {
    const { forward, body, nulls, repository } = context;
    const description = nulls.includes("description") ? "" : body.description;
    await forward(repositories.updateRepository, { ...body, description, private: isPrivateIn(body) }).catch(
      conflictAs(422),
    );
    return fullRepository(context, await forward(queryRepositoryById, { id: repository.id }));
  }),
  "DELETE /": async ({ call, repository }) =>
    void (await call(repositories.deleteRepository, { confirm: repository.fullName })),

  "GET /forks": (context) => {
    const direction = validate(ForkSearch, context.query).sort === "oldest" ? "asc" : "desc";
    return repositoryList(context, { forkOfId: context.repository.id }, { sort: "created", direction });
  },
  "POST /forks": async (context) => {
    const { organization: into, name, default_branch_only } = context.body;
    const fork = await context.forward(repositories.forkRepository, { into, name, default_branch_only }).then(
      (made) => made[RECORD],
      (error) => existingFork(context, error),
    );
    return Response.json(await fullRepository(context, fork), { status: 202 });
  },
};

function isPrivateIn(body: JsonObject): boolean | undefined {
  const { visibility, private: isPrivate } = validate(Visibility, body);
  return visibility ? visibility === "private" : isPrivate;
}

async function create(context: TopLevelContext, owner?: string): Promise<Response> {
  const { body } = context;
  const fields = { ...body, owner, repo: body.name, private: isPrivateIn(body) ?? false, readme: body.auto_init };
  const made = await context.forward(repositories.createRepository, fields).catch((error) => {
    if (!isConflict(error)) throw error;
    // GitHub's own words, which clients look for.
    const errors = [
      { resource: "Repository", field: "name", code: "custom", message: "name already exists on this account" },
    ];
    throw new GitHubRefusal(422, `Repository creation failed. ${error.message}`, { errors });
  });
  return created(await fullRepository(context, made[RECORD]));
}

function isConflict(error: unknown): error is Refusal {
  return error instanceof Refusal && error.code === "conflict";
}

/** As on GitHub, to fork again is to be given the fork. */
async function existingFork({ actor, body, forward, repository }: GitHubContext, error: unknown): Promise<Repository> {
  if (!isConflict(error) || actor.kind !== "user") throw error;
  const owner = await forward(queryProfile, { name: body.organization || actor.user.name });
  const { rows } = await forward(queryRepositories, {
    filter: { ownerIds: [owner.id], forkOfId: repository.id },
    limit: 100,
  });
  const wanted = String(body.name || repository.name).toLowerCase();
  return rows.find(({ name }) => name.toLowerCase() === wanted) ?? conflictAs(422)(error);
}

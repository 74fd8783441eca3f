import type { JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { BRANCHES } from "../../../git/refs.ts";
import { githubCommit } from "../../../github/commits.ts";
import { githubBranch, githubRef, githubTag, githubTagObject } from "../../../github/refs.ts";
import { listRefs, showCommit } from "../../../operations/repositories/history.ts";
import { type DescribedRef, queryRefs } from "../../../operations/repositories/ref-queries.ts";
import * as refs from "../../../operations/repositories/refs.ts";
import {
  conflictAs,
  created,
  type Endpoint,
  type Endpoints,
  type GitHubContext,
  refusing,
  reworded,
} from "../context.ts";
import { pageOf, pageResponse } from "../pagination.ts";

const noSuchRef = reworded(/ has no refs\//, 422, "Reference does not exist");
const notForward = reworded(/is not a fast-forward/, 422, "Update is not a fast forward");

export const REF_ENDPOINTS: Endpoints = {
  "GET /git/ref/{ref*}": (context) => showRef(context, fullRef(context)),
  "GET /git/matching-refs/{ref*}": listMatching,
  "GET /git/refs": listMatching,
  // The older form, which gives the one ref if it exists and otherwise those that start with it.
  "GET /git/refs/{ref*}": async (context) => {
    const [first] = (await context.call(queryRefs, { prefix: fullRef(context), limit: 1 })).rows;
    const isListing = first !== undefined && first.ref !== fullRef(context);
    return isListing ? listMatching(context) : showRef(context, fullRef(context));
  },
  "POST /git/refs": async (context) => {
    await context.forward(refs.createRef, context.body).catch(conflictAs(422));
    return created(await showRef(context, String(context.body.ref)));
  },
  "PATCH /git/refs/{ref*}": async (context) => {
    await context
      .forward(refs.updateRef, { ...context.body, ref: fullRef(context) })
      .catch(noSuchRef)
      .catch(notForward)
      .catch(conflictAs(422));
    return showRef(context, fullRef(context));
  },
  "DELETE /git/refs/{ref*}": async (context) => {
    await context
      .call(refs.deleteRef, { ref: fullRef(context) })
      .catch(noSuchRef)
      .catch(conflictAs(422));
    return undefined;
  },

  "POST /git/tags": refusing({ type: ["commit"] }, async ({ app, repository, forward, body }) => {
    return created(githubTagObject(app.url, repository, (await forward(refs.createTagObject, body)).tag_object));
  }),
  "GET /git/tags/{sha}": async ({ app, repository, call, params: { sha = "" } }) => {
    return githubTagObject(app.url, repository, (await call(refs.showTagObject, { sha })).tag_object);
  },

  "GET /tags": async (context) => {
    const found = await context.call(listRefs, { kind: "tag", ...pageOf(context) });
    const tags = found.refs.map((tag) => githubTag(context.app.url, context.repository, tag));
    return pageResponse(context, found, tags);
  },
  "GET /branches": async (context) => {
    const found = await context.call(queryRefs, {
      prefix: BRANCHES,
      protected: context.query.protected,
      ...pageOf(context),
    });
    const branches = found.rows.map((branch) => githubBranch(context.app.url, context.repository, branch));
    return pageResponse(context, found, branches);
  },
  "GET /branches/{branch*}": async (context) => {
    const { app, repository, call, params } = context;
    const branch = await requireRef(context, BRANCHES + params.branch).catch(
      reworded(/ has no refs\//, 404, "Branch not found"),
    );
    const { commit } = await call(showCommit, { ref: branch.sha });
    return githubBranch(app.url, repository, branch, githubCommit(app.url, repository, commit));
  },
};

function fullRef({ params }: GitHubContext): string {
  return `refs/${params.ref ?? ""}`;
}

async function listMatching(context: GitHubContext): ReturnType<Endpoint> {
  const found = await context.call(queryRefs, { prefix: fullRef(context), ...pageOf(context) });
  const presented = found.rows.map((ref) => githubRef(context.app.url, context.repository, ref));
  return pageResponse(context, found, presented);
}

async function requireRef({ call, repository }: GitHubContext, ref: string): Promise<DescribedRef> {
  const [found] = (await call(queryRefs, { ref })).rows;
  return found ?? refuse("not_found", `${repository.fullName} has no ${ref}.`);
}

async function showRef(context: GitHubContext, ref: string): Promise<JsonObject> {
  return githubRef(context.app.url, context.repository, await requireRef(context, ref));
}

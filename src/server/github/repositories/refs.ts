import type { JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { isProtected } from "../../../forge/protection.ts";
import { gitDirectory } from "../../../forge/repositories.ts";
import { BRANCHES, shortName, tagOf } from "../../../git/refs.ts";
import { typeOfObject } from "../../../git/write-objects.ts";
import { apiUrl } from "../../../github/repositories.ts";
import type { OutputOf } from "../../../operations/operation.ts";
import { listRefs, showCommit } from "../../../operations/repositories/history.ts";
import * as refs from "../../../operations/repositories/refs.ts";
import { conflictAs, created, type Endpoint, type Endpoints, type GitHubContext } from "../context.ts";
import { everyItem, paged } from "../pagination.ts";
import { commitPayload } from "./commits.ts";

type Pointer = { ref: string; sha: string };

export const REF_ENDPOINTS: Endpoints = {
  "GET /git/ref/{ref*}": (context) => showRef(context, fullRef(context)),
  "GET /git/matching-refs/{ref*}": listMatching,
  "GET /git/refs": listMatching,
  // The older form, which gives the one ref if it exists and otherwise those that start with it.
  "GET /git/refs/{ref*}": async (context) => {
    const { refs: found } = await context.call(refs.matchRefs, { prefix: fullRef(context) });
    const isListing = found.length > 0 && !found.some(({ ref }) => ref === fullRef(context));
    return isListing ? listMatching(context) : showRef(context, fullRef(context));
  },
  "POST /git/refs": async (context) => {
    await context.forward(refs.createRef, context.body).catch(conflictAs(422));
    return created(await showRef(context, String(context.body.ref)));
  },
  "PATCH /git/refs/{ref*}": async (context) => {
    await context.forward(refs.updateRef, { ...context.body, ref: fullRef(context) }).catch(conflictAs(422));
    return showRef(context, fullRef(context));
  },
  "DELETE /git/refs/{ref*}": async (context) => {
    await context.call(refs.deleteRef, { ref: fullRef(context) }).catch(conflictAs(422));
    return undefined;
  },

  "POST /git/tags": async (context) =>
    created(tagPayload(context, await context.forward(refs.createTagObject, context.body))),
  "GET /git/tags/{sha}": async (context) =>
    tagPayload(context, await context.forward(refs.showTagObject, context.path)),

  "GET /tags": (context) => {
    return paged(context, everyItem(context, listRefs, "refs", { kind: "tag" }), ({ name, sha }) => ({
      name,
      commit: { sha, url: apiUrl(context.app.url, context.repository, `commits/${sha}`) },
      tarball_url: apiUrl(context.app.url, context.repository, `tarball/refs/tags/${name}`),
      zipball_url: apiUrl(context.app.url, context.repository, `zipball/refs/tags/${name}`),
    }));
  },
  "GET /branches": async (context) => {
    return paged(context, (await context.call(refs.matchRefs, { prefix: BRANCHES })).refs, ({ ref, sha }) => {
      return branchPayload(context, ref, { sha, url: apiUrl(context.app.url, context.repository, `commits/${sha}`) });
    });
  },
  "GET /branches/{branch*}": async (context) => {
    const ref = BRANCHES + context.path.branch;
    return branchPayload(context, ref, commitPayload(context, (await context.call(showCommit, { ref })).commit));
  },
};

function fullRef({ path }: GitHubContext): string {
  return `refs/${path.ref ?? ""}`;
}

async function listMatching(context: GitHubContext): ReturnType<Endpoint> {
  const { refs: found } = await context.call(refs.matchRefs, { prefix: fullRef(context) });
  return paged(context, found, (pointer) => refPayload(context, pointer));
}

async function showRef(context: GitHubContext, wanted: string): Promise<JsonObject> {
  const pointer = (await context.call(refs.matchRefs, { prefix: wanted })).refs.find(({ ref }) => ref === wanted);
  return refPayload(context, pointer ?? refuse("not_found", `${context.repository.fullName} has no ${wanted}.`));
}

async function refPayload(context: GitHubContext, { ref, sha }: Pointer): Promise<JsonObject> {
  const { app, repository } = context;
  const type = tagOf(ref) ? await typeOfObject(gitDirectory(app, repository), sha) : "commit";
  return { ref, url: apiUrl(app.url, repository, `git/${ref}`), object: objectPayload(context, type, sha) };
}

function tagPayload(context: GitHubContext, { tag_object }: OutputOf<typeof refs.showTagObject>): JsonObject {
  const { sha, tag, message, type, object } = tag_object;
  const url = apiUrl(context.app.url, context.repository, `git/tags/${sha}`);
  return { sha, tag, message, url, object: objectPayload(context, type, object) };
}

function objectPayload({ app, repository }: GitHubContext, type: string | undefined, sha: string): JsonObject {
  return { type, sha, url: apiUrl(app.url, repository, `git/${type}s/${sha}`) };
}

function branchPayload({ app, repository }: GitHubContext, ref: string, commit: JsonObject): JsonObject {
  return { name: shortName(ref), commit, protected: isProtected(app.db, repository.id, ref) };
}

import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { apiUrl } from "../../forge/github/issues.ts";
import { isProtected } from "../../forge/protection.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { BRANCHES, shortName, tagOf } from "../../git/refs.ts";
import { typeOfObject } from "../../git/write-objects.ts";
import { listRefs, showCommit } from "../../operations/hosting/history.ts";
import * as refs from "../../operations/hosting/refs.ts";
import type { OutputOf } from "../../operations/operation.ts";
import { commitPayload } from "./commits.ts";
import { type Ask, conflictAs, created, type Endpoint, type Endpoints } from "./endpoint.ts";
import { everyItem, paged } from "./pagination.ts";

type Pointer = { ref: string; sha: string };

export const REF_ENDPOINTS: Endpoints = {
  "GET /git/ref/{ref*}": (ask) => showRef(ask, fullRef(ask)),
  "GET /git/matching-refs/{ref*}": listMatching,
  "GET /git/refs": listMatching,
  // The older form, which gives the one ref if it exists and otherwise those that start with it.
  "GET /git/refs/{ref*}": async (ask) => {
    const { refs: found } = await ask.call(refs.matchRefs, { prefix: fullRef(ask) });
    const isListing = found.length > 0 && !found.some(({ ref }) => ref === fullRef(ask));
    return isListing ? listMatching(ask) : showRef(ask, fullRef(ask));
  },
  "POST /git/refs": async (ask) => {
    await ask.call(refs.createRef, ask.body).catch(conflictAs(422));
    return created(await showRef(ask, String(ask.body.ref)));
  },
  "PATCH /git/refs/{ref*}": async (ask) => {
    await ask.call(refs.updateRef, { ...ask.body, ref: fullRef(ask) }).catch(conflictAs(422));
    return showRef(ask, fullRef(ask));
  },
  "DELETE /git/refs/{ref*}": async (ask) => {
    await ask.call(refs.deleteRef, { ref: fullRef(ask) }).catch(conflictAs(422));
    return undefined;
  },

  "POST /git/tags": async (ask) => created(tagPayload(ask, await ask.call(refs.createTagObject, ask.body))),
  "GET /git/tags/{sha}": async (ask) => tagPayload(ask, await ask.call(refs.showTagObject, ask.path)),

  "GET /tags": (ask) => {
    return paged(ask, everyItem(ask, listRefs, "refs", { kind: "tag" }), ({ name, sha }) => ({
      name,
      commit: { sha, url: apiUrl(ask.app, ask.repository, `commits/${sha}`) },
      tarball_url: apiUrl(ask.app, ask.repository, `tarball/refs/tags/${name}`),
      zipball_url: apiUrl(ask.app, ask.repository, `zipball/refs/tags/${name}`),
    }));
  },
  "GET /branches": async (ask) => {
    return paged(ask, (await ask.call(refs.matchRefs, { prefix: BRANCHES })).refs, ({ ref, sha }) => {
      return branchPayload(ask, ref, { sha, url: apiUrl(ask.app, ask.repository, `commits/${sha}`) });
    });
  },
  "GET /branches/{branch*}": async (ask) => {
    const ref = BRANCHES + ask.path.branch;
    return branchPayload(ask, ref, commitPayload(ask, (await ask.call(showCommit, { ref })).commit));
  },
};

function fullRef({ path }: Ask): string {
  return `refs/${path.ref ?? ""}`;
}

async function listMatching(ask: Ask): ReturnType<Endpoint> {
  const { refs: found } = await ask.call(refs.matchRefs, { prefix: fullRef(ask) });
  return paged(ask, found, (pointer) => refPayload(ask, pointer));
}

async function showRef(ask: Ask, wanted: string): Promise<JsonObject> {
  const pointer = (await ask.call(refs.matchRefs, { prefix: wanted })).refs.find(({ ref }) => ref === wanted);
  return refPayload(ask, pointer ?? refuse("not_found", `${ask.repository.fullName} has no ${wanted}.`));
}

async function refPayload(ask: Ask, { ref, sha }: Pointer): Promise<JsonObject> {
  const { app, repository } = ask;
  const type = tagOf(ref) ? await typeOfObject(gitDirectory(app, repository), sha) : "commit";
  return { ref, url: apiUrl(app, repository, `git/${ref}`), object: objectPayload(ask, type, sha) };
}

function tagPayload(ask: Ask, { tag_object }: OutputOf<typeof refs.showTagObject>): JsonObject {
  const { sha, tag, message, type, object } = tag_object;
  const url = apiUrl(ask.app, ask.repository, `git/tags/${sha}`);
  return { sha, tag, message, url, object: objectPayload(ask, type, object) };
}

function objectPayload({ app, repository }: Ask, type: string | undefined, sha: string): JsonObject {
  return { type, sha, url: apiUrl(app, repository, `git/${type}s/${sha}`) };
}

function branchPayload({ app, repository }: Ask, ref: string, commit: JsonObject): JsonObject {
  return { name: shortName(ref), commit, protected: isProtected(app.db, repository.id, ref) };
}

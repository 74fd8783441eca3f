import type { JsonObject } from "../../common/json.ts";
import { assetPayload, releasePayload } from "../../forge/github/releases.ts";
import { findAsset } from "../../forge/releases/assets.ts";
import { findRelease } from "../../forge/releases/releases.ts";
import * as assets from "../../operations/releases/assets.ts";
import * as releases from "../../operations/releases/releases.ts";
import type { AssetSummary, ReleaseSummary } from "../../operations/releases/shapes.ts";
import { uploadOf } from "../http/bodies.ts";
import { downloadResponse } from "../http/responses.ts";
import { type Ask, accepts, asAlreadyExists, created, type Endpoint, type Endpoints } from "./endpoint.ts";
import { everyItem, paged } from "./pagination.ts";

/** The one endpoint whose body is not JSON. */
export const UPLOAD_ASSET = "POST /releases/{release}/assets";

const show: Endpoint = async (ask) => present(ask, await ask.call(releases.showRelease, ask.path));
const tagIsTaken = asAlreadyExists("Release", "tag_name");
const nameIsTaken = asAlreadyExists("ReleaseAsset", "name");

export const RELEASE_ENDPOINTS: Endpoints = {
  "GET /releases": (ask) => {
    return paged(ask, everyItem(ask, releases.listReleases, "releases"), (release) => present(ask, { release }));
  },
  "POST /releases": async (ask) => {
    return created(present(ask, await ask.call(releases.createRelease, fieldsOf(ask)).catch(tagIsTaken)));
  },
  "POST /releases/generate-notes": async (ask) => {
    const notes = await ask.call(releases.suggestReleaseNotes, {
      ...fieldsOf(ask),
      previous: ask.body.previous_tag_name,
    });
    return { name: ask.body.tag_name, ...notes };
  },
  "GET /releases/latest": show,
  "GET /releases/tags/{tag*}": show,

  "GET /releases/assets/{asset}": async (ask) => {
    if (accepts(ask, /octet-stream/)) return downloadResponse(await ask.call(assets.downloadAsset, ask.path));
    return presentAsset(ask, await ask.call(assets.showAsset, ask.path));
  },
  "PATCH /releases/assets/{asset}": async (ask) => {
    return presentAsset(ask, await ask.call(assets.renameAsset, { ...ask.body, ...ask.path }).catch(nameIsTaken));
  },
  "DELETE /releases/assets/{asset}": async ({ call, path }) => void (await call(assets.deleteAsset, path)),

  "GET /releases/{release}": show,
  "PATCH /releases/{release}": async (ask) => {
    return present(ask, await ask.call(releases.updateRelease, { ...fieldsOf(ask), ...ask.path }).catch(tagIsTaken));
  },
  "DELETE /releases/{release}": async ({ call, path }) => void (await call(releases.deleteRelease, path)),
  "GET /releases/{release}/assets": async (ask) => {
    const { release } = await ask.call(releases.showRelease, ask.path);
    return paged(ask, release.assets, (asset) => presentAsset(ask, { asset }));
  },
  [UPLOAD_ASSET]: async (ask) => {
    const { request, query, path } = ask;
    const fields = { ...query, ...path, type: request.headers.get("content-type") ?? "", file: uploadOf(request) };
    return created(presentAsset(ask, await ask.call(assets.uploadAsset, fields).catch(nameIsTaken)));
  },
};

function fieldsOf({ body }: Ask): JsonObject {
  const { tag_name: tag, target_commitish: target, make_latest, generate_release_notes, ...rest } = body;
  const latest = make_latest === "legacy" ? undefined : make_latest;
  return { ...rest, tag, target, latest, generate_notes: generate_release_notes };
}

function present({ app, repository }: Ask, { release }: { release: ReleaseSummary }): JsonObject {
  return releasePayload(app, repository, findRelease(app.db, repository, release.id));
}

function presentAsset({ app, repository }: Ask, { asset }: { asset: AssetSummary }): JsonObject {
  const release = findRelease(app.db, repository, asset.release);
  return assetPayload(app, repository, release, findAsset(app.db, repository, asset.id));
}

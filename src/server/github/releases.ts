import type { JsonObject } from "../../common/json.ts";
import { assetPayload, releasePayload } from "../../forge/github/releases.ts";
import { findAsset } from "../../forge/releases/assets.ts";
import { findRelease } from "../../forge/releases/releases.ts";
import * as assets from "../../operations/releases/assets.ts";
import * as releases from "../../operations/releases/releases.ts";
import type { AssetSummary, ReleaseSummary } from "../../operations/releases/shapes.ts";
import { uploadOf } from "../http/bodies.ts";
import { downloadResponse } from "../http/responses.ts";
import { accepts, asAlreadyExists, created, type Endpoint, type Endpoints, type GitHubContext } from "./context.ts";
import { everyItem, paged } from "./pagination.ts";

/** The one endpoint whose body is not JSON. */
export const UPLOAD_ASSET = "POST /releases/{release}/assets";

const show: Endpoint = async (context) => present(context, await context.call(releases.showRelease, context.path));
const tagIsTaken = asAlreadyExists("Release", "tag_name");
const nameIsTaken = asAlreadyExists("ReleaseAsset", "name");

export const RELEASE_ENDPOINTS: Endpoints = {
  "GET /releases": (context) => {
    return paged(context, everyItem(context, releases.listReleases, "releases"), (release) =>
      present(context, { release }),
    );
  },
  "POST /releases": async (context) => {
    return created(
      present(context, await context.forward(releases.createRelease, fieldsOf(context)).catch(tagIsTaken)),
    );
  },
  "POST /releases/generate-notes": async (context) => {
    const notes = await context.forward(releases.suggestReleaseNotes, {
      ...fieldsOf(context),
      previous: context.body.previous_tag_name,
    });
    return { name: context.body.tag_name, ...notes };
  },
  "GET /releases/latest": show,
  "GET /releases/tags/{tag*}": show,

  "GET /releases/assets/{asset}": async (context) => {
    if (accepts(context, /octet-stream/))
      return downloadResponse(await context.forward(assets.downloadAsset, context.path));
    return presentAsset(context, await context.forward(assets.showAsset, context.path));
  },
  "PATCH /releases/assets/{asset}": async (context) => {
    return presentAsset(
      context,
      await context.forward(assets.renameAsset, { ...context.body, ...context.path }).catch(nameIsTaken),
    );
  },
  "DELETE /releases/assets/{asset}": async ({ forward, path }) => void (await forward(assets.deleteAsset, path)),

  "GET /releases/{release}": show,
  "PATCH /releases/{release}": async (context) => {
    return present(
      context,
      await context.forward(releases.updateRelease, { ...fieldsOf(context), ...context.path }).catch(tagIsTaken),
    );
  },
  "DELETE /releases/{release}": async ({ forward, path }) => void (await forward(releases.deleteRelease, path)),
  "GET /releases/{release}/assets": async (context) => {
    const { release } = await context.call(releases.showRelease, context.path);
    return paged(context, release.assets, (asset) => presentAsset(context, { asset }));
  },
  [UPLOAD_ASSET]: async (context) => {
    const { request, query, path } = context;
    const fields = { ...query, ...path, type: request.headers.get("content-type") ?? "", file: uploadOf(request) };
    return created(presentAsset(context, await context.forward(assets.uploadAsset, fields).catch(nameIsTaken)));
  },
};

function fieldsOf({ body }: GitHubContext): JsonObject {
  const { tag_name: tag, target_commitish: target, make_latest, generate_release_notes, ...rest } = body;
  const latest = make_latest === "legacy" ? undefined : make_latest;
  return { ...rest, tag, target, latest, generate_notes: generate_release_notes };
}

function present({ app, repository }: GitHubContext, { release }: { release: ReleaseSummary }): JsonObject {
  return releasePayload(app, repository, findRelease(app.db, repository, release.id));
}

function presentAsset({ app, repository }: GitHubContext, { asset }: { asset: AssetSummary }): JsonObject {
  const release = findRelease(app.db, repository, asset.release);
  return assetPayload(app, repository, release, findAsset(app.db, repository, asset.id));
}

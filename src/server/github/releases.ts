import type { JsonObject } from "../../common/json.ts";
import { githubAsset, githubRelease } from "../../github/releases.ts";
import type { Rest } from "../../github/types.ts";
import type { OutputOf } from "../../operations/operation.ts";
import { RECORD } from "../../operations/records.ts";
import * as assets from "../../operations/releases/assets.ts";
import * as releases from "../../operations/releases/releases.ts";
import { uploadOf } from "../http/bodies.ts";
import { downloadResponse } from "../http/responses.ts";
import {
  accepts,
  asAlreadyExists,
  created,
  type Endpoint,
  type Endpoints,
  type GitHubContext,
  refusing,
} from "./context.ts";
import { pageOf, pageResponse, wholeListResponse } from "./pagination.ts";

/** The one endpoint whose body is not JSON. */
export const UPLOAD_ASSET = "POST /releases/{release}/assets";

const show: Endpoint = async (context) => present(context, await context.call(releases.showRelease, context.params));
const tagIsTaken = asAlreadyExists("Release", "tag_name");
const nameIsTaken = asAlreadyExists("ReleaseAsset", "name");

const NO_DISCUSSION = { discussion_category_name: [] };

export const RELEASE_ENDPOINTS: Endpoints = {
  "GET /releases": async (context) => {
    const { app, repository, call } = context;
    const found = await call(releases.listReleases, pageOf(context));
    return pageResponse(
      context,
      found,
      found[RECORD].map((release) => githubRelease(app.url, repository, release)),
    );
  },
  "POST /releases": refusing(NO_DISCUSSION, async (context) => {
    return created(
      present(context, await context.forward(releases.createRelease, fieldsOf(context)).catch(tagIsTaken)),
    );
  }),
  "POST /releases/generate-notes": refusing({ configuration_file_path: [] }, async (context) => {
    const notes = await context.forward(releases.suggestReleaseNotes, {
      ...fieldsOf(context),
      previous: context.body.previous_tag_name,
    });
    return { name: context.body.tag_name, ...notes };
  }),
  "GET /releases/latest": show,
  "GET /releases/tags/{tag*}": show,

  "GET /releases/assets/{asset}": async (context) => {
    if (accepts(context, /octet-stream/))
      return downloadResponse(await context.call(assets.downloadAsset, assetOf(context)));
    return presentAsset(context, await context.call(assets.showAsset, assetOf(context)));
  },
  "PATCH /releases/assets/{asset}": refusing({ state: ["uploaded"] }, async (context) => {
    return presentAsset(
      context,
      await context
        .forward(assets.renameAsset, { ...withGithubName(context.body), ...context.params })
        .catch(nameIsTaken),
    );
  }),
  "DELETE /releases/assets/{asset}": async (context) => void (await context.call(assets.deleteAsset, assetOf(context))),

  "GET /releases/{release}": show,
  "PATCH /releases/{release}": refusing(NO_DISCUSSION, async (context) => {
    return present(
      context,
      await context.forward(releases.updateRelease, { ...fieldsOf(context), ...context.params }).catch(tagIsTaken),
    );
  }),
  "DELETE /releases/{release}": async ({ call, params: { release = "" } }) =>
    void (await call(releases.deleteRelease, { release })),
  "GET /releases/{release}/assets": async (context) => {
    const { app, repository, call, params } = context;
    const release = (await call(releases.showRelease, params))[RECORD];
    return wholeListResponse(context, release.assets, (asset) => githubAsset(app.url, repository, release, asset));
  },
  [UPLOAD_ASSET]: async (context) => {
    const { request, query, params } = context;
    const type = request.headers.get("content-type") ?? "";
    const fields = { ...withGithubName(query), ...params, type, file: uploadOf(request) };
    return created(presentAsset(context, await context.forward(assets.uploadAsset, fields).catch(nameIsTaken)));
  },
};

function fieldsOf({ body }: GitHubContext): JsonObject {
  const { tag_name: tag, target_commitish: target, make_latest, generate_release_notes, ...rest } = body;
  const latest = make_latest === "legacy" ? undefined : make_latest;
  return { ...rest, tag, target, latest, generate_notes: generate_release_notes };
}

/** Clients work out the name that GitHub gives a file, and look for that one when they replace it. */
function withGithubName(fields: JsonObject): JsonObject {
  const { name } = fields;
  if (typeof name !== "string" || name === "" || name.includes("/")) return fields;
  const unaccented = name.normalize("NFD").replace(/\p{Mn}/gu, "");
  const words = unaccented.replace(/^\./, "default.").match(/[\w+@-]+/g) ?? [];
  const isOnlyAnExtension = words.length < 2 && words[0] !== name;
  return { ...fields, name: [...(isOnlyAnExtension ? ["default"] : []), ...words].join(".") };
}

function assetOf({ params: { asset = "" } }: GitHubContext): { asset: string } {
  return { asset };
}

function present({ app, repository }: GitHubContext, shown: OutputOf<typeof releases.showRelease>): Rest<"release"> {
  return githubRelease(app.url, repository, shown[RECORD]);
}

function presentAsset(
  { app, repository }: GitHubContext,
  shown: OutputOf<typeof assets.showAsset>,
): Rest<"release-asset"> {
  const { release, asset } = shown[RECORD];
  return githubAsset(app.url, repository, release, asset);
}

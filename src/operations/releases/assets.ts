import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import * as assets from "../../forge/releases/assets.ts";
import type { Release } from "../../forge/releases/releases.ts";
import { openBlob, requireWithin } from "../../store/blobs.ts";
import { BYTES, FileName, MediaType, Nothing, omittable } from "../fields.ts";
import { Download, UploadedFile } from "../files.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";
import { AssetSummary, summariseAsset, visibleRelease } from "./shapes.ts";

const OneAsset = v.object({ asset: AssetSummary, ...recordField<{ release: Release; asset: assets.Asset }>() });
const Chosen = v.object({ asset: Positive });
const Label = v.pipe(v.string(), v.maxLength(255));

function oneAsset(context: RepositoryContext, release: Release, asset: assets.Asset): v.InferOutput<typeof OneAsset> {
  return { asset: summariseAsset(context, release, asset), [RECORD]: { release, asset } };
}

function visibleAsset(context: RepositoryContext, id: number): [Release, assets.Asset] {
  const asset = assets.findAsset(context.app.db, context.repository, id);
  return [visibleRelease(context, asset.releaseId), asset];
}

export const uploadAsset = repositoryOperation({
  route: "POST /api/repos/releases/assets",
  summary: "Add a file to a release. Send it as application/octet-stream, with the other fields in the query",
  ability: "release:write",
  audit: "release_asset.uploaded",
  input: v.object({
    release: Positive,
    name: FileName,
    label: v.optional(Label, ""),
    type: omittable(MediaType),
    file: UploadedFile,
  }),
  output: OneAsset,
  prepare: (context, { release: id, name, label, type: mediaType = BYTES, file }) => {
    const release = visibleRelease(context, id);
    requireWithin(assets.assetLimit(context.app), file.statedSize);
    return assets.prepareAsset(context, release, { name, label, mediaType }, file.bytes);
  },
  commit: (context, { release }, add) => oneAsset(context, visibleRelease(context, release), add()),
});

export const showAsset = repositoryOperation({
  route: "GET /api/repos/releases/assets/show",
  summary: "Read the details of a release's file",
  ability: "repository:read",
  input: Chosen,
  output: OneAsset,
  read: (context, { asset }) => oneAsset(context, ...visibleAsset(context, asset)),
});

export const downloadAsset = repositoryOperation({
  route: "GET /api/repos/releases/assets/download",
  summary: "Download a release's file",
  ability: "repository:read",
  input: Chosen,
  output: v.instance(Download),
  read: (context, input) => {
    const [, { sha256, name }] = visibleAsset(context, input.asset);
    // Never as the type that it claims, or a page could load an uploaded script as this server's own.
    return new Download(BYTES, openBlob(context.app, sha256), name);
  },
});

export const renameAsset = repositoryOperation({
  route: "POST /api/repos/releases/assets/update",
  summary: "Change the name or label of a release's file",
  ability: "release:write",
  audit: "release_asset.updated",
  input: v.object({ asset: Positive, name: omittable(FileName), label: v.optional(Label) }),
  output: OneAsset,
  commit: (context, { asset: id, ...changes }) => {
    const [release, asset] = visibleAsset(context, id);
    return oneAsset(context, release, assets.renameAsset(context.app.db, release, asset, changes));
  },
});

export const deleteAsset = repositoryOperation({
  route: "POST /api/repos/releases/assets/delete",
  summary: "Delete a release's file",
  ability: "release:write",
  audit: "release_asset.deleted",
  input: Chosen,
  output: Nothing,
  commit: ({ app, repository, addToAudit }, { asset: id }) => {
    const asset = assets.findAsset(app.db, repository, id);
    assets.deleteAsset(app.db, asset);
    addToAudit({ name: asset.name });
    return {};
  },
});

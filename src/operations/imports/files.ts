// The parts of an import that arrive as bytes.

import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { attachmentLimit } from "../../forge/attachments.ts";
import { lfsLimit, prepareLfsObject } from "../../forge/lfs.ts";
import { requireQuota } from "../../forge/quota.ts";
import { assetLimit } from "../../forge/releases/assets.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { storePack } from "../../git/packs.ts";
import { Asset, Oid, Receipt } from "../../imports/github/records.ts";
import { prepareImportedImage } from "../../imports/github/store/images.ts";
import { prepareImportedAsset } from "../../imports/github/store/releases.ts";
import { requireWithin } from "../../store/blobs.ts";
import { BYTES, FileName, MediaType, Nothing } from "../fields.ts";
import { UploadedFile } from "../files.ts";
import { repositoryOperation } from "../operation.ts";
import { importContextOf } from "./context.ts";

export const importPack = repositoryOperation({
  route: "POST /api/repos/import/pack",
  summary: "Add the objects of a git pack, sent as application/octet-stream. No ref moves",
  ability: "repository:settings",
  audit: "import.objects_added",
  input: v.object({ file: UploadedFile }),
  output: Nothing,
  prepare: async (context, { file }) => {
    const { app, repository } = importContextOf(context);
    await requireQuota({ app, repository }, file.statedSize);
    await storePack(gitDirectory(app, repository), file.bytes);
  },
  commit: () => ({}),
});

export const importLfsObject = repositoryOperation({
  route: "POST /api/repos/import/lfs",
  summary: "Add an LFS object, sent as application/octet-stream",
  ability: "repository:settings",
  audit: "import.lfs_object_added",
  input: v.object({ oid: Oid, file: UploadedFile }),
  output: Receipt,
  prepare: (context, { oid, file }) => {
    const { app, repository } = importContextOf(context);
    requireWithin(lfsLimit(app), file.statedSize);
    return prepareLfsObject(app, repository, oid, file.bytes);
  },
  commit: (context, _input, add) => {
    add();
    return { ...importContextOf(context).receipt, added: { "LFS object": 1 } };
  },
});

export const importImage = repositoryOperation({
  route: "POST /api/repos/import/image",
  summary:
    "Add an attached image or file, sent as application/octet-stream. It replaces `link` in text that is imported afterwards",
  ability: "repository:settings",
  audit: "import.image_added",
  input: v.object({ link: v.pipe(v.string(), v.maxLength(2048)), name: FileName, file: UploadedFile }),
  output: Receipt,
  prepare: async (context, { file, ...image }) => {
    const importing = importContextOf(context);
    requireWithin(attachmentLimit(context.app), file.statedSize);
    return { importing, add: await prepareImportedImage(importing, image, file.bytes) };
  },
  commit: (_context, _input, { importing, add }) => {
    add();
    return importing.receipt;
  },
});

export const importAsset = repositoryOperation({
  route: "POST /api/repos/import/asset",
  summary: "Add a file of an imported release, sent as application/octet-stream. `release` and `id` are GitHub's",
  ability: "repository:settings",
  audit: "import.asset_added",
  input: v.object({
    release: Positive,
    id: Positive,
    name: Asset.entries.name,
    label: Asset.entries.label,
    type: v.optional(v.fallback(MediaType, BYTES), BYTES),
    file: UploadedFile,
  }),
  output: Receipt,
  prepare: async (context, { file, type: mediaType, ...asset }) => {
    const importing = importContextOf(context);
    requireWithin(assetLimit(context.app), file.statedSize);
    return { importing, add: await prepareImportedAsset(importing, { ...asset, mediaType }, file.bytes) };
  },
  commit: (_context, _input, { importing, add }) => {
    add();
    return importing.receipt;
  },
});

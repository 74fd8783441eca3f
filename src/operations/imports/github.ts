// What `reviewos import github` calls. Each adds what is missing and changes nothing that exists, so any may be repeated.

import * as v from "valibot";
import type { RepositoryAbility } from "../../accounts/abilities.ts";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { authorise } from "../../forge/access.ts";
import { updateIndex } from "../../forge/issues/search/indexing.ts";
import { lfsLimit, lfsObjectSize, prepareLfsObject } from "../../forge/lfs.ts";
import { knownRefs } from "../../forge/refs.ts";
import { assetLimit } from "../../forge/releases/assets.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { storePack } from "../../git/packs.ts";
import { isRefName } from "../../git/refs.ts";
import { Asset, Oid, Records, Sha } from "../../imports/github/records.ts";
import * as discussions from "../../imports/github/store/discussions.ts";
import { admitSource, requireObjectsSent, storeRefs } from "../../imports/github/store/history.ts";
import { ImportContext, type ImportReceipt } from "../../imports/github/store/import-context.ts";
import { missingAssets, prepareImportedAsset, storeRelease } from "../../imports/github/store/releases.ts";
import * as settings from "../../imports/github/store/settings.ts";
import { inBatches } from "../../store/batches.ts";
import { requireWithin } from "../../store/blobs.ts";
import { BYTES, MediaType, Name, Nothing } from "../fields.ts";
import { UploadedFile } from "../files.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";
import { storeWebhook } from "./webhooks.ts";

// A page of a hundred, each as long as GitHub allows.
const LARGEST_BATCH_BYTES = 32 * 1024 * 1024;
const ALSO_NEEDED: RepositoryAbility[] = ["repository:push", "issue:manage", "pull:manage", "secret:write"];

const RECEIPT = { added: v.record(v.string(), v.number()), notes: v.array(v.string()) };
const Receipt = v.object(RECEIPT);

const Ref = v.pipe(
  v.string(),
  v.check((ref) => /^refs\/(heads|tags)\//.test(ref) && isRefName(ref), "must be a branch or a tag, in full"),
);

function importContextOf(
  { app, actor, repository }: RepositoryContext,
  authors?: Record<string, string>,
): ImportContext {
  if (actor.kind !== "user") refuse("forbidden", "Only a user can import.");
  for (const ability of ALSO_NEEDED) authorise(app.db, actor, repository, ability);
  return new ImportContext(app, repository, actor.user, authors);
}

const Authors = v.optional(v.record(Name, v.string()), {});

export const startImport = repositoryOperation({
  route: "POST /api/repos/import/start",
  summary: "Begin or resume an import, and learn which commits and closed pull requests have come already",
  ability: "repository:settings",
  audit: "import.started",
  input: v.object({ source: Name, private: YesOrNo, authors: Authors }),
  output: v.object({ commits: v.array(v.string()), closed_pulls: v.array(v.number()) }),
  commit: (context, { source, private: isPrivate, authors }) => {
    const { db } = context.app;
    const { repository } = context;
    admitSource(importContextOf(context, authors), source, isPrivate);
    const pulls = db.all<{ number: number; state: string; headSha: string }>(
      "SELECT number, state, headSha FROM issues JOIN pulls ON issueId = id WHERE repositoryId = $id",
      { id: repository.id },
    );
    return {
      commits: [...new Set([...knownRefs(db, repository).values(), ...pulls.map(({ headSha }) => headSha)])],
      closed_pulls: pulls.filter(({ state }) => state === "closed").map(({ number }) => number),
    };
  },
});

export const importPack = repositoryOperation({
  route: "POST /api/repos/import/pack",
  summary: "Add the objects of a git pack, sent as application/octet-stream. No ref moves",
  ability: "repository:settings",
  audit: "import.objects_added",
  input: v.object({ file: UploadedFile }),
  output: Nothing,
  prepare: async (context, { file }) => {
    const { app, repository } = importContextOf(context);
    await storePack(gitDirectory(app, repository), file.bytes);
  },
  commit: () => ({}),
});

export const importRefs = repositoryOperation({
  route: "POST /api/repos/import/refs",
  summary: "Create the branches and tags that are missing, starting no runs, and learn which LFS objects are",
  ability: "repository:settings",
  audit: "import.refs_added",
  largestBytes: LARGEST_BATCH_BYTES,
  input: v.object({ refs: v.record(Ref, Sha), default_branch: Name, lfs_objects: v.optional(v.array(Oid), []) }),
  output: v.object({ ...RECEIPT, missing_lfs_objects: v.array(v.string()) }),
  prepare: (context, { refs }) => requireObjectsSent(importContextOf(context), new Map(Object.entries(refs))),
  commit: (context, { refs, default_branch, lfs_objects }) => {
    const importing = importContextOf(context);
    const isMissing = (oid: string): boolean => lfsObjectSize(context.app.db, context.repository, oid) === undefined;
    return new FollowUp(async () => {
      await storeRefs(importing, new Map(Object.entries(refs)), default_branch);
      return { ...importing.receipt, missing_lfs_objects: lfs_objects.filter(isMissing) };
    });
  },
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
  commit: (_context, _input, add) => {
    add();
    return { added: { "LFS object": 1 }, notes: [] };
  },
});

export const importRecords = repositoryOperation({
  route: "POST /api/repos/import/records",
  summary: "Add issues, pull requests, comments and releases in GitHub's shapes, and settings. Nothing is announced",
  ability: "repository:settings",
  audit: "import.records_added",
  largestBytes: LARGEST_BATCH_BYTES,
  input: v.object({ ...Records.entries, authors: Authors }),
  output: v.object({ ...RECEIPT, missing_assets: v.array(v.number()) }),
  commit: (context, records) => {
    const importing = importContextOf(context, records.authors);
    return new FollowUp(() => storeRecords(importing, records));
  },
});

async function storeRecords(
  importing: ImportContext,
  records: v.InferOutput<typeof Records>,
): Promise<ImportReceipt & { missing_assets: number[] }> {
  const storeAll = <Item>(items: Item[], store: (importing: ImportContext, item: Item) => void): Promise<void> => {
    return inBatches(importing.app.db, items, (item) => store(importing, item));
  };
  await storeAll(records.labels, discussions.storeLabel);
  await storeAll(records.issues, discussions.storeIssue);
  for (const pull of records.pulls) await discussions.storePull(importing, pull);
  await storeAll(records.comments, discussions.storeComment);
  await storeAll(records.review_comments, discussions.storeReviewComment);
  await updateIndex(importing.app.db);
  await storeAll(records.releases, storeRelease);
  await storeAll(records.branch_rules, settings.storeBranchRule);
  await storeAll(records.tag_rules, settings.storeTagRule);
  await storeAll(records.merge_settings, settings.storeMergeSettings);
  await storeAll(records.default_token, settings.storeDefaultToken);
  await storeAll(records.environments, settings.storeEnvironment);
  await storeAll(records.variables, settings.storeVariable);
  await storeAll(records.webhooks, storeWebhook);
  return {
    ...importing.receipt,
    missing_assets: records.releases.flatMap((release) => missingAssets(importing, release)),
  };
}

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

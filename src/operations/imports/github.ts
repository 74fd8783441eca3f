// What `reviewos import` calls for a repository. None overwrites what has been changed here, so any may be repeated.

import * as v from "valibot";
import type { RepositoryAbility } from "../../accounts/abilities.ts";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { authorise } from "../../forge/access.ts";
import { attachmentLimit } from "../../forge/attachments.ts";
import { updateIndex } from "../../forge/issues/search/indexing.ts";
import { lfsLimit, lfsObjectSize, prepareLfsObject } from "../../forge/lfs.ts";
import { requireQuota } from "../../forge/quota.ts";
import { knownRefs } from "../../forge/refs.ts";
import { assetLimit } from "../../forge/releases/assets.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { storePack } from "../../git/packs.ts";
import { isRefName } from "../../git/refs.ts";
import { Asset, LISTED_KINDS, Oid, Receipt, Records, Sha, Users } from "../../imports/github/records.ts";
import { joinOrganisation, noticeRename } from "../../imports/github/store/arrivals.ts";
import { matchAuthors, unmatchedAuthors } from "../../imports/github/store/authors.ts";
import { storeComment, storeReviewComment } from "../../imports/github/store/comments.ts";
import { admitSource, requireObjectsSent, storeRefs } from "../../imports/github/store/history.ts";
import { prepareImportedImage } from "../../imports/github/store/images.ts";
import { ImportContext } from "../../imports/github/store/import-context.ts";
import { arrived, storeIssue, storeMilestone } from "../../imports/github/store/issues.ts";
import { followLabelRename, storeLabel } from "../../imports/github/store/labels.ts";
import { storePull } from "../../imports/github/store/pulls.ts";
import { storeReactions } from "../../imports/github/store/reactions.ts";
import { missingAssets, prepareImportedAsset, storeRelease } from "../../imports/github/store/releases.ts";
import { storeRemoval } from "../../imports/github/store/removals.ts";
import { storeRoles } from "../../imports/github/store/roles.ts";
import * as settings from "../../imports/github/store/settings.ts";
import { inBatches } from "../../store/batches.ts";
import { requireWithin } from "../../store/blobs.ts";
import { BYTES, FileName, MediaType, Name, Nothing } from "../fields.ts";
import { UploadedFile } from "../files.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";
import { storeWebhook } from "./webhooks.ts";

// A page of a hundred, each as long as GitHub allows.
const LARGEST_BATCH_BYTES = 32 * MIB;
const ALSO_NEEDED: RepositoryAbility[] = ["repository:push", "issue:manage", "pull:manage", "secret:write"];

const RECEIPT = Receipt.entries;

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

export const startImport = repositoryOperation({
  route: "POST /api/repos/import/start",
  summary: "Begin or resume an import, and learn which commits and closed pull requests have come already",
  ability: "repository:settings",
  audit: "import.started",
  input: v.object({
    source: Name,
    name: v.optional(Name),
    organisation_source: v.optional(Name),
    private: YesOrNo,
    authors: Users,
    host: v.optional(v.picklist(["GitHub", "Gitea", "Forgejo"]), "GitHub"),
  }),
  output: v.object({
    ...RECEIPT,
    commits: v.array(v.string()),
    closed_pulls: v.array(v.number()),
    inherited_variables: v.array(v.string()),
  }),
  commit: (context, { source, name, organisation_source, private: isPrivate, authors, host }) => {
    const { db } = context.app;
    const { repository } = context;
    const importing = importContextOf(context, authors);
    admitSource(importing, source, isPrivate);
    if (importing.keys("host").length === 0) importing.save("host", host, 0);
    if (name) noticeRename(importing, source, name);
    const inherited_variables = joinOrganisation(importing, source, organisation_source);
    importing.rememberAuthors();
    matchAuthors(importing);
    const pulls = db.all<{ number: number; state: string; headSha: string }>(
      "SELECT number, state, headSha FROM issues JOIN pulls ON issueId = id WHERE repositoryId = $id",
      { id: repository.id },
    );
    return {
      ...importing.receipt,
      inherited_variables,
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
    await requireQuota({ app, repository }, file.statedSize);
    await storePack(gitDirectory(app, repository), file.bytes);
  },
  commit: () => ({}),
});

export const importRefs = repositoryOperation({
  route: "POST /api/repos/import/refs",
  summary:
    "Bring branches and tags up to date, starting no runs, and learn which LFS objects are missing. With `prune`, those left out have been deleted",
  ability: "repository:settings",
  audit: "import.refs_added",
  largestBytes: LARGEST_BATCH_BYTES,
  input: v.object({
    refs: v.record(Ref, Sha),
    default_branch: Name,
    prune: v.optional(v.boolean(), false),
    lfs_objects: v.optional(v.array(Oid), []),
  }),
  output: v.object({ ...RECEIPT, missing_lfs_objects: v.array(v.string()) }),
  prepare: (context, { refs }) => requireObjectsSent(importContextOf(context), new Map(Object.entries(refs))),
  commit: (context, { refs, default_branch, prune, lfs_objects }) => {
    const importing = importContextOf(context);
    const isMissing = (oid: string): boolean => lfsObjectSize(context.app.db, context.repository, oid) === undefined;
    return new FollowUp(async () => {
      await storeRefs(importing, new Map(Object.entries(refs)), { defaultBranch: default_branch, prune });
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
  commit: (context, _input, add) => {
    add();
    return { ...importContextOf(context).receipt, added: { "LFS object": 1 } };
  },
});

export const importRecords = repositoryOperation({
  route: "POST /api/repos/import/records",
  summary:
    "Add or update issues, pull requests, comments and releases in GitHub's shapes, and settings. Nothing is announced",
  ability: "repository:settings",
  audit: "import.records_added",
  largestBytes: LARGEST_BATCH_BYTES,
  input: v.object({ ...Records.entries, authors: Users }),
  output: v.object({ ...RECEIPT, missing_assets: v.array(v.number()), taken_numbers: v.array(v.number()) }),
  commit: (context, records) => {
    const importing = importContextOf(context, records.authors);
    return new FollowUp(() => storeRecords(importing, records));
  },
});

async function storeRecords(
  importing: ImportContext,
  records: v.InferOutput<typeof Records>,
): Promise<Receipt & { missing_assets: number[]; taken_numbers: number[] }> {
  const storeAll = <Item>(items: Item[], store: (importing: ImportContext, item: Item) => void): Promise<void> => {
    return inBatches(importing.app.db, items, (item) => store(importing, item));
  };
  // First, since a new label may have the name that another has given up.
  await storeAll(records.labels, followLabelRename);
  await storeAll(records.labels, storeLabel);
  await storeAll(records.milestones, storeMilestone);
  await storeAll(records.issues, storeIssue);
  for (const pull of records.pulls) await storePull(importing, pull);
  await storeAll(records.comments, storeComment);
  await storeAll(records.review_comments, storeReviewComment);
  await storeAll(records.reactions, storeReactions);
  await storeAll(records.releases, storeRelease);
  await storeAll(records.branch_rules, settings.storeBranchRule);
  await storeAll(records.tag_rules, settings.storeTagRule);
  await storeAll(records.merge_settings, settings.storeMergeSettings);
  await storeAll(records.default_token, settings.storeDefaultToken);
  await storeAll(records.environments, settings.storeEnvironment);
  await storeAll(records.variables, settings.storeVariable);
  await storeAll(records.webhooks, storeWebhook);
  await storeAll(records.description, settings.storeDescription);
  await storeAll(records.reserved, settings.reserveNumbers);
  await storeAll(records.roles, storeRoles);
  await storeAll(records.removals, storeRemoval);
  await storeAll(records.archived, settings.storeArchiving);
  await updateIndex(importing.app.db);
  const numbers = [...records.issues, ...records.pulls].map(({ number }) => number);
  return {
    missing_assets: records.releases.flatMap((release) => missingAssets(importing, release)),
    taken_numbers: numbers.filter((number) => !arrived(importing, number)),
    ...importing.receipt,
  };
}

export const listImported = repositoryOperation({
  route: "GET /api/repos/import/keys",
  summary:
    "List what has been imported of one kind, by its keys at the source, each with the mark that was kept for it",
  ability: "repository:settings",
  input: v.object({ kind: v.picklist(LISTED_KINDS) }),
  output: v.object({ marks: v.array(v.tuple([v.string(), v.string()])) }),
  read: (context, { kind }) => ({ marks: [...importContextOf(context).marks(kind)] }),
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

export const listImportedAuthors = repositoryOperation({
  route: "GET /api/repos/import/authors",
  summary: "List the imported authors who have no account here",
  ability: "repository:settings",
  input: Nothing,
  output: v.object({ unmatched: v.array(v.string()) }),
  read: ({ app, repository }) => ({ unmatched: unmatchedAuthors(app.db, repository.id) }),
});

export const matchImportedAuthor = repositoryOperation({
  route: "POST /api/repos/import/authors",
  summary:
    "Give what an imported author wrote to a user here, by default the caller. Only an administrator can name anybody but themselves",
  ability: "repository:settings",
  audit: "import.author_matched",
  input: v.object({ author: Name, user: v.optional(Name) }),
  output: v.object({ matched: v.boolean() }),
  commit: (context, { author, user }) => {
    const importing = importContextOf(context, { [author]: user ?? context.sender.name });
    importing.rememberAuthors();
    matchAuthors(importing, [author.toLowerCase()]);
    return { matched: importing.receipt.changed.author !== undefined };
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

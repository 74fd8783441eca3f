// What `reviewos import` calls for a repository. None overwrites what has been changed here, so any may be repeated.

import * as v from "valibot";
import { YesOrNo } from "../../common/fields.ts";
import { updateIndex } from "../../forge/issues/search/indexing.ts";
import { lfsObjectSize } from "../../forge/lfs.ts";
import { knownRefs } from "../../forge/refs.ts";
import { isRefName } from "../../git/refs.ts";
import { LISTED_KINDS, Oid, Receipt, Records, Sha, Users } from "../../imports/github/records.ts";
import { joinOrganisation, noticeRename } from "../../imports/github/store/arrivals.ts";
import { matchAuthors } from "../../imports/github/store/authors.ts";
import { storeComment, storeReviewComment } from "../../imports/github/store/comments.ts";
import { admitSource, requireObjectsSent, storeRefs } from "../../imports/github/store/history.ts";
import type { ImportContext } from "../../imports/github/store/import-context.ts";
import { arrived, storeIssue, storeMilestone } from "../../imports/github/store/issues.ts";
import { followLabelRename, storeLabel } from "../../imports/github/store/labels.ts";
import { storePull } from "../../imports/github/store/pulls.ts";
import { storeReactions } from "../../imports/github/store/reactions.ts";
import { missingAssets, storeRelease } from "../../imports/github/store/releases.ts";
import { storeRemoval } from "../../imports/github/store/removals.ts";
import { storeRoles } from "../../imports/github/store/roles.ts";
import * as settings from "../../imports/github/store/settings.ts";
import { inBatches } from "../../store/batches.ts";
import { Name } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { FollowUp } from "../steps.ts";
import { importContextOf, LARGEST_BATCH_BYTES } from "./context.ts";
import { storeWebhook } from "./webhooks.ts";

const RECEIPT = Receipt.entries;

const Ref = v.pipe(
  v.string(),
  v.check((ref) => /^refs\/(heads|tags)\//.test(ref) && isRefName(ref), "must be a branch or a tag, in full"),
);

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

const KEYS_IN_A_PAGE = 5000;

export const listImported = repositoryOperation({
  route: "GET /api/repos/import/keys",
  summary:
    "List what has been imported of one kind, by its keys at the source, each with the mark that was kept for it",
  ability: "repository:settings",
  input: v.object({
    kind: v.picklist(LISTED_KINDS),
    cursor: v.optional(v.pipe(v.string(), v.description("The `next` of the page before."))),
  }),
  output: v.object({ marks: v.array(v.tuple([v.string(), v.string()])), next: v.nullable(v.string()) }),
  read(context, { kind, cursor }) {
    const marks = [...importContextOf(context).marks(kind, { after: cursor, limit: KEYS_IN_A_PAGE })];
    return { marks, next: marks[KEYS_IN_A_PAGE - 1]?.[0] ?? null };
  },
});

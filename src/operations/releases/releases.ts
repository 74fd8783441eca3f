import * as v from "valibot";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { assetsOf, type DetailedRelease, withAssets } from "../../forge/releases/assets.ts";
import { generateNotes } from "../../forge/releases/notes.ts";
import * as publishing from "../../forge/releases/publishing.ts";
import * as releases from "../../forge/releases/releases.ts";
import { isRefName } from "../../git/refs.ts";
import { Name, NO_NUL, Nothing, omittable, PAGE_FIELDS, PAGE_INFO } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";
import { ReleaseSummary, seesDrafts, summariseReleases, visibleRelease } from "./shapes.ts";

const OneRelease = v.object({ release: ReleaseSummary, ...recordField<DetailedRelease>() });

function oneRelease(context: RepositoryContext, release: releases.Release): v.InferOutput<typeof OneRelease> {
  const detailed = { ...release, assets: assetsOf(context.app.db, release) };
  return { release: summariseReleases(context, [detailed])[0] as ReleaseSummary, [RECORD]: detailed };
}

const Tag = v.pipe(
  Name,
  v.check((tag) => tag.isWellFormed() && isRefName(tag) && !tag.startsWith("refs/"), "must be like v1.2.0"),
);
const Target = omittable(v.pipe(Name, v.description("Where to create the tag, if it does not exist yet.")));

const DETAILS = {
  target: Target,
  name: v.optional(v.pipe(v.string(), v.trim(), v.maxLength(255), NO_NUL)),
  body: v.optional(v.pipe(v.string(), v.maxLength(125_000))),
  draft: v.optional(YesOrNo),
  prerelease: v.optional(YesOrNo),
  latest: v.optional(YesOrNo),
};

export const listReleases = repositoryOperation({
  route: "GET /api/repos/releases",
  summary: "List releases, newest first. Only those who can publish see drafts",
  ability: "repository:read",
  input: v.object(PAGE_FIELDS),
  output: v.object({ releases: v.array(ReleaseSummary), ...PAGE_INFO, ...recordField<DetailedRelease[]>() }),
  read: (context, request) => {
    const { app, repository } = context;
    const { rows, ...info } = releases.listReleases(app.db, repository, {
      ...request,
      withDrafts: seesDrafts(context),
    });
    const found = withAssets(app.db, rows);
    return { releases: summariseReleases(context, found), ...info, [RECORD]: found };
  },
});

export const showRelease = repositoryOperation({
  route: "GET /api/repos/releases/show",
  summary: "Read a release by its id or its tag, or with neither the latest",
  ability: "repository:read",
  input: v.object({ release: omittable(Positive), tag: omittable(v.string()) }),
  output: OneRelease,
  read: (context, { release: id, tag }) => {
    const { app, repository } = context;
    if (id) return oneRelease(context, visibleRelease(context, id));
    const found = tag ? releases.releaseTagged(app.db, repository, tag) : releases.latestRelease(app.db, repository);
    return oneRelease(context, found ?? releases.noSuchRelease(repository, tag ?? "yet"));
  },
});

export const createRelease = repositoryOperation({
  route: "POST /api/repos/releases",
  summary: "Publish a release, or save a draft of one",
  ability: "release:write",
  audit: "release.created",
  input: v.object({ tag: Tag, ...DETAILS, generate_notes: v.optional(YesOrNo, false) }),
  output: OneRelease,
  prepare: async (context, { generate_notes, ...details }) => {
    const notes = generate_notes ? await generateNotes(context, details) : undefined;
    return publishing.prepareRelease(context, { ...details, body: [details.body, notes].filter(Boolean).join("\n\n") });
  },
  commit: (context, _input, create) => oneRelease(context, create()),
});

export const updateRelease = repositoryOperation({
  route: "POST /api/repos/releases/update",
  summary: "Change a release. A draft is published by setting draft to false",
  ability: "release:write",
  audit: "release.updated",
  input: v.object({ release: Positive, tag: omittable(Tag), ...DETAILS }),
  output: OneRelease,
  prepare: (context, { release: id, ...changes }) => publishing.prepareReleaseChange(context, id, changes),
  commit: (context, input, change) => {
    const before = releases.findRelease(context.app.db, context.repository, input.release);
    const release = change();
    context.addToAudit({ tag: release.tag, published: before.publishedAt === null && release.publishedAt !== null });
    return oneRelease(context, release);
  },
});

export const deleteRelease = repositoryOperation({
  route: "POST /api/repos/releases/delete",
  summary: "Delete a release and its files. The tag stays",
  ability: "release:write",
  audit: "release.deleted",
  input: v.object({ release: Positive }),
  output: Nothing,
  prepare: (context, { release }) => publishing.prepareReleaseDeletion(context, release),
  commit: ({ app, repository, addToAudit }, { release }, remove) => {
    addToAudit({ tag: releases.findRelease(app.db, repository, release).tag });
    remove();
    return {};
  },
});

export const suggestReleaseNotes = repositoryOperation({
  route: "GET /api/repos/releases/notes",
  summary: "Write notes from the pull requests merged since the previous release, without saving them",
  ability: "release:write",
  input: v.object({ tag: Tag, target: Target, previous: omittable(Tag) }),
  output: v.object({ body: v.string() }),
  read: async (context, request) => ({ body: await generateNotes(context, request) }),
});

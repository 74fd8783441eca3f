// A pull request's diff, and the marks that a reviewer keeps on its files.

import * as v from "valibot";
import { isBotName } from "../../accounts/bots.ts";
import { Positive, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { upToDate } from "../../forge/pulls/comparison.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { endsOfDiff } from "../../forge/pulls/versions.ts";
import { markViewed, unmarkViewed, viewedAmong } from "../../forge/pulls/viewed-files.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { requireCommit } from "../../forge/revisions.ts";
import { type DiffPage, loadDiffPage } from "../../git/diff-page.ts";
import { formatHunks } from "../../git/hunks.ts";
import { findEntry } from "../../git/trees.ts";
import { Nothing, omittable, Sha } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";

const FilePatch = v.object({
  path: v.string(),
  old_path: v.string(),
  status: v.picklist(["added", "removed", "modified", "renamed"]),
  mode: v.nullable(v.string()),
  old_mode: v.nullable(v.string()),
  patch: v.string(),
  omitted: v.pipe(v.nullable(v.picklist(["binary", "large", "submodule"])), v.description("Why it has no patch.")),
  generated: v.boolean(),
});

export const showPullDiff = repositoryOperation({
  route: "GET /api/repos/pulls/diff",
  summary:
    "Read a page of a pull request's diff, of one of its commits, or of what its author changed between two versions",
  ability: "pull:read",
  input: v.object({
    number: Positive,
    from: v.pipe(omittable(Positive), v.description("A version. Without it, the diff is from the base.")),
    to: v.pipe(omittable(Positive), v.description("A version. Without it, the latest.")),
    commit: v.pipe(omittable(v.string()), v.description("Only what this commit changed.")),
    ignore_whitespace: omittable(YesOrNo),
    page: omittable(Positive),
    path: v.pipe(omittable(v.string()), v.description("Read the page that has this file.")),
  }),
  output: v.object({
    head_sha: v.string(),
    rebased: v.pipe(v.boolean(), v.description("The base moved between the two, and what it brought is left out.")),
    conflicts: v.pipe(
      v.array(v.string()),
      v.description("The old side of these has the conflicts that the author resolved."),
    ),
    files: v.array(FilePatch),
    viewed: v.pipe(
      v.array(v.string()),
      v.description("The files, of all pages, that the caller has viewed as they are."),
    ),
    pages: v.number(),
    ...recordField<DiffPage>(),
  }),
  read: async ({ app, repository, actor }, { number, page, path, ignore_whitespace: ignoresSpace, ...choice }) => {
    const pull = await upToDate(app, repository, findPull(app.db, repository, number));
    const directory = gitDirectory(app, repository);
    const { base, head, conflicts, isRebased } = await endsOfDiff(app, repository, pull, choice);
    // The base says what is generated, so that a change cannot fold itself out of sight.
    const diff = await loadDiffPage(directory, base, head, { page, path, ignoresSpace, attributesAt: pull.baseSha });
    const files = diff.shown.map(({ path, oldPath, status, before, after, hunks, omitted }) => {
      return {
        path,
        old_path: oldPath,
        status,
        mode: after?.mode ?? null,
        old_mode: before?.mode ?? null,
        patch: formatHunks(hunks),
        omitted,
        generated: diff.generated.has(path),
      };
    });
    const viewed = actor.kind === "user" ? [...viewedAmong(app.db, pull, actor.user.id, diff.files)] : [];
    return { head_sha: head, rebased: isRebased, conflicts, files, viewed, pages: diff.pages.length, [RECORD]: diff };
  },
});

export const markFileViewed = repositoryOperation({
  route: "POST /api/repos/pulls/viewed",
  summary: "Mark a file as viewed until it changes, or take the mark off. sha is the head that it was viewed in",
  ability: "pull:take-part",
  input: v.object({ number: Positive, path: v.string(), viewed: v.optional(YesOrNo, true), sha: omittable(Sha) }),
  output: Nothing,
  prepare: async ({ app, repository, sender }, { number, path, sha }) => {
    if (isBotName(sender.name)) refuse("forbidden", "Only a person can mark a file as viewed.");
    const pull = findPull(app.db, repository, number);
    const directory = gitDirectory(app, repository);
    const file = await findEntry(directory, sha ? await requireCommit(app, repository, sha) : pull.headSha, path);
    const known = file ?? (await findEntry(directory, pull.forkPoint, path));
    if (!known) refuse("invalid", `path: #${number} has no file ${quote(path)}.`);
    return { pull, file: file?.type === "tree" ? undefined : file };
  },
  commit: ({ app, sender }, { path, viewed }, { pull, file }) => {
    if (viewed) markViewed(app.db, pull, sender.id, path, file);
    else unmarkViewed(app.db, pull, sender.id, path);
    return {};
  },
});

import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import { count } from "../../common/words.ts";
import { upToDate } from "../../forge/pulls/comparison.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { interdiff, lastReviewed, listVersions, type PullVersion } from "../../forge/pulls/versions.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { type DiffPage, listChanges, loadDiffPage } from "../../git/diff.ts";
import { formatHunks } from "../../git/hunks.ts";
import { omittable, Time } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";

export const listPullVersions = repositoryOperation({
  route: "GET /api/repos/pulls/versions",
  summary: "List the heads that a pull request has had, oldest first",
  ability: "pull:read",
  input: v.object({ number: Positive }),
  output: v.object({
    versions: v.array(v.object({ number: v.number(), sha: v.string(), created_at: Time })),
    reviewed: v.pipe(v.nullable(v.number()), v.description("The version that the caller last reviewed.")),
  }),
  read: ({ app: { db }, repository, actor }, { number }) => {
    const pull = findPull(db, repository, number);
    const versions = listVersions(db, pull);
    const reviewed = actor.kind === "user" ? lastReviewed(db, pull, versions, actor.user.id) : undefined;
    return {
      versions: versions.map((each) => ({
        number: each.number,
        sha: each.headSha,
        created_at: isoTime(each.createdAt),
      })),
      reviewed: reviewed?.number ?? null,
    };
  },
});

const FilePatch = v.object({
  path: v.string(),
  old_path: v.string(),
  status: v.picklist(["added", "removed", "modified", "renamed"]),
  patch: v.string(),
  omitted: v.pipe(v.nullable(v.picklist(["binary", "large", "submodule"])), v.description("Why it has no patch.")),
});

export const showPullDiff = repositoryOperation({
  route: "GET /api/repos/pulls/diff",
  summary: "Read a page of a pull request's diff, or of what its author changed between two versions",
  ability: "pull:read",
  input: v.object({
    number: Positive,
    from: v.pipe(omittable(Positive), v.description("A version. Without it, the diff is from the base.")),
    to: v.pipe(omittable(Positive), v.description("A version. Without it, the latest.")),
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
    pages: v.number(),
    ...recordField<DiffPage>(),
  }),
  read: async ({ app, repository }, { number, from, to, page, path }) => {
    const pull = await upToDate(app, repository, findPull(app.db, repository, number));
    const versions = from || to ? listVersions(app.db, pull) : [];
    const versionAt = (place: number): PullVersion => {
      return versions[place - 1] ?? refuse("not_found", `#${number} has only ${count(versions.length, "version")}.`);
    };
    // Where the latest left the base can have moved since it was pushed.
    const later = to && to !== versions.length ? versionAt(to) : { ...pull, number: versions.length };
    const whole = { base: later.forkPoint ?? pull.forkPoint, conflicts: [], isRebased: false };
    const { base, conflicts, isRebased } = from
      ? await interdiff(app, repository, pull, versionAt(from), later)
      : whole;

    const directory = gitDirectory(app, repository);
    const diff = await loadDiffPage(directory, await listChanges(directory, base, later.headSha), { page, path });
    const files = diff.shown.map(({ path, oldPath, status, hunks, omitted }) => {
      return { path, old_path: oldPath, status, patch: formatHunks(hunks), omitted };
    });
    return { head_sha: later.headSha, rebased: isRebased, conflicts, files, pages: diff.pages.length, [RECORD]: diff };
  },
});

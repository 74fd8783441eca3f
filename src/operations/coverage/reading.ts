// The coverage of a commit or a pull request: in all, by folder and by line.
import * as v from "valibot";
import { Positive } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { quote, shortSha } from "../../common/words.ts";
import { listFolder } from "../../coverage/folders.ts";
import { linesByState } from "../../coverage/lines.ts";
import { type CoverageSubject, coverageOf, coveredFilesOf, mergedOf } from "../../coverage/subject.ts";
import { findPull } from "../../forge/pulls/pulls.ts";
import { requireCommit } from "../../forge/revisions.ts";
import { omittable, PAGE_FIELDS, PAGE_INFO } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { CoverageSummary, FileLines, summariseCoverage, TOTALS } from "./shapes.ts";

const SUBJECT = {
  sha: v.pipe(omittable(v.string()), v.description("A commit, branch or tag. With neither, the default branch.")),
  pull: omittable(Positive),
};

const RepositoryPath = v.pipe(
  v.string(),
  v.transform((path) => path.replace(/^\.?\/|^\.$|\/$/g, "")),
);

async function findSubject(
  { app, repository }: RepositoryContext,
  { sha, pull: number }: { sha?: string; pull?: number },
): Promise<CoverageSubject> {
  if (number === undefined) return { sha: await requireCommit(app, repository, sha ?? repository.defaultBranch) };
  if (sha !== undefined) refuse("invalid", "Give either sha or pull, and not both.");
  const pull = findPull(app.db, repository, number);
  return { sha: pull.headSha, pull };
}

export const showCoverage = repositoryOperation({
  route: "GET /api/repos/coverage",
  summary:
    "Read the coverage of a commit or a pull request, in lines: the project's, the changed lines' and the base's",
  ability: "check:read",
  input: v.object(SUBJECT),
  output: CoverageSummary,
  read: async (context, input) => {
    const subject = await findSubject(context, input);
    return summariseCoverage(subject, await coverageOf(context.app, context.repository, subject));
  },
});

export const listFolderCoverage = repositoryOperation({
  route: "GET /api/repos/coverage/folder",
  summary: "List the measured files and folders in a folder, those with the most uncovered lines first",
  ability: "check:read",
  input: v.object({
    ...SUBJECT,
    path: v.optional(RepositoryPath, ""),
    ...v.omit(v.object(PAGE_FIELDS), ["page"]).entries,
  }),
  output: v.object({
    entries: v.array(v.object({ path: v.string(), type: v.picklist(["dir", "file"]), ...TOTALS })),
    ...PAGE_INFO,
  }),
  read: async (context, { path, cursor = 0, limit, ...input }) => {
    const merged = await mergedOf(context.app, context.repository, await findSubject(context, input));
    const all = merged ? await listFolder(merged.byFile, path) : [];
    const end = cursor + limit;
    return { entries: all.slice(cursor, end), next: end < all.length ? String(end) : null, total: all.length };
  },
});

export const showFileCoverage = repositoryOperation({
  route: "GET /api/repos/coverage/file",
  summary: "Read which lines of a file are covered, partly covered and uncovered",
  ability: "check:read",
  input: v.object({ ...SUBJECT, path: RepositoryPath }),
  output: FileLines,
  read: async (context, { path, ...input }) => {
    const subject = await findSubject(context, input);
    const file = (await coveredFilesOf(context.app, context.repository, subject))?.get(path);
    if (!file) refuse("not_found", `No coverage has been reported for ${quote(path)} at ${shortSha(subject.sha)}.`);
    return { path, ...linesByState(file) };
  },
});

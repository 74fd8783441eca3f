// Finding a file by its name, or by what is in it.

import * as v from "valibot";
import { bestPaths } from "../../forge/code-search/find-files.ts";
import { LONGEST_CODE_QUERY, parseCodeQuery } from "../../forge/code-search/query.ts";
import * as search from "../../forge/code-search/search.ts";
import { requireCommit } from "../../forge/revisions.ts";
import { listAllFiles } from "../../git/file-list.ts";
import { Next, omittable, PAGE_FIELDS } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { gitReaderOf } from "./git-reader.ts";

const Query = v.pipe(
  v.string(),
  v.maxLength(LONGEST_CODE_QUERY),
  v.regex(/^[^\0\n\r]*$/, "must be one line, with no NUL character"),
);

const Truncated = v.pipe(v.boolean(), v.description("The commit has too many files, and the last were left out."));

export const findFiles = repositoryOperation({
  route: "GET /api/repos/files",
  summary: "Find the files whose paths have the letters of `q` in order, the likeliest first",
  ability: "repository:read",
  input: v.object({ q: v.optional(Query, ""), ref: omittable(v.string()), limit: PAGE_FIELDS.limit }),
  output: v.object({
    ref: v.string(),
    commit: v.string(),
    paths: v.array(v.string()),
    total: v.number(),
    truncated: Truncated,
  }),
  read: async (context, { q, ref = context.repository.defaultBranch, limit }) => {
    const commit = await requireCommit(context.app, context.repository, ref);
    const { files, isCut } = await listAllFiles(gitReaderOf(context), commit);
    return { ref, commit, ...(await bestPaths(files, q, limit)), truncated: isCut };
  },
});

const MatchingLine = v.object({
  number: v.number(),
  text: v.string(),
  marks: v.array(v.object({ start: v.number(), end: v.number() })),
});

export const searchCode = repositoryOperation({
  route: "GET /api/repos/search",
  summary:
    'Search the files of a branch, tag or commit for words, "phrases" and /regular expressions/, with path: filters',
  ability: "repository:read",
  input: v.object({ q: Query, ref: omittable(v.string()), cursor: PAGE_FIELDS.cursor, limit: PAGE_FIELDS.limit }),
  output: v.object({
    ref: v.string(),
    commit: v.string(),
    files: v.array(v.object({ path: v.string(), lines: v.array(MatchingLine), more: v.boolean() })),
    next: Next,
    large_files: v.pipe(v.number(), v.description("How many files this page passed over for being over 1 MiB.")),
    out_of_time: v.pipe(
      v.boolean(),
      v.description("The page is short because time ran out. `next` goes on from there."),
    ),
    truncated: Truncated,
  }),
  read: async (context, { q, ref = context.repository.defaultBranch, cursor: start = 0, limit }) => {
    const query = parseCodeQuery(q);
    const commit = await requireCommit(context.app, context.repository, ref);
    const found = await search.searchCode(gitReaderOf(context), query, { commit, start, limit });
    return {
      ref,
      commit,
      files: found.files,
      next: found.next?.toString() ?? null,
      large_files: found.largeFiles,
      out_of_time: found.isOutOfTime,
      truncated: found.isCut,
    };
  },
});

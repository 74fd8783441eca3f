// A repository's commits, branches and tags.

import * as v from "valibot";
import { Words, YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { directoryOfBoth, locateRevision } from "../../forge/fork-comparison.ts";
import { newestTips } from "../../forge/ref-tips.ts";
import { REFS } from "../../forge/refs.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { requireCommit } from "../../forge/revisions.ts";
import * as commits from "../../git/commits.ts";
import * as diff from "../../git/diff.ts";
import { followFile } from "../../git/file-history.ts";
import { BRANCHES, TAGS } from "../../git/refs.ts";
import { findEntry, isTreePath } from "../../git/trees.ts";
import { countRows, offsetOf, type PageInfo, type PageRequest, pageFrom } from "../../store/query.ts";
import { Moment, Name, omittable, PAGE_FIELDS, PAGE_INFO, Time } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";
import { gitReaderOf } from "./git-reader.ts";
import {
  CHANGES_FIELDS,
  ChecksState,
  CommitSummary,
  checksOfCommits,
  summariseChanges,
  summariseCommits,
  utcTime,
} from "./history-shapes.ts";

const MOST_COMPARED_COMMITS = 250;

export const listRefs = repositoryOperation({
  route: "GET /api/repos/refs",
  summary: "List branches or tags, most recently changed first",
  ability: "repository:read",
  input: v.object({ kind: v.picklist(["branch", "tag"]), ...PAGE_FIELDS }),
  output: v.object({
    refs: v.array(
      v.object({ name: v.string(), sha: v.string(), date: Time, subject: v.string(), checks: ChecksState }),
    ),
    ...PAGE_INFO,
  }),
  read: async (context, { kind, ...request }) => {
    const { app, repository } = context;
    const prefix = kind === "branch" ? BRANCHES : TAGS;
    const found = await newestTips(app, repository, { prefix, skip: offsetOf(request), limit: request.limit + 1 });
    const total = request.page && countRows(app.db, REFS, { repositoryId: repository.id, prefix });
    const { rows, ...info } = pageFrom(found, request, total);
    const states = checksOfCommits(context, rows);
    const refs = rows.map((tip) => ({ ...tip, date: utcTime(tip.date), checks: states.get(tip.sha) ?? null }));
    return { refs, ...info };
  },
});

const HistoryEntry = v.object({
  ...CommitSummary.entries,
  path: v.optional(v.pipe(v.string(), v.description("With `follow`, the file's name in this commit."))),
  renamed_from: v.optional(v.string()),
});

async function historyOfFile(
  context: RepositoryContext,
  { from, path }: { from: string; path: string },
  request: PageRequest,
): Promise<PageInfo & { commits: v.InferOutput<typeof HistoryEntry>[] }> {
  const reader = gitReaderOf(context);
  const found = await followFile(reader, { from, path, skip: offsetOf(request), limit: request.limit + 1 });
  const { rows, ...info } = pageFrom(found, request);
  const summaries = summariseCommits(
    context,
    await commits.readCommits(
      reader.directory,
      rows.map(({ sha }) => sha),
    ),
  );
  const entries = summaries.map((summary, index) => {
    return { ...summary, path: rows[index]?.path, renamed_from: rows[index]?.renamedFrom };
  });
  return { commits: entries, ...info };
}

const OneLine = v.pipe(Name, v.regex(/^\P{Cc}*$/u, "must be one line"));
const NameOrAddress = v.pipe(Name, v.regex(/^\P{Cc}*$/u, "must be a name or a mail address"));

export const listCommits = repositoryOperation({
  route: "GET /api/repos/commits",
  summary: "List the history of a branch, tag or commit, or of one path in it",
  ability: "repository:read",
  input: v.object({
    ref: omittable(v.string()),
    path: omittable(v.pipe(v.string(), v.check(isTreePath, "must be a path inside the repository"))),
    follow: v.optional(v.pipe(YesOrNo, v.description("If `path` is a file, go on under its earlier names.")), false),
    since: omittable(Moment),
    until: omittable(Moment),
    author: omittable(NameOrAddress),
    committer: omittable(NameOrAddress),
    words: omittable(v.pipe(Words, v.maxLength(20), v.array(OneLine), v.description("The message has each of them."))),
    ...PAGE_FIELDS,
  }),
  output: v.object({ commits: v.array(HistoryEntry), ...PAGE_INFO }),
  read: async (context, { ref = context.repository.defaultBranch, follow, ...input }) => {
    const { app, repository } = context;
    const directory = gitDirectory(app, repository);
    const filter = { ...input, from: await requireCommit(app, repository, ref) };
    const { from, path, since, until, author, committer, words, page } = filter;
    if (follow && [since, until, author, committer, words, page].some((field) => field !== undefined)) {
      refuse("invalid", "follow: cannot be used with since, until, author, committer, words or page. Leave those out.");
    }
    if (follow && path && (await findEntry(directory, from, path))?.type !== "tree") {
      return historyOfFile(context, { from, path }, input);
    }
    const [found, total] = await Promise.all([
      commits.listCommits(directory, { ...filter, skip: offsetOf(input), limit: input.limit + 1 }),
      input.page && commits.countCommits(directory, filter),
    ]);
    const { rows, ...info } = pageFrom(found, input, total);
    return { commits: summariseCommits(context, rows), ...info };
  },
});

export const showCommit = repositoryOperation({
  route: "GET /api/repos/commits/show",
  summary: "Read a commit",
  ability: "repository:read",
  input: v.object({ ref: v.string() }),
  output: v.object({ commit: CommitSummary }),
  read: async (context, { ref }) => {
    const { app, repository } = context;
    const range = { from: await requireCommit(app, repository, ref), limit: 1 };
    const [commit] = summariseCommits(context, await commits.listCommits(gitDirectory(app, repository), range));
    return { commit: commit ?? refuse("not_found", `There is no commit ${quote(ref)}.`) };
  },
});

export const compareCommits = repositoryOperation({
  route: "GET /api/repos/compare",
  summary: "List up to 250 of the commits that `head` has and `base` lacks, and say where the two parted",
  ability: "repository:read",
  input: v.object({
    base: omittable(v.string()),
    head: v.pipe(v.string(), v.description("For a fork's, owner:branch.")),
  }),
  output: v.object({
    base: v.string(),
    head: v.string(),
    merge_base: v.nullable(v.string()),
    ahead: v.number(),
    behind: v.number(),
    commits: v.array(CommitSummary),
    // Where the head is. The commit at which the two parted is there too, so that is where to read the diff.
    ...recordField<Repository>(),
  }),
  read: async (context, input) => {
    const { app, actor, repository } = context;
    const ours = locateRevision(app.db, actor, repository, input.base ?? repository.defaultBranch);
    if (ours.holder.id !== repository.id) refuse("invalid", `base: must be in ${repository.fullName}.`);
    const { holder, ref } = locateRevision(app.db, actor, repository, input.head);
    const base = await requireCommit(app, repository, ours.ref);
    const head = await requireCommit(app, holder, ref);
    await using held = new AsyncDisposableStack();
    const directory = await directoryOfBoth(app, held, repository, holder);
    const [mergeBase, divergence, listed] = await Promise.all([
      commits.mergeBase(directory, base, head),
      commits.countDivergence(directory, base, head),
      commits.listCommits(directory, { from: head, not: [base], limit: MOST_COMPARED_COMMITS }),
    ]);
    const summaries = summariseCommits({ ...context, repository: holder }, listed);
    return { base, head, merge_base: mergeBase ?? null, ...divergence, commits: summaries, [RECORD]: holder };
  },
});

export const listChangedFiles = repositoryOperation({
  route: "GET /api/repos/changes",
  summary: "List the files that differ between `base` and `head`. Without `base`, it is the first parent of `head`",
  ability: "repository:read",
  input: v.object({ base: omittable(v.string()), head: v.string() }),
  output: v.object(CHANGES_FIELDS),
  read: async ({ app, repository }, input) => {
    const directory = gitDirectory(app, repository);
    const head = await requireCommit(app, repository, input.head);
    const base = input.base
      ? await requireCommit(app, repository, input.base)
      : (await commits.readCommit(directory, head))?.parents[0];
    return summariseChanges(await diff.listChanges(directory, base, head));
  },
});

// A repository's commits, branches and tags.
import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { requireCommit } from "../../forge/revisions.ts";
import * as commits from "../../git/commits.ts";
import * as diff from "../../git/diff.ts";
import { BRANCHES, listTips, TAGS } from "../../git/refs.ts";
import { isTreePath } from "../../git/trees.ts";
import { Next, omittable, PAGE_FIELDS, Time, toPage } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import {
  CHANGES_FIELDS,
  ChecksState,
  CommitSummary,
  checksState,
  summariseChanges,
  summariseCommit,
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
    next: Next,
  }),
  read: async (context, { kind, cursor = 0, limit }) => {
    const directory = gitDirectory(context.app, context.repository);
    const found = await listTips(directory, kind === "branch" ? BRANCHES : TAGS, cursor, limit + 1);
    const [tips, next] = toPage(found, limit, () => cursor + limit);
    return {
      refs: tips.map((tip) => ({ ...tip, date: utcTime(tip.date), checks: checksState(context, tip.sha) })),
      next,
    };
  },
});

export const listCommits = repositoryOperation({
  route: "GET /api/repos/commits",
  summary: "List the history of a branch, tag or commit, or of one path in it",
  ability: "repository:read",
  input: v.object({
    ref: omittable(v.string()),
    path: omittable(v.pipe(v.string(), v.check(isTreePath, "must be a path inside the repository"))),
    ...PAGE_FIELDS,
  }),
  output: v.object({ commits: v.array(CommitSummary), next: Next }),
  read: async (context, { ref = context.repository.defaultBranch, path, cursor = 0, limit }) => {
    const { app, repository } = context;
    const range = { from: await requireCommit(app, repository, ref), path, skip: cursor, limit: limit + 1 };
    const found = await commits.listCommits(gitDirectory(app, repository), range);
    const [listed, next] = toPage(found, limit, () => cursor + limit);
    return { commits: listed.map((commit) => summariseCommit(context, commit)), next };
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
    const commit = await commits.readCommit(gitDirectory(app, repository), await requireCommit(app, repository, ref));
    return { commit: summariseCommit(context, commit ?? refuse("not_found", `There is no commit ${quote(ref)}.`)) };
  },
});

export const compareCommits = repositoryOperation({
  route: "GET /api/repos/compare",
  summary: "List up to 250 of the commits that `head` has and `base` lacks, and say where the two parted",
  ability: "repository:read",
  input: v.object({ base: omittable(v.string()), head: v.string() }),
  output: v.object({
    base: v.string(),
    head: v.string(),
    merge_base: v.nullable(v.string()),
    ahead: v.number(),
    behind: v.number(),
    commits: v.array(CommitSummary),
  }),
  read: async (context, input) => {
    const { app, repository } = context;
    const directory = gitDirectory(app, repository);
    const base = await requireCommit(app, repository, input.base ?? repository.defaultBranch);
    const head = await requireCommit(app, repository, input.head);
    const [mergeBase, divergence, listed] = await Promise.all([
      commits.mergeBase(directory, base, head),
      commits.countDivergence(directory, base, head),
      commits.listCommits(directory, { from: head, not: [base], limit: MOST_COMPARED_COMMITS }),
    ]);
    const summaries = listed.map((commit) => summariseCommit(context, commit));
    return { base, head, merge_base: mergeBase ?? null, ...divergence, commits: summaries };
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

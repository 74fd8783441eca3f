// Who last changed each line of a file, and each entry of a folder.

import * as v from "valibot";
import { YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { byteSize } from "../../common/sizes.ts";
import { count, quote } from "../../common/words.ts";
import {
  LARGEST_SHOWN_FILE,
  linesOf,
  MOST_SHOWN_LINES,
  readContent,
  requireCommit,
  requireEntry,
} from "../../forge/revisions.ts";
import { blameFile } from "../../git/blame.ts";
import { type Headline, readHeadlines } from "../../git/commits.ts";
import { lastCommitsIn } from "../../git/last-commits.ts";
import { omittable, Time } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";
import { gitReaderOf } from "./git-reader.ts";
import { utcTime } from "./history-shapes.ts";

const CommitHeadline = v.object({ sha: v.string(), author: v.string(), date: Time, subject: v.string() });
export type CommitHeadline = v.InferOutput<typeof CommitHeadline>;

function summarise(headline: Headline): CommitHeadline {
  return { ...headline, date: utcTime(headline.date) };
}

const WHY_NO_BLAME = {
  binary: "is binary",
  lfs: "is kept in Git LFS",
  large: `is over the limit of ${byteSize(LARGEST_SHOWN_FILE)}`,
  long: `is over the limit of ${count(MOST_SHOWN_LINES, "line")}`,
};

function refuseBlame(path: string, reason: keyof typeof WHY_NO_BLAME): never {
  const code = reason === "large" || reason === "long" ? "too_large" : "invalid";
  return refuse(code, `${quote(path)} ${WHY_NO_BLAME[reason]}, so it has no blame here. See its history instead.`);
}

export const showBlame = repositoryOperation({
  route: "GET /api/repos/blame",
  summary: "Say which commit last changed each line of a text file",
  ability: "repository:read",
  input: v.object({
    ref: omittable(v.string()),
    path: v.string(),
    ignore_revs: v.optional(
      v.pipe(YesOrNo, v.description("Look through the commits in .git-blame-ignore-revs.")),
      true,
    ),
  }),
  output: v.object({
    ref: v.string(),
    commit: v.string(),
    path: v.string(),
    ranges: v.array(
      v.object({
        line: v.number(),
        lines: v.array(v.string()),
        sha: v.string(),
        previous: v.nullable(v.object({ sha: v.string(), path: v.string(), line: v.number() })),
      }),
    ),
    commits: v.record(v.string(), CommitHeadline),
    ignored: v.pipe(v.number(), v.description("How many commits were looked through.")),
  }),
  read: async (context, { ref = context.repository.defaultBranch, path, ignore_revs: ignoresRevisions }) => {
    const { app, repository } = context;
    const commit = await requireCommit(app, repository, ref);
    const entry = await requireEntry(app, repository, commit, path);
    if (entry.type !== "blob") refuse("not_found", `${quote(path || "/")} is not a file, so it has no blame.`);
    const content = await readContent(app, repository, entry);
    if (content.form !== "text") refuseBlame(path, content.form);
    const lines = linesOf(content.text);
    if (lines.length > MOST_SHOWN_LINES) refuseBlame(path, "long");

    const reader = gitReaderOf(context);
    const blame = await blameFile(reader, { commit, path, ignoresRevisions });
    const headlines = await readHeadlines(
      reader.directory,
      blame.ranges.map(({ sha }) => sha),
    );
    const ranges = blame.ranges.map(({ line, count: length, sha, previous }) => {
      return { line, lines: lines.slice(line - 1, line - 1 + length), sha, previous };
    });
    const commits = Object.fromEntries([...headlines].map(([sha, headline]) => [sha, summarise(headline)]));
    return { ref, commit, path, ranges, commits, ignored: blame.ignored };
  },
});

const BRIEF_WAIT = 100;

/** Undefined if the work is slow or fails. It goes on, and whoever asks again and waits is told how it ended. */
function ifQuick<Result>(work: Promise<Result>): Promise<Result | undefined> {
  return Promise.race([work.catch(() => undefined), Bun.sleep(BRIEF_WAIT).then(() => undefined)]);
}

export const listLastCommits = repositoryOperation({
  route: "GET /api/repos/last-commits",
  summary: "Say which commit last changed each entry of a folder",
  ability: "repository:read",
  input: v.object({
    ref: omittable(v.string()),
    path: v.optional(v.string(), ""),
    wait: v.optional(
      v.pipe(YesOrNo, v.description("If false, an answer that is not quick to find is `pending`.")),
      true,
    ),
  }),
  output: v.object({
    entries: v.array(v.object({ path: v.string(), commit: CommitHeadline })),
    pending: v.boolean(),
    truncated: v.pipe(v.boolean(), v.description("Some entries' commits were too far back to find.")),
  }),
  read: async (context, { ref = context.repository.defaultBranch, path, wait }) => {
    const { app, repository } = context;
    const commit = await requireCommit(app, repository, ref);
    const folder = await requireEntry(app, repository, commit, path);
    if (folder.type !== "tree") refuse("not_found", `${quote(path)} is not a folder. List its commits instead.`);
    const work = lastCommitsIn(gitReaderOf(context), commit, folder);
    const found = await (wait ? work : ifQuick(work));
    const entries = (found?.entries ?? []).map((entry) => ({ path: entry.path, commit: summarise(entry.commit) }));
    return { entries, pending: !found, truncated: found?.isCut ?? false };
  },
});

import { refuse } from "../../../common/refusal.ts";
import { gitDirectory } from "../../../forge/repositories.ts";
import { EMPTY_TREE } from "../../../git/commits.ts";
import { type ChangedFile, listChanges, loadPatches } from "../../../git/diff.ts";
import { formatHunks } from "../../../git/hunks.ts";
import { streamGit } from "../../../git/spawn.ts";
import { githubCommit, githubComparison, githubFile, githubGitCommit, githubStats } from "../../../github/commits.ts";
import type { Rest } from "../../../github/types.ts";
import { Download } from "../../../operations/files.ts";
import { RECORD } from "../../../operations/records.ts";
import { compareCommits, listCommits, showCommit } from "../../../operations/repositories/history.ts";
import { downloadPatch } from "../../../operations/repositories/patches.ts";
import { slicePage } from "../../../store/query.ts";
import { downloadResponse } from "../../http/responses.ts";
import { accepts, type Endpoints, type GitHubContext } from "../context.ts";
import { pageOf, pageResponse } from "../pagination.ts";

// GitHub's limit for a commit or a comparison.
const MOST_FILES = 300;

export const COMMIT_ENDPOINTS: Endpoints = {
  "GET /commits": async (context) => {
    const { app, repository, call } = context;
    const { sha: ref, path, since, until, author, committer } = context.query;
    const found = await call(listCommits, { ref, path, since, until, author, committer, ...pageOf(context) });
    const commits = found.commits.map((commit) => githubCommit(app.url, repository, commit));
    return pageResponse(context, found, commits);
  },

  "GET /commits/{ref*}": async (context) => {
    const { app, repository, call } = context;
    const { commit } = await call(showCommit, { ref: refOf(context) });
    if (accepts(context, /\.sha\b/)) return new Response(commit.sha);
    if (wantsDiff(context)) return diffResponse(context, commit.parents[0], commit.sha);
    if (accepts(context, /\.patch\b/)) return downloadResponse(await call(downloadPatch, { head: commit.sha }));
    const changed = await changedFiles(context, commit.parents[0], commit.sha);
    const files = await withPatches(context, { base: commit.parents[0], head: commit.sha }, changed);
    return { ...githubCommit(app.url, repository, commit), stats: githubStats(changed), files };
  },

  "GET /git/commits/{sha}": async ({ app, repository, call, params: { sha = "" } }) => {
    return githubGitCommit(app.url, repository, (await call(showCommit, { ref: sha })).commit);
  },

  "GET /compare/{basehead*}": async (context) => {
    const { app, repository, call, params } = context;
    const sides = params.basehead?.split("...") ?? [];
    if (sides.length !== 2) refuse("not_found", "Write the comparison as BASE...HEAD.");
    const compared = await call(compareCommits, { base: sides[0], head: sides[1] ?? "" });
    const forkPoint = compared.merge_base ?? refuse("not_found", `${sides.join(" and ")} have no common ancestor.`);
    const atHead = { ...context, repository: compared[RECORD] };
    if (wantsDiff(context)) return diffResponse(atHead, forkPoint, compared.head);
    if (accepts(context, /\.patch\b/))
      return downloadResponse(await call(downloadPatch, { base: compared.base, head: compared.head }));
    return githubComparison(app.url, repository, {
      ...compared,
      base: (await call(showCommit, { ref: compared.base })).commit,
      forkPoint: (await call(showCommit, { ref: forkPoint })).commit,
      files: await withPatches(
        atHead,
        { base: forkPoint, head: compared.head },
        await changedFiles(atHead, forkPoint, compared.head),
      ),
    });
  },
};

/** GitHub also takes `heads/main` and `tags/v1`. */
export function refOf({ params: { ref = "" } }: GitHubContext): string {
  return /^(heads|tags)\//.test(ref) ? `refs/${ref}` : ref;
}

/** One page of the files that differ. */
export async function filesResponse(context: GitHubContext, base: string, head: string): Promise<Response> {
  const page = slicePage(await changedFiles(context, base, head), pageOf(context));
  return pageResponse(context, page, await withPatches(context, { base, head }, page.rows));
}

async function changedFiles(
  { app, repository }: GitHubContext,
  base: string | undefined,
  head: string,
): Promise<ChangedFile[]> {
  return (await listChanges(gitDirectory(app, repository), base, head)).files;
}

async function withPatches(
  { app, repository }: GitHubContext,
  commits: { base: string | undefined; head: string },
  files: ChangedFile[],
): Promise<Rest<"diff-entry">[]> {
  const diffs = await loadPatches(gitDirectory(app, repository), commits, files.slice(0, MOST_FILES));
  return diffs.map((diff) => {
    const commit = diff.after ? commits.head : (commits.base ?? commits.head);
    return githubFile(app.url, repository, diff, { commit, patch: formatHunks(diff.hunks) });
  });
}

export function wantsDiff(context: GitHubContext): boolean {
  return accepts(context, /\.diff\b/);
}

function diffResponse({ app, repository }: GitHubContext, base: string | undefined, head: string): Response {
  const args = ["diff-tree", "-r", "--patch", "--find-renames", "--end-of-options", base ?? EMPTY_TREE, head];
  return downloadResponse(new Download("text/plain; charset=utf-8", streamGit(gitDirectory(app, repository), args)));
}

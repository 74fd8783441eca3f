import type { JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { gitDirectory } from "../../../forge/repositories.ts";
import { EMPTY_TREE } from "../../../git/commits.ts";
import { type ChangedFile, listChanges, loadPatch } from "../../../git/diff.ts";
import { formatHunks } from "../../../git/hunks.ts";
import { streamGit } from "../../../git/spawn.ts";
import { apiUrl } from "../../../github/repositories.ts";
import { Download } from "../../../operations/files.ts";
import { compareCommits, listCommits, showCommit } from "../../../operations/repositories/history.ts";
import type { CommitSummary } from "../../../operations/repositories/history-shapes.ts";
import { downloadResponse } from "../../http/responses.ts";
import { accepts, type Endpoints, type GitHubContext } from "../context.ts";
import { everyItem, keeping, paged, presentAll, stoppingAt } from "../pagination.ts";

// GitHub's limit for a commit or a comparison.
const MOST_FILES = 300;

export const COMMIT_ENDPOINTS: Endpoints = {
  "GET /commits": (context) => {
    const { sha: ref, path, since, until, author } = context.query;
    const timeOf = ({ committer }: CommitSummary): number => Date.parse(committer.date);
    const isTooOld = (commit: CommitSummary): boolean => timeOf(commit) < Date.parse(since ?? "");
    const isWanted = (commit: CommitSummary): boolean => {
      const isTooNew = timeOf(commit) > Date.parse(until ?? "");
      return !isTooNew && (!author || [commit.author.name, commit.author.email].includes(author));
    };
    // Like git's own --since, this reads no further than the first commit that is too old.
    const commits = keeping(stoppingAt(everyItem(context, listCommits, "commits", { ref, path }), isTooOld), isWanted);
    return paged(context, commits, (commit) => commitPayload(context, commit));
  },

  "GET /commits/{ref*}": async (context) => {
    const { commit } = await context.call(showCommit, { ref: refOf(context) });
    if (accepts(context, /\.sha\b/)) return new Response(commit.sha);
    if (wantsDiff(context)) return diffResponse(context, commit.parents[0], commit.sha);
    const files = await changedFiles(context, commit.parents[0], commit.sha);
    const sum = (key: "additions" | "deletions"): number => files.reduce((total, file) => total + file[key], 0);
    const additions = sum("additions");
    const deletions = sum("deletions");
    const stats = { additions, deletions, total: additions + deletions };
    return { ...commitPayload(context, commit), stats, files: await presentFiles(context, files) };
  },

  "GET /git/commits/{sha}": async (context) => {
    return gitCommitPayload(context, (await context.forward(showCommit, { ref: context.path.sha })).commit);
  },

  "GET /compare/{basehead*}": async (context) => {
    const sides =
      context.path.basehead?.split("...").map((side) => side.replace(`${context.repository.owner}:`, "")) ?? [];
    if (sides.length !== 2) refuse("not_found", "Write the comparison as BASE...HEAD.");
    const compared = await context.forward(compareCommits, { base: sides[0], head: sides[1] });
    const { base, head, ahead, behind, commits } = compared;
    const forkPoint = compared.merge_base ?? refuse("not_found", `${sides.join(" and ")} have no common ancestor.`);
    if (wantsDiff(context)) return diffResponse(context, forkPoint, head);
    const describe = async (ref: string): Promise<JsonObject> => {
      return commitPayload(context, (await context.call(showCommit, { ref })).commit);
    };
    return {
      status: comparisonStatus(ahead, behind),
      ahead_by: ahead,
      behind_by: behind,
      total_commits: ahead,
      base_commit: await describe(base),
      merge_base_commit: await describe(forkPoint),
      commits: commits.toReversed().map((commit) => commitPayload(context, commit)),
      files: await presentFiles(context, await changedFiles(context, forkPoint, head)),
      url: apiUrl(context.app.url, context.repository, `compare/${base}...${head}`),
      html_url: `${context.app.url}/${context.repository.fullName}/compare/${base}...${head}`,
    };
  },
};

function comparisonStatus(ahead: number, behind: number): string {
  if (ahead > 0) return behind > 0 ? "diverged" : "ahead";
  return behind > 0 ? "behind" : "identical";
}

/** GitHub also takes `heads/main` and `tags/v1`. */
export function refOf({ path: { ref = "" } }: GitHubContext): string {
  return /^(heads|tags)\//.test(ref) ? `refs/${ref}` : ref;
}

export function gitCommitPayload({ app, repository }: GitHubContext, commit: CommitSummary): JsonObject {
  const { sha, message, author, committer } = commit;
  return {
    sha,
    message,
    author,
    committer,
    tree: { sha: commit.tree },
    parents: commit.parents.map((parent) => ({ sha: parent, url: apiUrl(app.url, repository, `commits/${parent}`) })),
    url: apiUrl(app.url, repository, `git/commits/${sha}`),
    html_url: `${app.url}/${repository.fullName}/commit/${sha}`,
  };
}

/** Commits are not matched to accounts, and for that GitHub gives a null `author` and `committer`. */
export function commitPayload(context: GitHubContext, summary: CommitSummary): JsonObject {
  const { sha, parents, html_url, ...commit } = gitCommitPayload(context, summary);
  const url = apiUrl(context.app.url, context.repository, `commits/${sha}`);
  return { sha, commit, parents, author: null, committer: null, url, html_url };
}

export async function changedFiles(
  context: GitHubContext,
  base: string | undefined,
  head: string,
): Promise<ChangedFile[]> {
  return (await listChanges(gitDirectory(context.app, context.repository), base, head)).files;
}

function presentFiles(context: GitHubContext, files: ChangedFile[]): ReturnType<typeof presentAll> {
  return presentAll(files.slice(0, MOST_FILES), (file) => filePayload(context, file));
}

export async function filePayload({ app, repository }: GitHubContext, file: ChangedFile): Promise<JsonObject> {
  const { status, additions, deletions } = file;
  const { hunks } = await loadPatch(gitDirectory(app, repository), file);
  return {
    status,
    additions,
    deletions,
    changes: additions + deletions,
    sha: (file.after ?? file.before)?.sha,
    filename: file.path,
    previous_filename: status === "renamed" ? file.oldPath : undefined,
    patch: formatHunks(hunks) || undefined,
  };
}

export function wantsDiff(context: GitHubContext): boolean {
  return accepts(context, /\.diff\b/);
}

export function diffResponse({ app, repository }: GitHubContext, base: string | undefined, head: string): Response {
  const args = ["diff-tree", "-r", "--patch", "--find-renames", "--end-of-options", base ?? EMPTY_TREE, head];
  return downloadResponse(new Download("text/plain; charset=utf-8", streamGit(gitDirectory(app, repository), args)));
}

import type { JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { apiUrl } from "../../forge/github/issues.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { EMPTY_TREE } from "../../git/commits.ts";
import { type ChangedFile, listChanges, loadPatch } from "../../git/diff.ts";
import { formatHunks } from "../../git/hunks.ts";
import { streamGit } from "../../git/spawn.ts";
import { compareCommits, listCommits, showCommit } from "../../operations/hosting/history.ts";
import type { CommitSummary } from "../../operations/hosting/history-shapes.ts";
import { Download } from "../../operations/operation.ts";
import { downloadResponse } from "../http/responses.ts";
import { type Ask, accepts, type Endpoints } from "./endpoint.ts";
import { everyItem, keeping, paged, presentAll, stoppingAt } from "./pagination.ts";

// GitHub's limit for a commit or a comparison.
const MOST_FILES = 300;

export const COMMIT_ENDPOINTS: Endpoints = {
  "GET /commits": (ask) => {
    const { sha: ref, path, since, until, author } = ask.query;
    const timeOf = ({ committer }: CommitSummary): number => Date.parse(committer.date);
    const isTooOld = (commit: CommitSummary): boolean => timeOf(commit) < Date.parse(since ?? "");
    const isWanted = (commit: CommitSummary): boolean => {
      const isTooNew = timeOf(commit) > Date.parse(until ?? "");
      return !isTooNew && (!author || [commit.author.name, commit.author.email].includes(author));
    };
    // Like git's own --since, this reads no further than the first commit that is too old.
    const commits = keeping(stoppingAt(everyItem(ask, listCommits, "commits", { ref, path }), isTooOld), isWanted);
    return paged(ask, commits, (commit) => commitPayload(ask, commit));
  },

  "GET /commits/{ref*}": async (ask) => {
    const { commit } = await ask.call(showCommit, { ref: refOf(ask) });
    if (accepts(ask, /\.sha\b/)) return new Response(commit.sha);
    if (wantsDiff(ask)) return diffResponse(ask, commit.parents[0], commit.sha);
    const files = await changedFiles(ask, commit.parents[0], commit.sha);
    const sum = (key: "additions" | "deletions"): number => files.reduce((total, file) => total + file[key], 0);
    const additions = sum("additions");
    const deletions = sum("deletions");
    const stats = { additions, deletions, total: additions + deletions };
    return { ...commitPayload(ask, commit), stats, files: await presentFiles(ask, files) };
  },

  "GET /git/commits/{sha}": async (ask) => {
    return gitCommitPayload(ask, (await ask.call(showCommit, { ref: ask.path.sha })).commit);
  },

  "GET /compare/{basehead*}": async (ask) => {
    const sides = ask.path.basehead?.split("...").map((side) => side.replace(`${ask.repository.owner}:`, "")) ?? [];
    if (sides.length !== 2) refuse("not_found", "Write the comparison as BASE...HEAD.");
    const compared = await ask.call(compareCommits, { base: sides[0], head: sides[1] });
    const { base, head, ahead, behind, commits } = compared;
    const forkPoint = compared.merge_base ?? refuse("not_found", `${sides.join(" and ")} have no common ancestor.`);
    if (wantsDiff(ask)) return diffResponse(ask, forkPoint, head);
    const describe = async (ref: string): Promise<JsonObject> => {
      return commitPayload(ask, (await ask.call(showCommit, { ref })).commit);
    };
    return {
      status: comparisonStatus(ahead, behind),
      ahead_by: ahead,
      behind_by: behind,
      total_commits: ahead,
      base_commit: await describe(base),
      merge_base_commit: await describe(forkPoint),
      commits: commits.toReversed().map((commit) => commitPayload(ask, commit)),
      files: await presentFiles(ask, await changedFiles(ask, forkPoint, head)),
      url: apiUrl(ask.app, ask.repository, `compare/${base}...${head}`),
      html_url: `${ask.app.url}/${ask.repository.fullName}/compare/${base}...${head}`,
    };
  },
};

function comparisonStatus(ahead: number, behind: number): string {
  if (ahead > 0) return behind > 0 ? "diverged" : "ahead";
  return behind > 0 ? "behind" : "identical";
}

/** GitHub also takes `heads/main` and `tags/v1`. */
export function refOf({ path: { ref = "" } }: Ask): string {
  return /^(heads|tags)\//.test(ref) ? `refs/${ref}` : ref;
}

export function gitCommitPayload({ app, repository }: Ask, commit: CommitSummary): JsonObject {
  const { sha, message, author, committer } = commit;
  return {
    sha,
    message,
    author,
    committer,
    tree: { sha: commit.tree },
    parents: commit.parents.map((parent) => ({ sha: parent, url: apiUrl(app, repository, `commits/${parent}`) })),
    url: apiUrl(app, repository, `git/commits/${sha}`),
    html_url: `${app.url}/${repository.fullName}/commit/${sha}`,
  };
}

/** Commits are not matched to accounts, and for that GitHub gives a null `author` and `committer`. */
export function commitPayload(ask: Ask, summary: CommitSummary): JsonObject {
  const { sha, parents, html_url, ...commit } = gitCommitPayload(ask, summary);
  const url = apiUrl(ask.app, ask.repository, `commits/${sha}`);
  return { sha, commit, parents, author: null, committer: null, url, html_url };
}

export async function changedFiles(ask: Ask, base: string | undefined, head: string): Promise<ChangedFile[]> {
  return (await listChanges(gitDirectory(ask.app, ask.repository), base, head)).files;
}

function presentFiles(ask: Ask, files: ChangedFile[]): ReturnType<typeof presentAll> {
  return presentAll(files.slice(0, MOST_FILES), (file) => filePayload(ask, file));
}

export async function filePayload({ app, repository }: Ask, file: ChangedFile): Promise<JsonObject> {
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

export function wantsDiff(ask: Ask): boolean {
  return accepts(ask, /\.diff\b/);
}

export function diffResponse({ app, repository }: Ask, base: string | undefined, head: string): Response {
  const args = ["diff-tree", "-r", "--patch", "--find-renames", "--end-of-options", base ?? EMPTY_TREE, head];
  return downloadResponse(new Download("text/plain; charset=utf-8", streamGit(gitDirectory(app, repository), args)));
}

import type { Repository } from "../forge/repositories.ts";
import type { Commit } from "../git/commits.ts";
import type { ChangedFile } from "../git/diff.ts";
import { apiUrl, webUrl } from "./repositories.ts";
import type { Rest } from "./types.ts";

export function githubGitCommit(url: string, repository: Repository, commit: Commit): Rest<"git-commit"> {
  const { sha, message, author, committer } = commit;
  return {
    sha,
    message,
    author,
    committer,
    tree: { sha: commit.tree },
    parents: commit.parents.map((parent) => ({ sha: parent, url: apiUrl(url, repository, `commits/${parent}`) })),
    url: apiUrl(url, repository, `git/commits/${sha}`),
    html_url: webUrl(url, repository, `commit/${sha}`),
  };
}

/** Commits are not matched to accounts, and for that GitHub gives a null `author` and `committer`. */
export function githubCommit(url: string, repository: Repository, source: Commit): Rest<"commit"> {
  const { sha, parents, html_url, ...commit } = githubGitCommit(url, repository, source);
  return {
    sha,
    commit,
    parents,
    author: null,
    committer: null,
    url: apiUrl(url, repository, `commits/${sha}`),
    html_url,
  };
}

export function githubStats(files: ChangedFile[]): Rest<"commit">["stats"] {
  const additions = files.reduce((sum, file) => sum + file.additions, 0);
  const deletions = files.reduce((sum, file) => sum + file.deletions, 0);
  return { additions, deletions, total: additions + deletions };
}

export function githubFile(file: ChangedFile, patch: string): Rest<"diff-entry"> {
  const { status, additions, deletions } = file;
  return {
    status,
    additions,
    deletions,
    changes: additions + deletions,
    sha: (file.after ?? file.before)?.sha,
    filename: file.path,
    previous_filename: status === "renamed" ? file.oldPath : undefined,
    patch: patch || undefined,
  };
}

type Comparison = {
  base: Commit;
  forkPoint: Commit;
  head: string;
  ahead: number;
  behind: number;
  /** Newest first. */
  commits: Commit[];
  files: Rest<"diff-entry">[];
};

export function githubComparison(
  url: string,
  repository: Repository,
  comparison: Comparison,
): Rest<"commit-comparison"> {
  const { base, forkPoint, head, ahead, behind, commits, files } = comparison;
  return {
    status: statusOf(ahead, behind),
    ahead_by: ahead,
    behind_by: behind,
    total_commits: ahead,
    base_commit: githubCommit(url, repository, base),
    merge_base_commit: githubCommit(url, repository, forkPoint),
    commits: commits.toReversed().map((commit) => githubCommit(url, repository, commit)),
    files,
    url: apiUrl(url, repository, `compare/${base.sha}...${head}`),
    html_url: webUrl(url, repository, `compare/${base.sha}...${head}`),
  };
}

function statusOf(ahead: number, behind: number): Rest<"commit-comparison">["status"] {
  if (ahead > 0) return behind > 0 ? "diverged" : "ahead";
  return behind > 0 ? "behind" : "identical";
}

import { encodePath } from "../common/links.ts";
import type { Repository } from "../forge/repositories.ts";
import type { Commit, Person } from "../git/commits.ts";
import type { ChangedFile } from "../git/diff.ts";
import { nodeId } from "./node-ids.ts";
import { apiUrl, webUrl } from "./repositories.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";

/** Signatures are not checked. */
export const UNVERIFIED: Rest<"verification"> = {
  verified: false,
  reason: "gpgverify_unavailable",
  signature: null,
  payload: null,
  verified_at: null,
};

export function githubPerson({ name, email, date }: Person): Rest<"git-commit">["author"] {
  return { name, email, date: githubTime(Date.parse(date ?? "") || 0) };
}

export function githubGitCommit(url: string, repository: Repository, commit: Commit): Rest<"git-commit"> {
  const { sha, tree, message } = commit;
  return {
    sha,
    node_id: nodeId("Commit", repository.id, sha),
    message,
    author: githubPerson(commit.author),
    committer: githubPerson(commit.committer),
    tree: { sha: tree, url: apiUrl(url, repository, `git/trees/${tree}`) },
    parents: commit.parents.map((parent) => ({
      sha: parent,
      url: apiUrl(url, repository, `commits/${parent}`),
      html_url: webUrl(url, repository, `commit/${parent}`),
    })),
    verification: UNVERIFIED,
    url: apiUrl(url, repository, `git/commits/${sha}`),
    html_url: webUrl(url, repository, `commit/${sha}`),
  };
}

/** As a run or a check suite has it. */
export function githubSimpleCommit({ sha, tree, message, author, committer }: Commit): Rest<"simple-commit"> {
  return {
    id: sha,
    tree_id: tree,
    message,
    timestamp: githubPerson(committer)?.date,
    author: { name: author.name, email: author.email },
    committer: { name: committer.name, email: committer.email },
  };
}

/** Commits are not matched to accounts, and for that GitHub gives a null `author` and `committer`. */
export function githubCommit(url: string, repository: Repository, source: Commit): Rest<"commit"> {
  const { sha, node_id, parents, html_url, ...commit } = githubGitCommit(url, repository, source);
  return {
    sha,
    node_id,
    commit: { ...commit, comment_count: 0 },
    comments_url: apiUrl(url, repository, `commits/${sha}/comments`),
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

/** `commit` is one that has the file. */
export function githubFile(
  url: string,
  repository: Repository,
  file: ChangedFile,
  { commit, patch }: { commit: string; patch: string },
): Rest<"diff-entry"> {
  const { status, additions, deletions } = file;
  const path = encodePath(file.path);
  return {
    status,
    additions,
    deletions,
    changes: additions + deletions,
    sha: (file.after ?? file.before)?.sha,
    filename: file.path,
    previous_filename: status === "renamed" ? file.oldPath : undefined,
    patch: patch || undefined,
    blob_url: webUrl(url, repository, `blob/${commit}/${path}`),
    raw_url: webUrl(url, repository, `raw/${commit}/${path}`),
    contents_url: apiUrl(url, repository, `contents/${path}?ref=${commit}`),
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
  const page = webUrl(url, repository, `compare/${base.sha}...${head}`);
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
    html_url: page,
    permalink_url: page,
    diff_url: `${page}.diff`,
    patch_url: `${page}.patch`,
  };
}

function statusOf(ahead: number, behind: number): Rest<"commit-comparison">["status"] {
  if (ahead > 0) return behind > 0 ? "diverged" : "ahead";
  return behind > 0 ? "behind" : "identical";
}

import { issuePath } from "../common/links.ts";
import type { AutoMerge } from "../forge/auto-merge/records.ts";
import type { DetailedPull, DetailedReview } from "../forge/issues/details.ts";
import type { Reviewer } from "../forge/pulls/review-requests.ts";
import type { Repository } from "../forge/repositories.ts";
import { authorFields, sharedFields } from "./issues.ts";
import { apiUrl, githubRepository, webUrl } from "./repositories.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";
import { githubUser } from "./users.ts";

type Branch = NonNullable<Rest<"pull-request">["base"]>;

/** GitHub sends null for a deleted fork and its owner. Its webhooks' description says so, and its API's does not. */
type Head = Omit<Branch, "repo" | "user"> & { repo: Branch["repo"] | null; user: Branch["user"] | null };

export type GitHubPull = Omit<Rest<"pull-request">, "head" | "base"> & { head: Head; base: Head };

export function githubPull(url: string, repository: Repository, pull: DetailedPull): GitHubPull {
  const { number, mergedBy, mergedById, mergeSha } = pull;
  const { user: users = [], team: teams = [] } = Object.groupBy(pull.requestedReviewers, ({ kind }) => kind);
  return {
    ...sharedFields(url, repository, pull),
    draft: pull.isDraft === 1,
    head: githubBranch(url, pull.headRepository, pull.headOwner, pull.headBranch, pull.headSha),
    base: githubBranch(url, repository, repository.owner, pull.baseBranch, pull.baseSha),
    merge_commit_sha: mergeSha,
    mergeable: pull.state === "open" ? mergeSha !== null : null,
    merged: pull.mergedAt !== null,
    merged_at: githubTime(pull.mergedAt),
    merged_by: mergedBy === null ? null : githubUser(url, { id: mergedById ?? 0, name: mergedBy }),
    auto_merge: pull.autoMerge ? githubAutoMerge(url, pull.autoMerge) : null,
    maintainer_can_modify: false,
    requested_reviewers: users.map((user) => githubUser(url, user)),
    requested_teams: teams.map(githubTeam),
    commits: pull.commits,
    changed_files: pull.changedFiles,
    additions: pull.additions,
    deletions: pull.deletions,
    review_comments: pull.comments.inThreads,
    url: apiUrl(url, repository, `pulls/${number}`),
    diff_url: webUrl(url, repository, `pull/${number}.diff`),
    patch_url: webUrl(url, repository, `pull/${number}.patch`),
    issue_url: apiUrl(url, repository, `issues/${number}`),
    commits_url: apiUrl(url, repository, `pulls/${number}/commits`),
    review_comments_url: apiUrl(url, repository, `pulls/${number}/comments`),
    statuses_url: apiUrl(url, repository, `statuses/${pull.headSha}`),
  };
}

function githubAutoMerge(url: string, { userId, user, method, message }: AutoMerge): Rest<"auto-merge"> {
  const [title = "", ...body] = (message ?? "").split("\n");
  return {
    enabled_by: githubUser(url, { id: userId ?? 0, name: user }),
    merge_method: method,
    commit_title: title,
    commit_message: body.join("\n").trim(),
  };
}

export function githubTeam({ id, name: fullName }: Reviewer): Rest<"team-simple"> {
  const name = fullName.slice(fullName.indexOf("/") + 1);
  return { id, name, slug: name.toLowerCase() };
}

function githubBranch(url: string, holder: Repository | null, owner: string, ref: string, sha: string): Head {
  const repo = holder && githubRepository(url, holder);
  return { label: `${owner}:${ref}`, ref, sha, user: repo?.owner ?? null, repo };
}

/** Events give an empty review's body as null. */
export type GitHubReview = Omit<Rest<"pull-request-review">, "body"> & { body: string | null; state: string };

/** The state is in lower case, as events have it. GitHub's API gives it in upper case. */
export function githubReview(url: string, repository: Repository, review: DetailedReview): GitHubReview {
  const number = review.pullNumber;
  return {
    id: review.id,
    body: review.body || null,
    state: review.isDismissed ? "dismissed" : review.verdict,
    commit_id: review.sha,
    ...authorFields(url, review),
    submitted_at: githubTime(review.createdAt),
    html_url: `${url}${issuePath(repository, { kind: "pull", number })}#review-${review.id}`,
    pull_request_url: apiUrl(url, repository, `pulls/${number}`),
  };
}

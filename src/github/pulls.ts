import { issuePath } from "../common/links.ts";
import type { AutoMerge } from "../forge/auto-merge/records.ts";
import type { DetailedPull, DetailedReview } from "../forge/issues/details.ts";
import type { PullPointer } from "../forge/pulls/pointers.ts";
import type { Reviewer } from "../forge/pulls/review-requests.ts";
import type { Repository } from "../forge/repositories.ts";
import { githubTeam } from "./accounts.ts";
import { authorFields, sharedFields } from "./issues.ts";
import { nodeId } from "./node-ids.ts";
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
  const shared = sharedFields(url, repository, pull);
  const links = {
    self: apiUrl(url, repository, `pulls/${number}`),
    html: shared.html_url,
    issue: apiUrl(url, repository, `issues/${number}`),
    comments: shared.comments_url,
    commits: apiUrl(url, repository, `pulls/${number}/commits`),
    review_comments: apiUrl(url, repository, `pulls/${number}/comments`),
    review_comment: apiUrl(url, repository, "pulls/comments{/number}"),
    statuses: apiUrl(url, repository, `statuses/${pull.headSha}`),
  };
  return {
    ...shared,
    draft: pull.isDraft === 1,
    head: githubBranch(url, pull.headRepository, pull.headOwner, pull.headBranch, pull.headSha),
    base: githubBranch(url, repository, repository.owner, pull.baseBranch, pull.baseSha),
    merge_commit_sha: mergeSha,
    mergeable: pull.state === "open" ? mergeSha !== null : null,
    // The rest takes the branch's rules to tell, and is given only where one pull request is read.
    mergeable_state: pull.state === "open" && pull.conflicts.length > 0 ? "dirty" : "unknown",
    merged: pull.mergedAt !== null,
    merged_at: githubTime(pull.mergedAt),
    merged_by: mergedBy === null ? null : githubUser(url, { id: mergedById ?? 0, name: mergedBy }),
    auto_merge: pull.autoMerge ? githubAutoMerge(url, pull.autoMerge) : null,
    maintainer_can_modify: Boolean(pull.updatesAllowedById),
    requested_reviewers: users.map((user) => githubUser(url, user)),
    requested_teams: teams.map((team) => githubRequestedTeam(url, team)),
    commits: pull.commits,
    changed_files: pull.changedFiles,
    additions: pull.additions,
    deletions: pull.deletions,
    review_comments: pull.comments.inThreads,
    url: links.self,
    diff_url: webUrl(url, repository, `pull/${number}.diff`),
    patch_url: webUrl(url, repository, `pull/${number}.patch`),
    issue_url: links.issue,
    commits_url: links.commits,
    review_comments_url: links.review_comments,
    review_comment_url: links.review_comment,
    statuses_url: links.statuses,
    _links: Object.fromEntries(Object.entries(links).map(([name, href]) => [name, { href }])),
  };
}

/** As a run or a check lists it. */
export function githubPullPointer(
  url: string,
  repository: Repository,
  pull: PullPointer,
): Rest<"pull-request-minimal"> {
  const repo = { id: repository.id, name: repository.name, url: `${url}/api/v3/repos/${repository.fullName}` };
  return {
    id: pull.id,
    number: pull.number,
    url: apiUrl(url, repository, `pulls/${pull.number}`),
    head: { ref: pull.headBranch, sha: pull.headSha, repo },
    base: { ref: pull.baseBranch, sha: pull.baseSha, repo },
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

/** A reviewer that is a team is named as organisation/team. */
export function githubRequestedTeam(url: string, { id, name: fullName }: Pick<Reviewer, "id" | "name">): Rest<"team"> {
  const [organisation = "", name = ""] = fullName.split("/");
  return githubTeam(url, organisation, { id, name });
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
  const page = `${url}${issuePath(repository, { kind: "pull", number })}#review-${review.id}`;
  const pullAddress = apiUrl(url, repository, `pulls/${number}`);
  return {
    id: review.id,
    node_id: nodeId("PullRequestReview", repository.id, review.id),
    body: review.body || null,
    state: review.isDismissed ? "dismissed" : review.verdict,
    commit_id: review.sha,
    ...authorFields(url, review),
    submitted_at: githubTime(review.createdAt),
    html_url: page,
    pull_request_url: pullAddress,
    _links: { html: { href: page }, pull_request: { href: pullAddress } },
  };
}

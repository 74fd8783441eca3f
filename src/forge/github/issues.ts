// Issues and pull requests in GitHub's shapes, for event payloads and the GitHub-shaped API.
import type { JsonObject } from "../../common/json.ts";
import { isoTime } from "../../common/time.ts";
import { githubRepository } from "../../github/repositories.ts";
import { githubUser } from "../../github/users.ts";
import type { App } from "../../store/app.ts";
import { countComments } from "../issues/comments.ts";
import { type Authored, type Issue, issuePath } from "../issues/issues.ts";
import { assigneesOf, type Label, labelsOf } from "../issues/labels.ts";
import { hasLandedWork, type Pull, pullOf } from "../pulls/pulls.ts";
import { canWrite } from "../pulls/reviews.ts";
import { type Repository, repositoryById } from "../repositories.ts";

export function apiUrl({ url }: App, { fullName }: Repository, path: string): string {
  return `${url}/api/v3/repos/${fullName}/${path}`;
}

export function authorFields(app: App, repository: Repository, { authorId, author }: Authored): JsonObject {
  return {
    user: githubUser(app.url, { id: authorId, name: author }),
    author_association: associationOf(app, repository, authorId),
  };
}

/** Workflows trust commands from a member or collaborator, so only those who can push are called that. */
function associationOf({ db }: App, repository: Repository, userId: number): string {
  if (userId === repository.ownerId) return "OWNER";
  if (canWrite(db, repository, userId)) return repository.ownerKind === "user" ? "COLLABORATOR" : "MEMBER";
  return hasLandedWork(db, repository, userId) ? "CONTRIBUTOR" : "NONE";
}

export function labelPayload(app: App, repository: Repository, { id, name, colour, description }: Label): JsonObject {
  const url = apiUrl(app, repository, `labels/${encodeURIComponent(name.toWellFormed())}`);
  return { id, name, color: colour, description: description || null, default: false, url };
}

function commonFields(app: App, repository: Repository, issue: Issue): JsonObject {
  const assignees = assigneesOf(app.db, issue).map((user) => githubUser(app.url, user));
  return {
    id: issue.id,
    number: issue.number,
    title: issue.title,
    body: issue.body || null,
    state: issue.state,
    locked: false,
    ...authorFields(app, repository, issue),
    labels: labelsOf(app.db, issue).map((label) => labelPayload(app, repository, label)),
    assignee: assignees[0] ?? null,
    assignees,
    milestone: null,
    comments: countComments(app.db, issue).inConversation,
    created_at: isoTime(issue.createdAt),
    updated_at: isoTime(issue.updatedAt),
    closed_at: isoTime(issue.closedAt),
    html_url: app.url + issuePath(repository, issue),
    comments_url: apiUrl(app, repository, `issues/${issue.number}/comments`),
  };
}

/** Also takes a pull request, which it describes as an issue with a `pull_request` key. */
export function issuePayload(app: App, repository: Repository, issue: Issue): JsonObject {
  const described = {
    ...commonFields(app, repository, issue),
    state_reason: issue.stateReason,
    url: apiUrl(app, repository, `issues/${issue.number}`),
    repository_url: `${app.url}/api/v3/repos/${repository.fullName}`,
  };
  if (issue.kind === "issue") return described;
  const { isDraft, mergedAt } = pullOf(app.db, issue);
  const pull_request = {
    url: apiUrl(app, repository, `pulls/${issue.number}`),
    html_url: app.url + issuePath(repository, issue),
    merged_at: isoTime(mergedAt),
  };
  return { ...described, draft: isDraft === 1, pull_request };
}

export function pullPayload(app: App, repository: Repository, pull: Pull): JsonObject {
  const { number, mergedBy, mergedById, mergeSha } = pull;
  const headRepository = pull.headRepositoryId === null ? undefined : repositoryById(app.db, pull.headRepositoryId);
  const isOpen = pull.state === "open";
  return {
    ...commonFields(app, repository, pull),
    draft: pull.isDraft === 1,
    head: branchPayload(app, headRepository, pull.headOwner, pull.headBranch, pull.headSha),
    base: branchPayload(app, repository, repository.owner, pull.baseBranch, pull.baseSha),
    merge_commit_sha: mergeSha,
    mergeable: isOpen ? mergeSha !== null : null,
    merged: pull.mergedAt !== null,
    merged_at: isoTime(pull.mergedAt),
    merged_by: mergedBy === null ? null : githubUser(app.url, { id: mergedById ?? 0, name: mergedBy }),
    auto_merge: null,
    maintainer_can_modify: false,
    requested_reviewers: [],
    requested_teams: [],
    commits: pull.commits,
    changed_files: pull.changedFiles,
    additions: pull.additions,
    deletions: pull.deletions,
    review_comments: countComments(app.db, pull).inThreads,
    url: apiUrl(app, repository, `pulls/${number}`),
    issue_url: apiUrl(app, repository, `issues/${number}`),
    commits_url: apiUrl(app, repository, `pulls/${number}/commits`),
    review_comments_url: apiUrl(app, repository, `pulls/${number}/comments`),
    statuses_url: apiUrl(app, repository, `statuses/${pull.headSha}`),
  };
}

function branchPayload(app: App, holder: Repository | undefined, owner: string, ref: string, sha: string): JsonObject {
  const repo = holder ? githubRepository(app.url, holder) : null;
  return { label: `${owner}:${ref}`, ref, sha, user: repo?.owner ?? null, repo };
}

import type { JsonObject } from "../common/json.ts";
import type { RepositoryMove } from "../forge/addresses.ts";
import type { Repository } from "../forge/repositories.ts";
import { nodeId } from "./node-ids.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";
import { githubUser } from "./users.ts";

/** The address of something of a repository's in the REST API. */
export function apiUrl(url: string, { fullName }: Pick<Repository, "fullName">, path: string): string {
  return `${url}/api/v3/repos/${fullName}/${path}`;
}

export function webUrl(url: string, { fullName }: Pick<Repository, "fullName">, path: string): string {
  return `${url}/${fullName}/${path}`;
}

/** By the name of each link, less its `_url`. */
const LINKS = {
  archive: "{archive_format}{/ref}",
  assignees: "assignees{/user}",
  blobs: "git/blobs{/sha}",
  branches: "branches{/branch}",
  collaborators: "collaborators{/collaborator}",
  comments: "comments{/number}",
  commits: "commits{/sha}",
  compare: "compare/{base}...{head}",
  contents: "contents/{+path}",
  contributors: "contributors",
  deployments: "deployments",
  downloads: "downloads",
  events: "events",
  forks: "forks",
  git_commits: "git/commits{/sha}",
  git_refs: "git/refs{/sha}",
  git_tags: "git/tags{/sha}",
  hooks: "hooks",
  issue_comment: "issues/comments{/number}",
  issue_events: "issues/events{/number}",
  issues: "issues{/number}",
  keys: "keys{/key_id}",
  labels: "labels{/name}",
  languages: "languages",
  merges: "merges",
  milestones: "milestones{/number}",
  notifications: "notifications{?since,all,participating}",
  pulls: "pulls{/number}",
  releases: "releases{/id}",
  stargazers: "stargazers",
  statuses: "statuses/{sha}",
  subscribers: "subscribers",
  subscription: "subscription",
  tags: "tags",
  teams: "teams",
  trees: "git/trees{/sha}",
};

/** What GitHub has and we do not, as it looks there when it is unused. */
const UNUSED = {
  homepage: null,
  language: null,
  license: null,
  mirror_url: null,
  topics: [],
  size: 0,
  stargazers_count: 0,
  watchers: 0,
  watchers_count: 0,
  has_projects: false,
  has_wiki: false,
  has_pages: false,
  has_downloads: false,
  has_discussions: false,
  is_template: false,
  disabled: false,
} satisfies Rest<"repository">;

export function githubRepository(url: string, repository: Repository): Rest<"repository"> & Rest<"minimal-repository"> {
  const { id, name, fullName, owner, ownerId, ownerKind, isPrivate, defaultBranch } = repository;
  const methods = repository.mergeMethods.split(",");
  const ownerType = ownerKind === "user" ? "User" : "Organization";
  const links = Object.entries(LINKS).map(([link, path]) => [`${link}_url`, apiUrl(url, repository, path)]);
  const changedAt = githubTime(repository.pushedAt ?? repository.createdAt);
  const { hostname } = new URL(url);
  return {
    id,
    node_id: nodeId("Repository", id),
    name,
    full_name: fullName,
    owner: { ...githubUser(url, { id: ownerId, name: owner }, ownerType), name: owner },
    private: Boolean(isPrivate),
    visibility: isPrivate ? "private" : "public",
    description: repository.description || null,
    fork: repository.forkOfId !== null,
    archived: Boolean(repository.isArchived),
    url: `${url}/api/v3/repos/${fullName}`,
    html_url: `${url}/${fullName}`,
    clone_url: `${url}/${fullName}.git`,
    git_url: `git://${hostname}/${fullName}.git`,
    ssh_url: `git@${hostname}:${fullName}.git`,
    svn_url: `${url}/${fullName}`,
    ...Object.fromEntries(links),
    ...UNUSED,
    has_issues: true,
    open_issues: repository.openIssues,
    open_issues_count: repository.openIssues,
    forks: repository.forks,
    forks_count: repository.forks,
    allow_forking: true,
    allow_update_branch: true,
    allow_merge_commit: methods.includes("merge"),
    allow_squash_merge: methods.includes("squash"),
    allow_rebase_merge: methods.includes("rebase"),
    allow_auto_merge: true,
    delete_branch_on_merge: Boolean(repository.deletesMergedBranches),
    default_branch: defaultBranch,
    master_branch: defaultBranch,
    created_at: githubTime(repository.createdAt),
    updated_at: changedAt,
    pushed_at: changedAt,
  };
}

type Standing = {
  parent?: Repository;
  mayPush: boolean;
  mayAdminister: boolean;
  watchers: number;
  sshUrl: string | null;
};

export function githubFullRepository(url: string, repository: Repository, standing: Standing): JsonObject {
  const { mayPush: push, mayAdminister: admin } = standing;
  const described = githubRepository(url, repository);
  const parent = standing.parent && githubRepository(url, standing.parent);
  return {
    ...described,
    ssh_url: standing.sshUrl ?? described.ssh_url,
    permissions: { admin, maintain: admin, push, triage: push, pull: true },
    organization: repository.ownerKind === "organisation" ? described.owner : undefined,
    parent,
    source: parent,
    network_count: (standing.parent ?? repository).forks,
    subscribers_count: standing.watchers,
  };
}

/** The `changes` of a `repository` event. */
export function githubMoveChanges(url: string, { action, from }: RepositoryMove): object {
  if (action === "renamed") return { repository: { name: { from: from.name } } };
  const owner = { id: from.ownerId, name: from.owner };
  if (from.ownerKind === "user") return { owner: { from: { user: githubUser(url, owner) } } };
  return { owner: { from: { organization: githubUser(url, owner, "Organization") } } };
}

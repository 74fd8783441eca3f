import type { RepositoryMove } from "../forge/addresses.ts";
import type { Repository } from "../forge/repositories.ts";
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

export function githubRepository(url: string, repository: Repository): Rest<"repository"> & Rest<"minimal-repository"> {
  const { id, name, fullName, owner, ownerId, ownerKind, isPrivate, defaultBranch } = repository;
  const methods = repository.mergeMethods.split(",");
  const ownerType = ownerKind === "user" ? "User" : "Organization";
  return {
    id,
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
    allow_merge_commit: methods.includes("merge"),
    allow_squash_merge: methods.includes("squash"),
    allow_rebase_merge: methods.includes("rebase"),
    allow_auto_merge: true,
    delete_branch_on_merge: Boolean(repository.deletesMergedBranches),
    default_branch: defaultBranch,
    master_branch: defaultBranch,
    created_at: githubTime(repository.createdAt),
    pushed_at: githubTime(repository.pushedAt),
  };
}

/** The `changes` of a `repository` event. */
export function githubMoveChanges(url: string, { action, from }: RepositoryMove): object {
  if (action === "renamed") return { repository: { name: { from: from.name } } };
  const owner = { id: from.ownerId, name: from.owner };
  if (from.ownerKind === "user") return { owner: { from: { user: githubUser(url, owner) } } };
  return { owner: { from: { organization: githubUser(url, owner, "Organization") } } };
}

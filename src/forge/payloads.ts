// Our records in GitHub's shapes, for event payloads and the GitHub-shaped API.
import type { JsonObject } from "../common/json.ts";
import { isoTime } from "../common/time.ts";
import type { Commit } from "../git/commits.ts";
import type { Repository } from "./repositories.ts";

export function userPayload(url: string, { id, name }: { id: number; name: string }, type = "User"): JsonObject {
  return {
    login: name,
    id,
    type: name.endsWith("[bot]") ? "Bot" : type,
    url: `${url}/api/v3/users/${encodeURIComponent(name)}`,
    html_url: `${url}/${encodeURIComponent(name)}`,
  };
}

export function repositoryPayload(url: string, repository: Repository): JsonObject {
  const { id, name, fullName, owner, ownerId, ownerKind, isPrivate, defaultBranch } = repository;
  const ownerType = ownerKind === "user" ? "User" : "Organization";
  return {
    id,
    name,
    full_name: fullName,
    owner: { ...userPayload(url, { id: ownerId, name: owner }, ownerType), name: owner },
    private: Boolean(isPrivate),
    visibility: isPrivate ? "private" : "public",
    description: repository.description || null,
    fork: repository.forkOfId !== null,
    archived: Boolean(repository.isArchived),
    url: `${url}/api/v3/repos/${fullName}`,
    html_url: `${url}/${fullName}`,
    clone_url: `${url}/${fullName}.git`,
    default_branch: defaultBranch,
    master_branch: defaultBranch,
    created_at: isoTime(repository.createdAt),
    pushed_at: isoTime(repository.pushedAt),
  };
}

/** A commit as a push event lists it. */
export function pushedCommitPayload(url: string, repository: Repository, commit: Commit): JsonObject {
  const { sha, tree, message, author, committer } = commit;
  return {
    id: sha,
    tree_id: tree,
    distinct: true,
    message,
    timestamp: committer.date,
    url: `${url}/${repository.fullName}/commit/${sha}`,
    author: { name: author.name, email: author.email },
    committer: { name: committer.name, email: committer.email },
  };
}

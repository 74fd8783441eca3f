import type { Repository } from "../forge/repositories.ts";
import type { Commit } from "../git/commits.ts";
import type { Webhook } from "./types.ts";

type PushedCommit = NonNullable<Webhook<"webhook-push">["head_commit"]>;

/** A commit as a push event lists it. */
export function githubPushedCommit(url: string, repository: Repository, commit: Commit): PushedCommit {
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

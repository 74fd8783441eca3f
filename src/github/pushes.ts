// The payloads of the events about refs and commits. Whoever sends one adds its `repository` and `sender`.
import type { PushDetails } from "../engine/dispatch/push-details.ts";
import type { RefUpdate } from "../forge/refs.ts";
import type { Repository } from "../forge/repositories.ts";
import type { Commit } from "../git/commits.ts";
import { BRANCHES, NO_COMMIT, shortName, tagOf } from "../git/refs.ts";
import type { Events } from "../store/outbox.ts";
import { webUrl } from "./repositories.ts";
import type { Webhook } from "./types.ts";

const MOST_COMMITS = 20;

type Push = Webhook<"webhook-push">;
type PushedCommit = NonNullable<Push["head_commit"]> & Webhook<"simple-commit">;

export function githubPush(url: string, repository: Repository, update: RefUpdate, details: PushDetails): Push {
  const { ref, before, after, sender } = update;
  const { head, commits, forced } = details;
  const listed = commits.slice(0, MOST_COMMITS).reverse();
  return {
    ref,
    before,
    after,
    created: before === NO_COMMIT,
    deleted: after === NO_COMMIT,
    forced,
    base_ref: null,
    compare: webUrl(url, repository, `compare/${before.slice(0, 12)}...${(head?.sha ?? after).slice(0, 12)}`),
    commits: listed.map((commit) => githubPushedCommit(url, repository, commit)),
    head_commit: head ? githubPushedCommit(url, repository, head) : null,
    pusher: { name: sender.name, email: null },
  };
}

export function githubPushedCommit(url: string, repository: Repository, commit: Commit): PushedCommit {
  const { sha, tree, message, author, committer } = commit;
  return {
    id: sha,
    tree_id: tree,
    distinct: true,
    message,
    timestamp: committer.date,
    url: webUrl(url, repository, `commit/${sha}`),
    author: { name: author.name, email: author.email },
    committer: { name: committer.name, email: committer.email },
  };
}

/** For `create` and `delete`. */
export function githubRefEvent({ defaultBranch }: Repository, ref: string): Webhook<"webhook-create"> {
  return {
    ref: shortName(ref),
    ref_type: tagOf(ref) ? "tag" : "branch",
    pusher_type: "user",
    master_branch: defaultBranch,
  };
}

export function githubMergeGroup(
  url: string,
  repository: Repository,
  built: Events["queue.commit_built"],
  commit: Commit,
): Webhook<"merge-group"> {
  return {
    head_sha: built.sha,
    head_ref: built.ref,
    base_sha: built.parentSha,
    base_ref: BRANCHES + built.branch,
    head_commit: githubPushedCommit(url, repository, commit),
  };
}

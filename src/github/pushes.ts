// The payloads of the events about refs and commits. Whoever sends one adds its `repository` and `sender`.
import { encodePath } from "../common/links.ts";
import type { RefUpdate } from "../forge/refs.ts";
import type { Repository } from "../forge/repositories.ts";
import type { Commit } from "../git/commits.ts";
import type { ChangedFile } from "../git/diff.ts";
import { BRANCHES, NO_COMMIT, shortName, tagOf } from "../git/refs.ts";
import type { Events } from "../store/outbox.ts";
import { webUrl } from "./repositories.ts";
import type { Webhook } from "./types.ts";

export const MOST_COMMITS_SENT = 20;

export type PushDetails = {
  head?: Commit;
  /** Newest first. */
  commits: Commit[];
  changed?: string[];
  forced: boolean;
  /** For a new branch or a lightweight tag, a branch that was already at its commit. */
  baseRef?: string;
  /** The commits that no other branch has, if some do. */
  distinct?: Set<string>;
  /** By commit. As on GitHub, only a webhook gets these. */
  files?: Map<string, ChangedFile[]>;
};

type Push = Webhook<"webhook-push">;
type PushedCommit = NonNullable<Push["head_commit"]> & Webhook<"simple-commit">;

export function githubPush(url: string, repository: Repository, update: RefUpdate, details: PushDetails): Push {
  const { ref, before, after, sender } = update;
  const { head, commits, forced } = details;
  const listed = commits.slice(0, MOST_COMMITS_SENT).reverse();
  const present = (commit: Commit): PushedCommit => ({
    ...githubPushedCommit(url, repository, commit),
    distinct: details.distinct?.has(commit.sha) ?? true,
    ...filesOf(details.files?.get(commit.sha)),
  });
  const range = `${before.slice(0, 12)}...${(head?.sha ?? after).slice(0, 12)}`;
  return {
    ref,
    before,
    after,
    created: before === NO_COMMIT,
    deleted: after === NO_COMMIT,
    forced,
    base_ref: details.baseRef ?? null,
    compare: webUrl(url, repository, `compare/${before === NO_COMMIT ? encodePath(shortName(ref)) : range}`),
    commits: listed.map(present),
    head_commit: head ? present(head) : null,
    pusher: { name: sender.name, email: null },
  };
}

function filesOf(files: ChangedFile[] | undefined): Pick<PushedCommit, "added" | "modified" | "removed"> {
  if (!files) return {};
  const { added = [], modified = [], removed = [], renamed = [] } = Object.groupBy(files, ({ status }) => status);
  return {
    added: [...added, ...renamed].map(({ path }) => path),
    modified: modified.map(({ path }) => path),
    removed: [...removed, ...renamed].map(({ oldPath }) => oldPath),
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
export function githubRefEvent({ defaultBranch, description }: Repository, ref: string): Webhook<"webhook-create"> {
  return {
    ref: shortName(ref),
    ref_type: tagOf(ref) ? "tag" : "branch",
    pusher_type: "user",
    master_branch: defaultBranch,
    description: description || null,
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

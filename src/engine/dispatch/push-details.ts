// What a push brought, as git tells it and as GitHub's payload does.
import type { JsonObject } from "../../common/json.ts";
import { knownRefs, type RefUpdate } from "../../forge/refs.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { type Commit, listCommits, readCommit } from "../../git/commits.ts";
import { branchOf, isAncestor, isSha, NO_COMMIT, resolveCommit, tagOf } from "../../git/refs.ts";
import { githubPushedCommit } from "../../github/commits.ts";
import type { App } from "../../store/app.ts";
import { changedFiles } from "./changed-files.ts";

const MOST_COMMITS_READ = 1000;
const MOST_COMMITS_IN_A_PAYLOAD = 20;

export type PushDetails = { head?: Commit; commits: Commit[]; changed?: string[]; forced: boolean };

/** `sha` is the commit that the ref now reaches, through its tag if it is one. */
export async function describePush(
  app: App,
  repository: Repository,
  { ref, before }: RefUpdate,
  sha: string,
): Promise<PushDetails> {
  const directory = gitDirectory(app, repository);
  if (tagOf(ref)) return { head: await readCommit(directory, sha), commits: [], forced: before !== NO_COMMIT };

  const isNew = before === NO_COMMIT;
  const otherBranches = [...knownRefs(app.db, repository)].filter(([name]) => name !== ref && branchOf(name));
  const not = isNew ? [...new Set(otherBranches.map(([, tip]) => tip))].filter(isSha) : [before];
  const commits = await listCommits(directory, { from: sha, not, limit: MOST_COMMITS_READ });
  const head = commits[0] ?? (await readCommit(directory, sha));
  const isFastForward = isNew || commits.some(({ parents }) => parents.includes(before));
  const forced = !isFastForward && !(await isAncestor(directory, before, sha));
  if (isNew && commits.length === MOST_COMMITS_READ) return { head, commits, forced };

  // A new branch is compared with the point at which it left the others.
  const base = isNew ? (commits.at(-1) ?? head)?.parents[0] : before;
  return { head, commits, forced, changed: await changedFiles(directory, base, sha) };
}

export function payloadOfPush(
  url: string,
  repository: Repository,
  update: RefUpdate,
  details: PushDetails,
): JsonObject {
  const { ref, before, after, sender } = update;
  const { head, commits, forced } = details;
  const toPayload = (commit: Commit): JsonObject => githubPushedCommit(url, repository, commit);
  return {
    ref,
    before,
    after,
    created: before === NO_COMMIT,
    deleted: after === NO_COMMIT,
    forced,
    base_ref: null,
    compare: `${url}/${repository.fullName}/compare/${before.slice(0, 12)}...${(head?.sha ?? after).slice(0, 12)}`,
    commits: commits.slice(0, MOST_COMMITS_IN_A_PAYLOAD).reverse().map(toPayload),
    head_commit: head ? toPayload(head) : null,
    pusher: { name: sender.name, email: null },
  };
}

/** For a webhook, which also hears of deletions and of repositories with no workflows. */
export async function pushPayload(app: App, repository: Repository, update: RefUpdate): Promise<JsonObject> {
  const sha = update.after !== NO_COMMIT && (await resolveCommit(gitDirectory(app, repository), update.after));
  const details = sha ? await describePush(app, repository, update, sha) : { commits: [], forced: false };
  return payloadOfPush(app.url, repository, update, details);
}

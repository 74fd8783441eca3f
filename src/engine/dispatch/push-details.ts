import { knownRefs, type RefUpdate } from "../../forge/refs.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { type Commit, listCommits, readCommit } from "../../git/commits.ts";
import { branchOf, isAncestor, isSha, NO_COMMIT, resolveCommit, tagOf } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import { changedFiles } from "./changed-files.ts";

const MOST_COMMITS_READ = 1000;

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

/** For a webhook, which also hears of deletions and of repositories with no workflows. */
export async function describeUpdate(app: App, repository: Repository, update: RefUpdate): Promise<PushDetails> {
  const sha = update.after !== NO_COMMIT && (await resolveCommit(gitDirectory(app, repository), update.after));
  return sha ? describePush(app, repository, update, sha) : { commits: [], forced: false };
}

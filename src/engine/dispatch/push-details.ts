import { knownRefs, type RefUpdate } from "../../forge/refs.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { listCommits, readCommit } from "../../git/commits.ts";
import { type ChangedFile, listChanges } from "../../git/diff.ts";
import { BRANCHES, branchOf, isAncestor, isSha, NO_COMMIT, resolveCommit, tagOf } from "../../git/refs.ts";
import { MOST_COMMITS_SENT, type PushDetails } from "../../github/pushes.ts";
import type { App } from "../../store/app.ts";
import { changedFiles } from "./changed-files.ts";

const MOST_COMMITS_READ = 1000;

/** `sha` is the commit that the ref now reaches, through its tag if it is one. */
export async function describePush(
  app: App,
  repository: Repository,
  { ref, before, after }: RefUpdate,
  sha: string,
): Promise<PushDetails> {
  const directory = gitDirectory(app, repository);
  const isNew = before === NO_COMMIT;
  const otherBranches = [...knownRefs(app.db, repository)].filter(([name]) => name !== ref && branchOf(name));
  const alongside = otherBranches.filter(([, tip]) => tip === after).map(([name]) => name);
  const baseRef = alongside.find((name) => name === BRANCHES + repository.defaultBranch) ?? alongside[0];
  if (tagOf(ref)) return { head: await readCommit(directory, sha), commits: [], forced: !isNew, baseRef };

  const otherTips = [...new Set(otherBranches.map(([, tip]) => tip))].filter(isSha);
  const not = isNew ? otherTips : [before];
  const commits = await listCommits(directory, { from: sha, not, limit: MOST_COMMITS_READ });
  const head = commits[0] ?? (await readCommit(directory, sha));
  const isFastForward = isNew || commits.some(({ parents }) => parents.includes(before));
  const forced = !isFastForward && !(await isAncestor(directory, before, sha));
  if (isNew && commits.length === MOST_COMMITS_READ) return { head, commits, forced };

  // A new branch is compared with the point at which it left the others.
  const base = isNew ? (commits.at(-1) ?? head)?.parents[0] : before;
  const ownRange = { from: sha, not: [before, ...otherTips], limit: MOST_COMMITS_READ };
  const [changed, own] = await Promise.all([
    changedFiles(directory, base, sha),
    isNew || otherTips.length === 0 ? commits : listCommits(directory, ownRange),
  ]);
  return { head, commits, forced, changed, baseRef, distinct: new Set(own.map((commit) => commit.sha)) };
}

/** For a webhook, which also hears of deletions and of repositories with no workflows. */
export async function describeUpdate(app: App, repository: Repository, update: RefUpdate): Promise<PushDetails> {
  const sha = update.after !== NO_COMMIT && (await resolveCommit(gitDirectory(app, repository), update.after));
  if (!sha) return { commits: [], forced: false };
  const details = await describePush(app, repository, update, sha);
  const files = new Map<string, ChangedFile[]>();
  for (const commit of new Set([...details.commits.slice(0, MOST_COMMITS_SENT), details.head])) {
    if (commit)
      files.set(commit.sha, (await listChanges(gitDirectory(app, repository), commit.parents[0], commit.sha)).files);
  }
  return { ...details, files };
}

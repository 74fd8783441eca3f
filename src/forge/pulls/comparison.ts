// Keeps what is known about a pull request's head and base, and its refs, in step with the branches.

import { measureChange, writeCommit } from "../../git/merge.ts";
import { setRefs } from "../../git/update-refs.ts";
import type { App } from "../../store/app.ts";
import { onceCommitted, type PreparedChange } from "../../store/changes.ts";
import type { Db } from "../../store/database.ts";
import { type PrepareContext, withRepositoryLock } from "../change-context.ts";
import { personFor } from "../commit-person.ts";
import { tipOf } from "../refs.ts";
import { gitDirectory, type Repository } from "../repositories.ts";
import { findOwnedFiles } from "./code-owners.ts";
import { findDivergence, mergeDivergence, notItsOwn } from "./divergence.ts";
import { type Comparison, type Inheritance, type Pull, pullOf, pullRef, recordVersion, updatePull } from "./pulls.ts";
import { prepareThreadMoves } from "./threads.ts";

const MOST_CONFLICTS_LISTED = 100;

export async function compare(
  app: App,
  repository: Repository,
  baseSha: string,
  headSha: string,
  inheritance?: Inheritance,
): Promise<Comparison> {
  const directory = gitDirectory(app, repository);
  const divergence = await findDivergence(directory, baseSha, headSha, inheritance);
  const forkPoint = divergence.forkPoint ?? baseSha;
  const tips = { baseSha, headSha, forkPoint };
  const [size, ownedFiles] = await Promise.all([
    measureChange(directory, forkPoint, headSha, notItsOwn(divergence)),
    findOwnedFiles(directory, tips),
  ]);
  const known = { ...tips, ...size, ownedFiles };
  if (!divergence.forkPoint) return { ...known, mergeSha: null, conflicts: [] };

  const { tree, conflicts } = await mergeDivergence(directory, divergence);
  if (conflicts.length > 0) return { ...known, mergeSha: null, conflicts: conflicts.slice(0, MOST_CONFLICTS_LISTED) };
  const author = personFor(app, "reviewos");
  const trial = { tree, parents: [baseSha, headSha], message: `Merge ${headSha} into ${baseSha}` };
  return { ...known, mergeSha: await writeCommit(directory, { ...trial, author, committer: author }), conflicts };
}

export function publishRefs(app: App, repository: Repository, pull: Pull): Promise<void> {
  const refs = { [pullRef(pull, "head")]: pull.headSha, [pullRef(pull, "merge")]: pull.mergeSha };
  return setRefs(gitDirectory(app, repository), refs);
}

export type Tips = Pick<Comparison, "baseSha" | "headSha">;

async function prepareComparison(
  app: App,
  repository: Repository,
  pull: Pull,
  { baseSha, headSha }: Tips,
): Promise<{ compared: Pull; record: PreparedChange }> {
  const comparison = await compare(app, repository, baseSha, headSha, pull);
  const compared = { ...pull, ...comparison };
  const isSameDiff = headSha === pull.headSha && comparison.forkPoint === pull.forkPoint;
  const moveThreads = isSameDiff ? undefined : await prepareThreadMoves(app, repository, compared);
  const record = (): void => {
    moveThreads?.();
    updatePull(app.db, pull, comparison);
    if (headSha !== pull.headSha) recordVersion(app.db, pull.id, comparison, app.now());
  };
  return { compared, record };
}

/** For a change that may yet be refused, so the refs move only once it has been committed. */
export async function prepareRecomparison(context: PrepareContext, pull: Pull, tips: Tips): Promise<PreparedChange> {
  const { app, repository } = context;
  const { compared, record } = await prepareComparison(app, repository, pull, tips);
  return () => {
    record();
    onceCommitted(context, () => publishRefs(app, repository, compared));
  };
}

/** Compares again, for a caller who holds the repository's lock. `alsoRecord` shares the transaction. */
export async function recompare(
  app: App,
  repository: Repository,
  pull: Pull,
  tips: Tips,
  alsoRecord?: () => void,
): Promise<Pull> {
  const { compared, record } = await prepareComparison(app, repository, pull, tips);
  await publishRefs(app, repository, compared);
  app.db.transaction(() => {
    record();
    alsoRecord?.();
  });
  return pullOf(app.db, pull);
}

function movedBase(db: Db, repository: Repository, pull: Pull): string | undefined {
  const tip = pull.state === "open" ? tipOf(db, repository, pull.baseBranch) : undefined;
  return tip === pull.baseSha && pull.ownedFiles ? undefined : tip;
}

/** The pull request, compared with where its base is now. For a caller who holds the repository's lock. */
export async function catchUpWithBase(app: App, repository: Repository, stale: Pull): Promise<Pull> {
  const pull = pullOf(app.db, stale);
  const baseSha = movedBase(app.db, repository, pull);
  return baseSha ? recompare(app, repository, pull, { baseSha, headSha: pull.headSha }) : pull;
}

/** As `catchUpWithBase`, for a reader, who waits for the lock only if there is something to do. */
export async function upToDate(app: App, repository: Repository, pull: Pull): Promise<Pull> {
  if (!movedBase(app.db, repository, pull)) return pull;
  return withRepositoryLock(app, repository, () => catchUpWithBase(app, repository, pull));
}

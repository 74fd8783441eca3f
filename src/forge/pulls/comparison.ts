// Keeps what is known about a pull request's head and base, and its refs, in step with the branches.

import { isoTime } from "../../common/time.ts";
import { mergeBase, type Person } from "../../git/commits.ts";
import { measureChange, mergeTrees, writeCommit } from "../../git/merge.ts";
import { BRANCHES } from "../../git/refs.ts";
import { setRefs } from "../../git/update-refs.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { gitDirectory, type Repository } from "../repositories.ts";
import { type Comparison, inTurn, type Pull, pullOf, pullRef, updatePull } from "./pulls.ts";
import { followThreads } from "./threads.ts";

const MOST_CONFLICTS_LISTED = 100;

export function tipOf(db: Db, repository: Repository, branch: string): string | undefined {
  const sql = "SELECT sha FROM refs WHERE repositoryId = $id AND name = $ref";
  return db.column<string>(sql, { id: repository.id, ref: BRANCHES + branch })[0];
}

/** How somebody appears in a commit that the server writes for them. */
export function personFor({ url, now }: App, name: string): Person {
  return { name, email: `${name}@noreply.${new URL(url).hostname}`, date: isoTime(now()) };
}

export async function compare(app: App, repository: Repository, baseSha: string, headSha: string): Promise<Comparison> {
  const directory = gitDirectory(app, repository);
  const common = await mergeBase(directory, baseSha, headSha);
  const forkPoint = common ?? baseSha;
  const known = { baseSha, headSha, forkPoint, ...(await measureChange(directory, forkPoint, headSha)) };
  if (!common) return { ...known, mergeSha: null, conflicts: [] };

  const { tree, conflicts } = await mergeTrees(directory, baseSha, headSha);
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

/** Compares again, in the caller's turn. `alsoRecord` runs in the transaction that stores the result. */
export async function recompare(
  app: App,
  repository: Repository,
  pull: Pull,
  { baseSha, headSha }: Tips,
  alsoRecord?: () => void,
): Promise<Pull> {
  const comparison = await compare(app, repository, baseSha, headSha);
  await publishRefs(app, repository, { ...pull, ...comparison });
  if (headSha !== pull.headSha || comparison.forkPoint !== pull.forkPoint) {
    await followThreads(app, repository, { ...pull, ...comparison });
  }
  app.db.transaction(() => {
    updatePull(app.db, pull, comparison);
    alsoRecord?.();
  });
  return pullOf(app.db, pull);
}

function movedBase(db: Db, repository: Repository, pull: Pull): string | undefined {
  const tip = pull.state === "open" ? tipOf(db, repository, pull.baseBranch) : undefined;
  return tip === pull.baseSha ? undefined : tip;
}

/** The pull request, compared with where its base is now. For a caller whose turn it is. */
export async function catchUpWithBase(app: App, repository: Repository, stale: Pull): Promise<Pull> {
  const pull = pullOf(app.db, stale);
  const baseSha = movedBase(app.db, repository, pull);
  return baseSha ? recompare(app, repository, pull, { baseSha, headSha: pull.headSha }) : pull;
}

/** As `catchUpWithBase`, for a reader, who waits for a turn only if there is something to do. */
export async function upToDate(app: App, repository: Repository, pull: Pull): Promise<Pull> {
  if (!movedBase(app.db, repository, pull)) return pull;
  return inTurn(app, repository, () => catchUpWithBase(app, repository, pull));
}

// The heads that a pull request has had, and what its author changed from one to another.
import { refuse } from "../../common/refusal.ts";
import { type Commit, mergeBase, readCommit } from "../../git/commits.ts";
import { applyCommit, TOO_LARGE_TO_MERGE, writeCommit } from "../../git/merge.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { gitDirectory, type Repository } from "../repositories.ts";
import type { Pull } from "./pulls.ts";

/** Numbered from 1. `forkPoint` is null where it was not kept. */
export type PullVersion = { number: number; headSha: string; forkPoint: string | null; createdAt: number };

/** Oldest first. */
export function listVersions(db: Db, { id }: Pull): PullVersion[] {
  return db.all(
    `SELECT row_number() OVER (ORDER BY id) AS number, headSha, forkPoint, createdAt
     FROM pull_versions WHERE issueId = $id ORDER BY id`,
    { id },
  );
}

/** The version that the user's latest review was of, if they have written one. */
export function lastReviewed(db: Db, { id }: Pull, versions: PullVersion[], userId: number): PullVersion | undefined {
  const sql = "SELECT sha, createdAt FROM reviews WHERE issueId = $id AND authorId = $userId ORDER BY id DESC LIMIT 1";
  const review = db.get<{ sha: string; createdAt: number }>(sql, { id, userId });
  const ofThatHead = versions.filter(({ headSha }) => headSha === review?.sha);
  return ofThatHead.findLast(({ createdAt }) => createdAt <= (review?.createdAt ?? 0)) ?? ofThatHead[0];
}

/** `base` is the tree or commit to compare the later head with. It has conflict markers in the files of `conflicts`. */
export type Interdiff = { base: string; conflicts: string[]; isRebased: boolean };

/**
 * The earlier change is applied to where the later one left the base. What still differs is then the author's doing, and
 * nothing of what the base brought in between.
 */
export async function interdiff(
  app: App,
  repository: Repository,
  pull: Pull,
  from: PullVersion,
  to: PullVersion,
): Promise<Interdiff> {
  const directory = gitDirectory(app, repository);
  const read = async (sha: string): Promise<Commit> => {
    return (await readCommit(directory, sha)) ?? refuse("not_found", `The commit ${sha} is no longer kept.`);
  };
  const forkPointOf = async ({ headSha, forkPoint }: PullVersion): Promise<string> => {
    return forkPoint ?? (await mergeBase(directory, pull.baseSha, headSha)) ?? pull.baseSha;
  };
  const head = await read(from.headSha);
  const [earlier, later] = [await forkPointOf(from), await forkPointOf(to)];
  if (earlier === later) return { base: head.sha, conflicts: [], isRebased: false };

  const whole = { ...head, parents: [earlier] };
  const squashed = { ...whole, sha: await writeCommit(directory, whole) };
  const { tree, conflicts } = await applyCommit(directory, squashed, (await read(later)).tree);
  if (conflicts.includes(TOO_LARGE_TO_MERGE))
    refuse("too_large", `These versions cannot be compared ${TOO_LARGE_TO_MERGE}.`);
  return { base: tree, conflicts, isRebased: true };
}

// The heads that a pull request has had, and what its author changed from one to another.
import { refuse } from "../../common/refusal.ts";
import { count, shortSha } from "../../common/words.ts";
import { type Commit, EMPTY_TREE, mergeBase, readCommit } from "../../git/commits.ts";
import { applyCommit, TOO_LARGE_TO_MERGE, writeCommit } from "../../git/merge.ts";
import { isAncestor } from "../../git/refs.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { gitDirectory, type Repository } from "../repositories.ts";
import { requireCommit } from "../revisions.ts";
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
type Interdiff = { base: string; conflicts: string[]; isRebased: boolean };

/** Two versions, or one commit, or with none of these the whole change. */
export type DiffChoice = { from?: number; to?: number; commit?: string };

export async function endsOfDiff(
  app: App,
  repository: Repository,
  pull: Pull,
  { from, to, commit }: DiffChoice,
): Promise<Interdiff & { head: string }> {
  const direct = { conflicts: [], isRebased: false };
  if (commit) {
    if (from || to) refuse("invalid", "Give either a commit or versions, and not both.");
    const found = await ownCommit(app, repository, pull, commit);
    return { ...direct, base: found.parents[0] ?? EMPTY_TREE, head: found.sha };
  }
  const versions = from || to ? listVersions(app.db, pull) : [];
  const versionAt = (place: number): PullVersion => {
    return versions[place - 1] ?? refuse("not_found", `#${pull.number} has only ${count(versions.length, "version")}.`);
  };
  // Where the latest left the base can have moved since it was pushed.
  const later = to && to !== versions.length ? versionAt(to) : { ...pull, number: versions.length };
  const head = later.headSha;
  if (from) return { ...(await interdiff(app, repository, pull, versionAt(from), later)), head };
  return { ...direct, base: await forkPointOf(gitDirectory(app, repository), pull, later), head };
}

async function ownCommit(app: App, repository: Repository, pull: Pull, name: string): Promise<Commit> {
  const directory = gitDirectory(app, repository);
  const sha = await requireCommit(app, repository, name);
  const [commit, isInHead, isInBase] = await Promise.all([
    readCommit(directory, sha),
    isAncestor(directory, sha, pull.headSha),
    isAncestor(directory, sha, pull.forkPoint),
  ]);
  if (commit && isInHead && !isInBase) return commit;
  refuse("not_found", `${shortSha(sha)} is not one of the commits that #${pull.number} has now.`);
}

async function forkPointOf(directory: string, { baseSha }: Pull, { headSha, forkPoint }: PullVersion): Promise<string> {
  return forkPoint ?? (await mergeBase(directory, baseSha, headSha)) ?? baseSha;
}

/**
 * The earlier change is applied to where the later one left the base. What still differs is then the author's doing, and
 * nothing of what the base brought in between.
 */
async function interdiff(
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
  const head = await read(from.headSha);
  const [earlier, later] = [await forkPointOf(directory, pull, from), await forkPointOf(directory, pull, to)];
  if (earlier === later) return { base: head.sha, conflicts: [], isRebased: false };

  const whole = { ...head, parents: [earlier] };
  const squashed = { ...whole, sha: await writeCommit(directory, whole) };
  const { tree, conflicts } = await applyCommit(directory, squashed, (await read(later)).tree);
  if (conflicts.includes(TOO_LARGE_TO_MERGE))
    refuse("too_large", `These versions cannot be compared ${TOO_LARGE_TO_MERGE}.`);
  return { base: tree, conflicts, isRebased: true };
}

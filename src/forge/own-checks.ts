// Which of a commit's checks count where. One commit can be on several branches and in several pull requests, and a
// run for one of them says nothing about another.
import { BRANCHES } from "../git/refs.ts";
import type { Db } from "../store/database.ts";
import { type Check, type CheckSubject, isOfCommit, listChecks } from "./checks.ts";
import { findPull, isFromFork, type Pull, pullRef } from "./pulls/pulls.ts";
import type { Repository } from "./repositories.ts";

export function subjectOfPull({ number, baseBranch }: Pick<Pull, "number" | "baseBranch">): CheckSubject {
  return { pullNumber: number, ref: BRANCHES + baseBranch };
}

/** Those of its own runs against its present base, of its branch's runs, and of outside systems. */
export function checksOfPull(db: Db, pull: Pull, sha: string = pull.headSha): Check[] {
  return checksAbout(listChecks(db, pull.repositoryId, sha), subjectsOfHead(pull));
}

/** The same for many, in one query, and in their order. */
export function checksOfPulls(db: Db, repositoryId: number, pulls: Pull[]): Check[][] {
  const all = checksByCommit(
    db,
    repositoryId,
    pulls.map(({ headSha }) => headSha),
  );
  return pulls.map((pull) => checksAbout(all.get(pull.headSha) ?? [], subjectsOfHead(pull)));
}

function subjectsOfHead(pull: Pull): CheckSubject[] {
  const branch = isFromFork(pull) ? [] : [{ pullNumber: 0, ref: BRANCHES + pull.headBranch }];
  return [subjectOfPull(pull), ...branch];
}

/** The commit that the merge queue built for the pull request of this number. */
export type QueueCommit = { number: number; sha: string };

/** For each, those of the runs that the merge queue started for the commit, and of outside systems. */
export function checksOfQueueCommits(db: Db, repositoryId: number, commits: QueueCommit[]): Check[][] {
  const all = checksByCommit(
    db,
    repositoryId,
    commits.map(({ sha }) => sha),
  );
  return commits.map((commit) =>
    checksAbout(all.get(commit.sha) ?? [], [{ pullNumber: 0, ref: pullRef(commit, "queue") }]),
  );
}

export function checksOfQueueCommit(db: Db, pull: Pick<Pull, "repositoryId" | "number">, sha: string): Check[] {
  return checksOfQueueCommits(db, pull.repositoryId, [{ number: pull.number, sha }]).flat();
}

export function checksByCommit(db: Db, repositoryId: number, shas: string[]): Map<string, Check[]> {
  const sql = `SELECT * FROM checks
               WHERE repositoryId = $repositoryId AND sha IN (SELECT value FROM json_each($shas)) ORDER BY id`;
  return Map.groupBy(db.all<Check>(sql, { repositoryId, shas: JSON.stringify(shas) }), ({ sha }) => sha);
}

/** For pushing the commit straight to the ref. A pull request speaks only if it proposes the commit for that ref. */
export function checksForPush(db: Db, repository: Repository, ref: string, sha: string): Check[] {
  const all = listChecks(db, repository.id, sha);
  const ofPulls = all.filter((check) => check.pullNumber !== 0 && check.ref === ref);
  const ofOwnPulls = ofPulls.filter(({ pullNumber }) => !isFromFork(findPull(db, repository, pullNumber)));
  // Anybody can copy a commit into a fork's pull request, so that has no say beside one from a branch.
  const proposals = ofOwnPulls.length > 0 ? ofOwnPulls : ofPulls;
  return checksAbout(all, [...all.filter(({ pullNumber }) => pullNumber === 0), ...proposals]);
}

function checksAbout(all: Check[], subjects: CheckSubject[]): Check[] {
  const keyOf = ({ pullNumber, ref }: CheckSubject): string => `${pullNumber} ${ref}`;
  const slotOf = ({ origin, slot }: Check): string => `${origin}\n${slot}`;
  const wanted = new Set(subjects.map(keyOf));
  const own = all.filter((check) => !isOfCommit(check) && wanted.has(keyOf(check)));
  // A report on the commit overwrites the others of its slot, so where they differ it is the older.
  const taken = new Set(own.map(slotOf));
  const general = all.filter((check) => isOfCommit(check) && !taken.has(slotOf(check)));
  return [...own, ...general].sort((a, b) => a.id - b.id);
}

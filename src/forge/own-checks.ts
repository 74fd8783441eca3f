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
  const branch = isFromFork(pull) ? [] : [{ pullNumber: 0, ref: BRANCHES + pull.headBranch }];
  return checksAbout(listChecks(db, pull.repositoryId, sha), [subjectOfPull(pull), ...branch]);
}

/** Those of the runs that the merge queue started for the commit, and of outside systems. */
export function checksOfQueueCommit(db: Db, pull: Pick<Pull, "repositoryId" | "number">, sha: string): Check[] {
  return checksAbout(listChecks(db, pull.repositoryId, sha), [{ pullNumber: 0, ref: pullRef(pull, "queue") }]);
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

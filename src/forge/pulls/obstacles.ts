// Why a pull request may not merge. The page, the API and the queue all ask here.
import { allOf, count } from "../../common/words.ts";
import { TOO_LARGE_TO_MERGE } from "../../git/merge.ts";
import type { Db } from "../../store/database.ts";
import { checksOfPull } from "../own-checks.ts";
import { type Protection, protectionOf } from "../protection.ts";
import type { Repository } from "../repositories.ts";
import { unmetRequirements } from "../required-checks.ts";
import { ownerObstacles } from "./code-owners.ts";
import type { Pull } from "./pulls.ts";
import { bindingReviews, type Review } from "./reviews.ts";

const MOST_CONFLICTS_NAMED = 10;

export function obstaclesTo(db: Db, repository: Repository, pull: Pull): string[] {
  return obstaclesUnder(db, repository, pull, protectionOf(db, repository.id, pull.baseBranch));
}

export function obstaclesUnder(db: Db, repository: Repository, pull: Pull, protection?: Protection): string[] {
  if (pull.state === "closed") return [`It is already ${pull.mergedAt ? "merged" : "closed"}.`];
  return [
    ...contentObstacles(pull),
    // Resolving a conflict brings it up to date too.
    ...(mustBeUpdated(pull, protection) && pull.conflicts.length === 0
      ? [`It is behind ${pull.baseBranch}. Update its branch.`]
      : []),
    ...requirementObstacles(db, repository, pull, protection),
  ];
}

export function isBehind({ state, forkPoint, baseSha }: Pull): boolean {
  return state === "open" && forkPoint !== baseSha;
}

export function mustBeUpdated(pull: Pull, protection?: Protection): boolean {
  return Boolean(protection?.requiresUpToDate) && !protection?.usesQueue && isBehind(pull);
}

/** The checks and the people that it waits for. */
export function requirementObstacles(db: Db, repository: Repository, pull: Pull, protection?: Protection): string[] {
  const checks = unmetRequirements(protection?.requiredChecks ?? [], checksOfPull(db, pull)).map(
    ({ reason }) => reason,
  );
  const consent = consentObstacles(db, repository, pull, protection);
  // A draft starts no runs, so that is the cause of the rest.
  return pull.isDraft ? [...consent, ...checks] : [...checks, ...consent];
}

export function describeConflicts(paths: string[]): string {
  const others = paths.length - MOST_CONFLICTS_NAMED;
  return allOf(paths.slice(0, MOST_CONFLICTS_NAMED)) + (others > 0 ? `, and ${count(others, "more file")}` : "");
}

function contentObstacles({ commits, conflicts, mergeSha, baseBranch }: Pull): string[] {
  if (commits === 0) return [`It has no commits that ${baseBranch} lacks.`];
  if (conflicts.includes(TOO_LARGE_TO_MERGE)) {
    return [`It is too large to merge here ${TOO_LARGE_TO_MERGE}. Merge it in a clone, and push that.`];
  }
  if (conflicts.length > 0) {
    return [`It conflicts with ${baseBranch} in ${describeConflicts(conflicts)}. Merge or rebase, then push.`];
  }
  return mergeSha ? [] : [`It has no history in common with ${baseBranch}.`];
}

/** What people have yet to agree to. */
export function consentObstacles(db: Db, repository: Repository, pull: Pull, protection?: Protection): string[] {
  const needsReviews = protection?.requiredApprovals || protection?.requiresCodeOwners;
  return [
    ...(pull.isDraft ? ["It is a draft."] : []),
    ...(needsReviews ? reviewObstacles(db, repository, pull, protection) : []),
    ...(protection?.requiresResolvedThreads ? threadObstacles(db, pull) : []),
  ];
}

export function threadObstacles(db: Db, { id }: Pull): string[] {
  const [open = 0] = db.column<number>("SELECT count(*) FROM threads WHERE issueId = $id AND resolvedBy IS NULL", {
    id,
  });
  return open > 0 ? [`${count(open, "thread has", "threads have")} to be resolved.`] : [];
}

export function reviewObstacles(
  db: Db,
  repository: Repository,
  pull: Pull,
  protection: Protection,
  reviews: Review[] = bindingReviews(db, repository, pull),
): string[] {
  const { requiredApprovals, dismissesStaleApprovals, requiresCodeOwners } = protection;
  const approvals = reviews.filter(({ verdict, sha }) => {
    return verdict === "approved" && (!dismissesStaleApprovals || sha === pull.headSha);
  });
  const objections = reviews.filter(({ verdict }) => verdict === "changes_requested");
  const needed = `${count(requiredApprovals, "approval")}${dismissesStaleApprovals ? " of its latest commit" : ""}`;
  const shortfall = `It needs ${needed} from someone with write access, and has ${approvals.length}.`;
  return [
    ...objections.map(({ author }) => `${author} has requested changes.`),
    ...(approvals.length < requiredApprovals ? [shortfall] : []),
    ...(requiresCodeOwners ? ownerObstacles(db, repository, pull, approvals) : []),
  ];
}

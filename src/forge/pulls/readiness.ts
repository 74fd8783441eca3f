// How near each of many pull requests is to merging, in a word. obstacles.ts gives the reasons for one of them.
import type { Db } from "../../store/database.ts";
import { type Check, combinedState } from "../checks.ts";
import { threadsWith } from "../issues/comments.ts";
import { checksOfPulls } from "../own-checks.ts";
import { listRules, type Protection, protectionUnder } from "../protection.ts";
import type { Repository } from "../repositories.ts";
import { unmetRequirements } from "../required-checks.ts";
import { mustBeUpdated, reviewObstacles } from "./obstacles.ts";
import type { Pull } from "./pulls.ts";
import { bindingReviewsOf } from "./reviews.ts";

/** By GitHub's names. Null where no rule asks for a review. */
export type ReviewDecision = "APPROVED" | "CHANGES_REQUESTED" | "REVIEW_REQUIRED" | null;

/** By GitHub's names. An unstable one can be merged, though a check that is not required has yet to pass. */
export type MergeState = "BEHIND" | "BLOCKED" | "CLEAN" | "DIRTY" | "DRAFT" | "UNKNOWN" | "UNSTABLE";

export function reviewDecisionsOf(db: Db, repository: Repository, pulls: Pull[]): Map<number, ReviewDecision> {
  const rules = listRules(db, repository.id);
  const ids = pulls.map(({ id }) => id);
  const binding = bindingReviewsOf(db, repository, ids);
  const decide = (pull: Pull): ReviewDecision => {
    const protection = protectionUnder(rules, pull.baseBranch);
    const reviews = binding.get(pull.id) ?? [];
    if (!protection?.requiredApprovals && !protection?.requiresCodeOwners) return null;
    if (reviews.some(({ verdict }) => verdict === "changes_requested")) return "CHANGES_REQUESTED";
    if (reviewObstacles(db, repository, pull, protection, reviews).length > 0) return "REVIEW_REQUIRED";
    return reviews.length > 0 ? "APPROVED" : null;
  };
  return new Map(pulls.map((pull) => [pull.id, decide(pull)]));
}

export function mergeStatesOf(db: Db, repository: Repository, pulls: Pull[]): Map<number, MergeState> {
  const rules = listRules(db, repository.id);
  const decisions = reviewDecisionsOf(db, repository, pulls);
  const checks = checksOfPulls(db, repository.id, pulls);
  const threads = threadsWith(db, "issueId", [...decisions.keys()]);
  const unresolved = new Set(threads.filter(({ resolvedBy }) => !resolvedBy).map(({ issueId }) => issueId));
  return new Map(
    pulls.map((pull, index) => {
      const protection = protectionUnder(rules, pull.baseBranch);
      const awaitsReview = (decisions.get(pull.id) ?? "APPROVED") !== "APPROVED";
      const awaitsPeople = awaitsReview || Boolean(protection?.requiresResolvedThreads && unresolved.has(pull.id));
      return [pull.id, mergeStateOf(pull, protection, checks[index] ?? [], awaitsPeople)];
    }),
  );
}

function mergeStateOf(
  pull: Pull,
  protection: Protection | undefined,
  checks: Check[],
  awaitsPeople: boolean,
): MergeState {
  if (pull.state === "closed") return "UNKNOWN";
  if (!pull.mergeSha) return "DIRTY";
  if (pull.isDraft) return "DRAFT";
  if (mustBeUpdated(pull, protection)) return "BEHIND";
  if (awaitsPeople || unmetRequirements(protection?.requiredChecks ?? [], checks).length > 0) return "BLOCKED";
  return ["succeeded", "skipped"].includes(combinedState(checks) ?? "succeeded") ? "CLEAN" : "UNSTABLE";
}

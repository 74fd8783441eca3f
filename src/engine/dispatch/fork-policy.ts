import { hasLandedWork, isFromFork, type Pull } from "../../forge/pulls/pulls.ts";
import { canWrite } from "../../forge/pulls/reviews.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { Db } from "../../store/database.ts";
import { runSettingsOf } from "../records/run-settings.ts";

/** Asks about the author and whoever last pushed, and not who caused the event: a maintainer's label is no approval. */
export function needsApproval(db: Db, repository: Repository, pull: Pull): boolean {
  const policy = runSettingsOf(db, repository.id).fork_run_approval;
  if (!isFromFork(pull) || policy === "never") return false;
  const isKnown = (userId: number): boolean => {
    return canWrite(db, repository, userId) || (policy === "first-time" && hasLandedWork(db, repository, userId));
  };
  return ![pull.authorId, pull.pusherId].every(isKnown);
}

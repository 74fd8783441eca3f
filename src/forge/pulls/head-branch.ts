// Deleting the branch of a closed pull request, and bringing it back.
import { refuse } from "../../common/refusal.ts";
import { BRANCHES, NO_COMMIT } from "../../git/refs.ts";
import type { PreparedChange } from "../../store/changes.ts";
import type { Db } from "../../store/database.ts";
import { lockRepository, type PrepareContext } from "../change-context.ts";
import { recordFact } from "../issues/activity.ts";
import { prepareRefMove } from "../move-ref.ts";
import { protectionOf } from "../protection.ts";
import { tipOf } from "../refs.ts";
import type { Repository } from "../repositories.ts";
import { isFromFork, openPullsFrom, openPullsInto, type Pull } from "./pulls.ts";

/** A branch is spare once its pull request is closed, if deleting it would lose nothing and close nothing. */
export function whyBranchStays(db: Db, repository: Repository, pull: Pull): string | undefined {
  const { headBranch: branch } = pull;
  if (isFromFork(pull)) return "it belongs to a fork";
  if (pull.state === "open") return `#${pull.number} is open and uses it`;
  if (tipOf(db, repository, branch) !== pull.headSha) return "it has since been pushed to, or deleted";
  if (branch === repository.defaultBranch) return "it is the default branch";
  if (protectionOf(db, repository.id, branch)) return "it is protected";
  const [other] = [...openPullsFrom(db, repository, branch), ...openPullsInto(db, repository, branch)];
  return other && `#${other.number} is open and uses it`;
}

export async function prepareHeadDeletion(context: PrepareContext, pull: Pull): Promise<PreparedChange> {
  // So that no pull request is opened on it meanwhile.
  await lockRepository(context);
  const reason = whyBranchStays(context.app.db, context.repository, pull);
  if (reason) refuse("conflict", `${pull.headBranch} was not deleted: ${reason}.`);
  const move = { ref: BRANCHES + pull.headBranch, before: pull.headSha, after: NO_COMMIT };
  const recordMove = await prepareRefMove(context, move);
  return () => {
    recordMove();
    recordFact(context, pull, { kind: "branch_deleted", branch: pull.headBranch });
  };
}

export function whyNotRestorable(db: Db, repository: Repository, pull: Pull): string | undefined {
  if (isFromFork(pull)) return "it belongs to a fork";
  if (pull.state === "open") return `#${pull.number} is open`;
  return tipOf(db, repository, pull.headBranch) && "a branch of that name exists";
}

export async function prepareHeadRestoration(context: PrepareContext, pull: Pull): Promise<PreparedChange> {
  const reason = whyNotRestorable(context.app.db, context.repository, pull);
  if (reason) refuse("conflict", `${pull.headBranch} was not restored: ${reason}.`);
  const move = { ref: BRANCHES + pull.headBranch, before: NO_COMMIT, after: pull.headSha };
  const recordMove = await prepareRefMove(context, move);
  return () => {
    recordMove();
    recordFact(context, pull, { kind: "branch_restored", branch: pull.headBranch });
  };
}

// The one way in which the server itself moves a branch or tag, and the protection that pushes meet too.

import { refuse } from "../common/refusal.ts";
import { count, quote } from "../common/words.ts";
import type { RefCommand } from "../git/packets.ts";
import { branchOf, isAncestor, isRefName, NO_COMMIT, shortName, tagOf } from "../git/refs.ts";
import { swapRef } from "../git/update-refs.ts";
import { applyChange, type PreparedChange } from "../store/changes.ts";
import type { Db } from "../store/database.ts";
import type { ChangeContext, PrepareContext } from "./change-context.ts";
import { checksForPush } from "./own-checks.ts";
import { isProtected, type Protection, protectionOf } from "./protection.ts";
import { type Announcement, prepareAnnouncement } from "./refs.ts";
import { gitDirectory, type Repository } from "./repositories.ts";
import { unmetRequirements } from "./required-checks.ts";
import { whyChangesWorkflows } from "./workflow-changes.ts";

export type RefMove = RefCommand & {
  /** The caller has seen a pull request meet the branch's required checks and approvals. */
  isReviewed?: boolean;
  /** It is one of too many to start runs. */
  isQuiet?: boolean;
};

export async function moveRef(context: ChangeContext, move: RefMove): Promise<void> {
  await applyChange(context.app, (preparation) => prepareRefMove({ ...context, ...preparation }, move));
}

/**
 * Moves the ref in git if it is still at `before`, so it comes after everything that could refuse. What it returns
 * announces the move. `NO_COMMIT` stands for a ref that does not exist.
 */
export async function prepareRefMove(context: PrepareContext, move: RefMove): Promise<PreparedChange<Announcement>> {
  const { app, repository, sender } = context;
  const { ref, before, after } = move;
  if (!isRefName(ref) || !(branchOf(ref) || tagOf(ref))) refuse("invalid", `${quote(ref)} is not a branch or tag.`);
  if (repository.isArchived) refuse("conflict", `${repository.fullName} is archived.`);
  const reason = whyProtected(app.db, repository, move);
  if (reason) refuse("conflict", reason);

  const directory = gitDirectory(app, repository);
  const overreach = sender.isJob && (await whyChangesWorkflows(app.db, repository, directory, move));
  if (overreach) refuse("forbidden", overreach);
  if (mustFastForward(app.db, repository, move) && !(await isAncestor(directory, before, after))) {
    refuse("conflict", noForcePush(ref));
  }
  if (!(await swapRef(directory, move))) {
    refuse("conflict", `${shortName(ref)} was not moved: it changed meanwhile, or its name clashes with another's.`);
  }
  return prepareAnnouncement(context, [ref], move.isQuiet);
}

/** Creating a protected branch is allowed, so only one that exists is guarded. */
function guarding(db: Db, repository: Repository, { ref, before }: RefCommand): Protection | undefined {
  const branch = branchOf(ref);
  return branch && before !== NO_COMMIT ? protectionOf(db, repository.id, branch) : undefined;
}

export function mustFastForward(db: Db, repository: Repository, command: RefCommand): boolean {
  return guarding(db, repository, command) !== undefined;
}

export function noForcePush(ref: string): string {
  return `${shortName(ref)} is protected, so it cannot be force-pushed.`;
}

/** Every objection that needs no look at the commits, which a push has not yet sent when this is asked. */
export function whyProtected(db: Db, repository: Repository, move: RefMove): string | undefined {
  const branch = branchOf(move.ref);
  const isDeletion = move.after === NO_COMMIT;
  if (isDeletion && isProtected(db, repository.id, move.ref)) {
    return `${branch} is protected, so it cannot be deleted.`;
  }
  const protection = guarding(db, repository, move);
  if (!protection || move.isReviewed) return undefined;

  const { usesQueue, requiredApprovals, requiresCodeOwners, requiredChecks } = protection;
  const advice = repository.isMirror
    ? "A mirror merges no pull requests, so drop that from its rule if it is to follow the source."
    : "Push to another branch and open a pull request.";
  if (usesQueue) return `${branch} is protected: changes land through its merge queue. ${advice}`;
  if (requiredApprovals > 0) {
    return `${branch} is protected: changes need ${count(requiredApprovals, "approval")}. ${advice}`;
  }
  if (requiresCodeOwners) return `${branch} is protected: changes need the approval of their code owners. ${advice}`;
  const [unmet] = unmetRequirements(requiredChecks, checksForPush(db, repository, move.ref, move.after));
  return unmet && `${branch} is protected. ${unmet.reason} ${advice}`;
}

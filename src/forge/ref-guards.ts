// What the rules say to moving a branch or tag, whether by a push or by the server.
import type { Sender } from "../accounts/actor.ts";
import { count } from "../common/words.ts";
import type { RefCommand } from "../git/packets.ts";
import { branchOf, NO_COMMIT, shortName, tagOf } from "../git/refs.ts";
import type { Db } from "../store/database.ts";
import { auditDeed } from "./audit.ts";
import { mayBypass } from "./bypass.ts";
import type { ChangeContext } from "./change-context.ts";
import { checksForPush } from "./own-checks.ts";
import { isProtected, protectionBinding, protectionOf } from "./protection.ts";
import { threadObstacles } from "./pulls/obstacles.ts";
import { openPullsInto } from "./pulls/pulls.ts";
import type { Repository } from "./repositories.ts";
import { unmetRequirements } from "./required-checks.ts";
import { rulesForTag } from "./tag-rules.ts";

export type GuardedMove = RefCommand & {
  /** The caller has seen a pull request meet the branch's required checks and approvals. */
  isReviewed?: boolean;
};

/** `bypassed` is what would have been the objection, had the sender not been on the rule's list. */
export type MoveVerdict = { objection?: string; bypassed?: string };

/** Covers all that needs no look at the commits, which a push has not yet sent when this is asked. */
export function judgeMove(db: Db, repository: Repository, move: GuardedMove, bypasser?: Sender): MoveVerdict {
  const why = tagOf(move.ref) ? whyTagStays : whyBranchStays;
  const reason = why(db, repository, move);
  if (!reason) return {};
  const binding = bypasser ? why(db, repository, move, bypasser) : reason;
  return binding ? { objection: `${binding}${adviceOn(repository, move)}` } : { bypassed: reason };
}

export function auditBypass(context: ChangeContext, { ref, before, after }: RefCommand, reason: string): void {
  auditDeed(context, "protection.bypassed", { ref, before, sha: after === NO_COMMIT ? undefined : after, reason });
}

/** Creating a protected branch is allowed, so only one that exists is guarded. Nobody bypasses this. */
export function mustFastForward(db: Db, repository: Repository, { ref, before }: RefCommand): boolean {
  return branchOf(ref) !== undefined && before !== NO_COMMIT && isProtected(db, repository.id, ref);
}

export function noForcePush(ref: string): string {
  return `${shortName(ref)} is protected, so it cannot be force-pushed.`;
}

function adviceOn({ isMirror }: Repository, { ref, after }: RefCommand): string {
  if (tagOf(ref)) return " Only those whom its rule lists can do that.";
  if (after === NO_COMMIT) return "";
  if (isMirror) return " A mirror merges no pull requests, so drop that from its rule if it is to follow the source.";
  return " Push to another branch and open a pull request.";
}

function whyTagStays(db: Db, { id }: Repository, move: RefCommand, bypasser?: Sender): string | undefined {
  const tag = shortName(move.ref);
  const rules = rulesForTag(db, id, tag).filter(({ bypass }) => !bypasser || !mayBypass(db, id, bypass, bypasser));
  if (rules.length === 0) return undefined;
  const cannotBe = (deed: string): string => `The tag ${tag} is protected, so it cannot be ${deed}.`;
  if (move.after === NO_COMMIT) return cannotBe("deleted");
  if (move.before !== NO_COMMIT) return cannotBe("moved");
  return rules.some(({ restrictsCreation }) => restrictsCreation) ? cannotBe("created") : undefined;
}

function whyBranchStays(db: Db, repository: Repository, move: GuardedMove, bypasser?: Sender): string | undefined {
  const { ref, before, after } = move;
  const branch = branchOf(ref);
  if (!branch) return undefined;
  if (after === NO_COMMIT) {
    return isProtected(db, repository.id, ref) ? `${branch} is protected, so it cannot be deleted.` : undefined;
  }
  if (before === NO_COMMIT || move.isReviewed) return undefined;
  const protection = bypasser
    ? protectionBinding(db, repository.id, branch, bypasser)
    : protectionOf(db, repository.id, branch);
  if (!protection) return undefined;

  const { usesQueue, requiredApprovals, requiresCodeOwners, requiredChecks } = protection;
  if (usesQueue) return `${branch} is protected: changes land through its merge queue.`;
  if (requiredApprovals > 0) return `${branch} is protected: changes need ${count(requiredApprovals, "approval")}.`;
  if (requiresCodeOwners) return `${branch} is protected: changes need the approval of their code owners.`;
  const [unmet] = unmetRequirements(requiredChecks, checksForPush(db, repository, ref, after));
  if (unmet) return `${branch} is protected. ${unmet.reason}`;
  const proposals = protection.requiresResolvedThreads ? openPullsInto(db, repository, branch) : [];
  const disputed = proposals.find((pull) => pull.headSha === after && threadObstacles(db, pull).length > 0);
  return disputed && `${branch} is protected, and #${disputed.number} has threads that are not resolved.`;
}

// The one way in which the server itself moves a branch or tag.

import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import { branchOf, isAncestor, isRefName, shortName, tagOf } from "../git/refs.ts";
import { swapRef } from "../git/update-refs.ts";
import { applyChange, type PreparedChange } from "../store/changes.ts";
import type { ChangeContext, PrepareContext } from "./change-context.ts";
import { auditBypass, type GuardedMove, judgeMove, mustFastForward, noForcePush } from "./ref-guards.ts";
import { type Announcement, prepareAnnouncement } from "./refs.ts";
import { gitDirectory } from "./repositories.ts";
import { mayChangeWorkflows, whyChangesWorkflows } from "./workflow-changes.ts";

export type RefMove = GuardedMove & {
  /** The sender chose this very move, as in a push, so it may use their right to bypass a rule. */
  isDirect?: boolean;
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
  const { objection, bypassed } = judgeMove(app.db, repository, move, move.isDirect ? sender : undefined);
  if (objection) refuse("conflict", objection);

  const directory = gitDirectory(app, repository);
  const overreach = !mayChangeWorkflows(context) && (await whyChangesWorkflows(context, directory, move));
  if (overreach) refuse("forbidden", overreach);
  if (mustFastForward(app.db, repository, move) && !(await isAncestor(directory, before, after))) {
    refuse("conflict", noForcePush(ref));
  }
  if (!(await swapRef(directory, move))) {
    refuse("conflict", `${shortName(ref)} was not moved: it changed meanwhile, or its name clashes with another's.`);
  }
  const announce = await prepareAnnouncement(context, [ref], move.isQuiet);
  return () => {
    if (bypassed) auditBypass(context, move, bypassed);
    return announce();
  };
}

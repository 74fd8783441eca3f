// Changing a branch rule, and what that means for the pull requests that wait under it.
import { cancelAutoMerge } from "./auto-merge/cancel.ts";
import { awaitingAutoMerge } from "./auto-merge/records.ts";
import type { ChangeContext } from "./change-context.ts";
import { type Protection, protectionOf } from "./protection.ts";
import { loadPulls } from "./pulls/pulls.ts";

const SWITCHES = [
  "dismissesStaleApprovals",
  "requiresCodeOwners",
  "requiresResolvedThreads",
  "requiresUpToDate",
  "usesQueue",
] as const;

function isLooser(after: Protection | undefined, before: Protection): boolean {
  if (!after || after.requiredApprovals < before.requiredApprovals) return true;
  const dropsCheck = before.requiredChecks.some((name) => !after.requiredChecks.includes(name));
  return dropsCheck || SWITCHES.some((name) => before[name] && !after[name]);
}

/** Whoever turned auto-merge on counted on the rules of that time, so loosening them turns it off and merges nothing. */
export function changeRules(context: ChangeContext, change: () => void): void {
  const { app, repository, sender } = context;
  const waiting = loadPulls(app.db, awaitingAutoMerge(app.db, repository.id));
  const guarded = [...Map.groupBy(waiting.values(), ({ baseBranch }) => baseBranch)].map(([branch, pulls]) => {
    return { branch, pulls, before: protectionOf(app.db, repository.id, branch) };
  });
  change();
  for (const { branch, pulls, before } of guarded) {
    if (!before || !isLooser(protectionOf(app.db, repository.id, branch), before)) continue;
    for (const pull of pulls) cancelAutoMerge(context, pull, `${sender.name} loosened the protection of ${branch}.`);
  }
}

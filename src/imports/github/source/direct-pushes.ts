// No rule here says only "use a pull request", so a branch that is closed to pushes at the source gets the nearest one.
import type { BranchRule } from "../records.ts";

/** Requiring code owners refuses every push, and asks for no approval of a file that has no owner. */
export function closedToPushes(rule: BranchRule, notes: string[]): BranchRule {
  if (rule.required_approvals > 0 || rule.require_code_owners || rule.queue_timeout_minutes) return rule;
  notes.push(
    `Direct pushes to ${rule.pattern} are restricted at the source. To refuse them, its rule here requires code owners, so a pull request needs an approval only for files that CODEOWNERS lists.`,
  );
  return { ...rule, require_code_owners: true };
}
